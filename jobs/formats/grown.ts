/** A copy of the array that has this length, and zeros in its new places. */
export function grown<Values extends Uint8Array | Int32Array | Float64Array>(values: Values, length: number): Values {
  const larger = new (values.constructor as new (length: number) => Values)(length);
  larger.set(values);
  return larger;
}
