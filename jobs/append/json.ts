import { isUtf8 } from "node:buffer";
import { ByteSink } from "../../storage/segments/sink.ts";
import { type Batch, batchRowsFor, type StringVector, takeVector } from "../../table/batch.ts";
import { counted, UserError } from "../../table/errors.ts";
import { checkColumnCount } from "../../table/schema.ts";
import type { Body, NamedBatch } from "./body.ts";
import { JsonTokens } from "./json-tokens.ts";

const [QUOTE, BACKSLASH, SPACE, OPEN_LIST] = Buffer.from('"\\ [');
const MOST_BATCH_BYTES = 16 << 20;
const LONGEST_PLAIN_CELL = 4096;

/** The cells of some rows as text, in the order that they came. */
class Cells {
  readonly #text = new ByteSink();
  readonly #offsets: Int32Array;
  readonly #nulls: Uint8Array;
  readonly #width: number;
  #count = 0;

  constructor(width: number) {
    this.#width = width;
    this.#nulls = new Uint8Array(batchRowsFor(width) * width);
    this.#offsets = new Int32Array(this.#nulls.length + 1);
  }

  get isFull(): boolean {
    return this.#count === this.#nulls.length || this.#text.length >= MOST_BATCH_BYTES;
  }

  /** Copies a string that has no escapes and lies within the window, with no string made. Says whether it was one. */
  #copyPlain(body: Body): boolean {
    const text = this.#text;
    text.reserve(LONGEST_PLAIN_CELL);
    const { bytes } = body;
    const into = text.bytes;
    const end = Math.min(bytes.length, body.at + LONGEST_PLAIN_CELL);
    for (let at = body.at + 1, out = text.length, bits = 0; at < end; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        if (bits > 127 && !isUtf8(into.subarray(text.length, out))) return false;
        text.length = out;
        body.at = at + 1;
        return true;
      }
      if (byte < SPACE || byte === BACKSLASH) return false;
      into[out++] = byte;
      bits |= byte;
    }
    return false;
  }

  #readCell(tokens: JsonTokens): void {
    const cell = tokens.peek() === QUOTE && this.#copyPlain(tokens.body) ? "" : tokens.scalar();
    if (cell) this.#text.append(Buffer.from(cell));
    this.#nulls[this.#count++] = cell === null ? 1 : 0;
    this.#offsets[this.#count] = this.#text.length;
  }

  /** `row` counts from 1. */
  readRow(tokens: JsonTokens, row: number): void {
    let count = 0;
    for (; tokens.hasItem(OPEN_LIST, count === 0); count++) {
      if (count < this.#width) this.#readCell(tokens);
      else tokens.skip();
    }
    if (count === this.#width) return;
    throw new UserError({
      problem: `Row ${row} has ${counted(count, "cell")} for ${counted(this.#width, "column")}`,
      fix: "Give each row one cell for each column. To send only some columns, list them in frame.columns, before data.",
    });
  }

  /** Empties it. */
  take(): Batch {
    const width = this.#width;
    const rowCount = this.#count / width;
    const all: StringVector = {
      dataType: "STRING",
      bytes: this.#text.bytes,
      offsets: this.#offsets,
      nulls: this.#nulls,
    };
    const positions = new Int32Array(rowCount);
    const vectors = Array.from({ length: width }, (_, column) => {
      for (let row = 0; row < rowCount; row++) positions[row] = row * width + column;
      const vector = takeVector(all, positions);
      return vector.nulls?.includes(1) ? vector : { ...vector, nulls: undefined };
    });
    this.#count = 0;
    this.#text.length = 0;
    return { rowCount, vectors };
  }
}

function* readData(tokens: JsonTokens, columns: NamedBatch["columns"]): Generator<NamedBatch> {
  const cells = new Cells(columns.length);
  for (let row = 1; tokens.hasItem(OPEN_LIST, row === 1); row++) {
    cells.readRow(tokens, row);
    if (cells.isFull) yield { columns, batch: cells.take() };
  }
  yield { columns, batch: cells.take() };
}

function readNames(tokens: JsonTokens): NamedBatch["columns"] {
  const columns: { name: string }[] = [];
  for (const _ of tokens.items()) checkColumnCount(columns.push({ name: tokens.string() }));
  if (columns.length > 0) return columns;
  throw new UserError({ problem: "frame.columns is empty", fix: "Name the columns, or leave it out to mean all." });
}

function* readFrame(tokens: JsonTokens, all: NamedBatch["columns"]): Generator<NamedBatch> {
  let columns = all;
  let hasData = false;
  for (const key of tokens.keys()) {
    const name = key.toLowerCase();
    if (tokens.acceptNull()) continue;
    if (hasData && (name === "columns" || name === "data")) {
      throw new UserError({ problem: `frame.${name} follows frame.data`, fix: "Send columns first, then data, once." });
    }
    if (name === "columns") columns = readNames(tokens);
    else if (name === "data") yield* readData(tokens, columns);
    else tokens.skip();
    hasData ||= name === "data";
  }
  if (!hasData) throw new UserError({ problem: "The frame has no data", fix: "Give its rows as frame.data." });
}

/** Reads `{frame: {columns, data}, endOfData}`. `all` stands in where the frame names no columns. */
export function* jsonBatches(body: Body, all: NamedBatch["columns"], onEndOfData: () => void): Generator<NamedBatch> {
  const tokens = new JsonTokens(body);
  // Windows tools put a byte order mark first.
  if (Buffer.from("\ufeff").equals(body.peek(3))) body.at += 3;
  let saysSomething = false;
  for (const key of tokens.keys()) {
    const name = key.toLowerCase();
    if (tokens.acceptNull()) continue;
    if (name === "frame") {
      yield* readFrame(tokens, all);
      saysSomething = true;
    } else if (name === "endofdata") {
      const flag = tokens.peek() === QUOTE ? undefined : tokens.scalar();
      if (flag !== "true" && flag !== "false") throw new UserError({ problem: "endOfData must be true or false" });
      if (flag === "true") onEndOfData();
      saysSomething ||= flag === "true";
    } else tokens.skip();
  }
  tokens.expectEnd();
  if (!saysSomething)
    throw new UserError({ problem: "The body has no frame", fix: "Give a frame, or endOfData: true." });
}
