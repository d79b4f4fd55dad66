// The framing of BIFF, the stream of records in an .xls file. SheetJS reads what is in them.
const BEGINNINGS = [0x0009, 0x0209, 0x0409, 0x0809];
const [END, SHEET_ENTRY] = [0x000a, 0x0085];
const HEADER_BYTES = 4;

export interface Framing {
  /** Where each of the substreams begins: that of the workbook, then one for each sheet. */
  starts: number[];
  /** Where the list of sheets states each one's start. */
  pointers: number[];
  /** Where the last whole record ends. */
  end: number;
  /** How many substreams are still open there. */
  depth: number;
}

export function framingOf(records: Buffer): Framing {
  const [starts, pointers]: number[][] = [[], []];
  let [end, depth] = [0, 0];
  for (let at = 0; at + HEADER_BYTES <= records.length; at = end) {
    const next = at + HEADER_BYTES + records.readUInt16LE(at + 2);
    if (next > records.length) break;
    end = next;
    const id = records.readUInt16LE(at);
    if (BEGINNINGS.includes(id)) {
      if (depth++ === 0) starts.push(at);
    } else if (depth === 0) break;
    else if (id === END) depth--;
    else if (id === SHEET_ENTRY) pointers.push(at + HEADER_BYTES);
  }
  return { starts, pointers, end, depth };
}

/** Programs that write .xls by themselves often miscount where the sheets begin. They are then taken in order. */
export function mendPointers(records: Buffer, { starts, pointers }: Framing): void {
  const sheetStarts = new Set(starts.slice(1));
  if (sheetStarts.size !== pointers.length || pointers.every((at) => sheetStarts.has(records.readUInt32LE(at)))) return;
  for (const [sheet, at] of pointers.entries()) records.writeUInt32LE(starts[sheet + 1], at);
}

/** Ends the substreams that are open. SheetJS drops a sheet that has no end. */
export function withEnds(records: Buffer, { end, depth }: Framing): Buffer {
  return depth === 0
    ? records
    : Buffer.concat([records.subarray(0, end), ...Array(depth).fill(Buffer.of(END, 0, 0, 0))]);
}
