import { type StringVector, type Vector, vectorOf } from "../../table/batch.ts";
import type { Rows } from "../../table/query.ts";
import { ByteSink } from "../segments/sink.ts";
import { type CellWriter, cellWriter, rowWriter } from "./cell-bytes.ts";
import { chunked } from "./chunked.ts";

export interface CsvOptions {
  /** Leaves text that begins like a formula as it is. Otherwise it gets an apostrophe, so a spreadsheet shows it. */
  exact: boolean;
}

/** How text is written between delimiters. Empty text is always quoted, so that it differs from null. */
export interface Dialect extends CsvOptions {
  delimiter: string;
  lineEnd: string;
  /** The bytes that text must be quoted for, from `byteSet`. */
  needsQuotes: Uint8Array;
  /** Also quotes text that begins or ends with a space, which some readers would trim. */
  quotesPadding?: boolean;
}

const [QUOTE, APOSTROPHE, SPACE] = Buffer.from(`"' `);

export function byteSet(members: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(members.includes(String.fromCharCode(byte))));
}

// A spreadsheet may split at a semicolon or a tab, depending on its locale.
const EXPORTED = { delimiter: ",", lineEnd: "\r\n", needsQuotes: byteSet('",;\t\r\n'), quotesPadding: true };
const EVERY_BYTE = new Uint8Array(256).fill(1);
const STARTS_FORMULA = byteSet("=+-@\t\r");

function textWriter({ bytes, offsets }: StringVector, { exact, needsQuotes, quotesPadding }: Dialect): CellWriter {
  return (sink, row) => {
    const start = offsets[row];
    const end = offsets[row + 1];
    let first = start;
    while (first < end && bytes[first] === SPACE) first++;
    const isGuarded = !exact && first < end && STARTS_FORMULA[bytes[first]] === 1;
    let isQuoted = start === end || (quotesPadding && (first > start || bytes[end - 1] === SPACE));
    for (let at = start; at < end && !isQuoted; at++) isQuoted = needsQuotes[bytes[at]] === 1;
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

/** Writes a row as RFC 4180 says. The text of a number, a time or a boolean never needs quotes. */
export function delimitedWriter(vectors: readonly Vector[], dialect: Dialect, columns?: Rows["columns"]): CellWriter {
  const writerOf = (vector: Vector, at: number): CellWriter =>
    vector.dataType === "STRING" ? textWriter(vector, dialect) : cellWriter(vector, columns?.[at]);
  return rowWriter(vectors, writerOf, dialect.delimiter.charCodeAt(0), "", dialect.lineEnd);
}

/** UTF-8 with no BOM, quoted names first, and CRLF after every line. Null is an empty field, and empty text is `""`. */
export function csvChunks(rows: Rows, { exact }: CsvOptions): AsyncGenerator<Uint8Array> {
  const sink = new ByteSink();
  const names = rows.columns.map(({ name }) => vectorOf("STRING", [name]));
  delimitedWriter(names, { ...EXPORTED, exact, needsQuotes: EVERY_BYTE })(sink, 0);
  return chunked(sink, rows, ({ vectors }) => delimitedWriter(vectors, { ...EXPORTED, exact }, rows.columns));
}
