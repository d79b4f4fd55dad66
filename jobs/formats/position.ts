/** A place in a part. `offset` counts bytes in text, and is 0 in a sheet. */
export interface Position {
  line: number;
  offset: number;
}
