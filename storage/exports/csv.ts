import { type Batch, type StringVector, vectorOf } from "../../table/batch.ts";
import type { Rows } from "../../table/query.ts";
import { ByteSink } from "../segments/sink.ts";
import { type CellWriter, cellWriter } from "./cell-bytes.ts";
import { chunked } from "./chunked.ts";
import { writeAscii } from "./number-bytes.ts";

export interface CsvOptions {
  /** Leaves text that begins like a formula as it is. Otherwise it gets an apostrophe, so a spreadsheet shows it. */
  exact: boolean;
}

const [QUOTE, APOSTROPHE, SPACE, COMMA] = Buffer.from(`"' ,`);

function byteSet(members: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(members.includes(String.fromCharCode(byte))));
}

// A spreadsheet may split at a semicolon or a tab, depending on its locale.
const NEEDS_QUOTES = byteSet('",;\t\r\n');
const STARTS_FORMULA = byteSet("=+-@\t\r");

function textWriter({ bytes, offsets }: StringVector, exact: boolean, alwaysQuoted: boolean): CellWriter {
  return (sink, row) => {
    const start = offsets[row];
    const end = offsets[row + 1];
    let first = start;
    while (first < end && bytes[first] === SPACE) first++;
    const isGuarded = !exact && first < end && STARTS_FORMULA[bytes[first]] === 1;
    let isQuoted = alwaysQuoted || start === end || first > start || bytes[end - 1] === SPACE;
    for (let at = start; at < end && !isQuoted; at++) isQuoted = NEEDS_QUOTES[bytes[at]] === 1;
    sink.reserve((end - start) * 2 + 3);
    const into = sink.bytes;
    let out = sink.length;
    if (isQuoted) into[out++] = QUOTE;
    if (isGuarded) into[out++] = APOSTROPHE;
    for (let at = start; at < end; at++) {
      if (bytes[at] === QUOTE) into[out++] = QUOTE;
      into[out++] = bytes[at];
    }
    if (isQuoted) into[out++] = QUOTE;
    sink.length = out;
  };
}

function rowWriter({ vectors }: Batch, exact: boolean, alwaysQuoted = false): CellWriter {
  const masks = vectors.map((vector) => vector.nulls);
  const writers = vectors.map((vector) =>
    vector.dataType === "STRING" ? textWriter(vector, exact, alwaysQuoted) : cellWriter(vector),
  );
  return (sink, row) => {
    for (let at = 0; at < writers.length; at++) {
      if (at > 0) sink.byte(COMMA);
      if (!masks[at]?.[row]) writers[at](sink, row);
    }
    writeAscii(sink, "\r\n");
  };
}

/** UTF-8 with no BOM, quoted names first, and CRLF after every line. Null is an empty field, and empty text is `""`. */
export function csvChunks(rows: Rows, { exact }: CsvOptions): AsyncGenerator<Uint8Array> {
  const sink = new ByteSink();
  const names = { rowCount: 1, vectors: rows.columns.map(({ name }) => vectorOf("STRING", [name])) };
  rowWriter(names, exact, true)(sink, 0);
  return chunked(sink, rows, (batch) => rowWriter(batch, exact));
}
