import { isUtf8 } from "node:buffer";
import { ByteSink } from "../../storage/segments/sink.ts";
import { type Batch, batchRowsFor, type StringVector, takeVector } from "../../table/batch.ts";
import { counted, quote, UserError } from "../../table/errors.ts";
import { checkColumnCount } from "../../table/schema.ts";
import type { ByteSource } from "../formats/byte-source.ts";
import { CLOSE_ARRAY, JsonScanner, QUOTE } from "../formats/json/scanner.ts";
import { Cell } from "../formats/row.ts";
import type { NamedBatch } from "./named-batch.ts";

const MOST_BATCH_BYTES = 16 << 20;
const [NULL_START, TRUE_START, FALSE_START] = Buffer.from("ntf");

/** A request is held to the letter of JSON, and a fault is located by its byte, since a body is often one line. */
class BodyScanner extends JsonScanner {
  protected override isStrict = true;

  override cutShort(): UserError {
    return this.syntaxError("more", this.end);
  }

  protected override syntaxError(expected: string, at: number): UserError {
    this.at = at;
    const found = at === this.end ? "the end" : quote(this.rest(20));
    return new UserError({
      problem: `The body, at byte ${this.offset + 1}: expected ${expected}, and found ${found}`,
      fix: 'Send JSON in UTF-8, such as {"frame": {"columns": ["a", "b"], "data": [["1", null]]}, "endOfData": false}.',
    });
  }

  /** An object's keys in lower case, without those whose value is null. */
  *givenKeys(): Generator<string> {
    for (const key of this.keys(1)) {
      if (this.peek() === NULL_START) this.skipWhole();
      else yield key.toLowerCase();
    }
  }

  skipWhole(): void {
    this.whole(() => this.skip(1));
  }
}

/** The cells of some rows as text, in the order that they came. */
class RowCollector {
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

  /** Takes a string's text, null, or a number or a boolean as it is written. */
  #readCell(json: BodyScanner, cell: number): void {
    const start = json.at;
    const first = json.peek();
    json.cell(1);
    const { bytes, kind, valueStart, valueEnd } = json;
    const isWord = first === TRUE_START || first === FALSE_START;
    if (first !== QUOTE && kind !== Cell.NUMBER && kind !== Cell.EMPTY && !isWord) json.fail("a string or null", start);
    const text = this.#text;
    text.length = this.#offsets[cell];
    text.reserve(valueEnd - valueStart);
    const into = text.bytes;
    let out = text.length;
    let bits = 0;
    for (let at = valueStart; at < valueEnd; at++) bits |= into[out++] = bytes[at];
    if (bits > 127 && !isUtf8(into.subarray(text.length, out))) json.fail("valid Unicode text", start);
    this.#nulls[cell] = kind === Cell.EMPTY ? 1 : 0;
    if (kind !== Cell.EMPTY) text.length = out;
    this.#offsets[cell + 1] = text.length;
  }

  /** `row` counts from 1. If the window ends within the row, a second call writes over what the first has left. */
  readRow(json: BodyScanner, row: number): void {
    let count = 0;
    for (let more = json.hasFirst(CLOSE_ARRAY, 1); more; more = json.hasNext(CLOSE_ARRAY), count++) {
      if (count < this.#width) this.#readCell(json, this.#count + count);
      else json.skip(1);
    }
    this.#count += count;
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

function* readData(json: BodyScanner, columns: NamedBatch["columns"]): Generator<NamedBatch> {
  const rows = new RowCollector(columns.length);
  let row = 0;
  for (const _ of json.members(CLOSE_ARRAY, 1)) {
    row++;
    json.whole(() => rows.readRow(json, row));
    if (rows.isFull) yield { columns, batch: rows.take() };
  }
  yield { columns, batch: rows.take() };
}

function readNames(json: BodyScanner): NamedBatch["columns"] {
  const columns: { name: string }[] = [];
  for (const _ of json.members(CLOSE_ARRAY, 1)) {
    if (json.peek() !== QUOTE) json.fail("a string");
    checkColumnCount(columns.push({ name: json.whole(() => json.value(1)) as string }));
  }
  if (columns.length > 0) return columns;
  throw new UserError({ problem: "frame.columns is empty", fix: "Name the columns, or leave it out to mean all." });
}

function* readFrame(json: BodyScanner, all: NamedBatch["columns"]): Generator<NamedBatch> {
  let columns = all;
  let hasData = false;
  for (const name of json.givenKeys()) {
    if (hasData && (name === "columns" || name === "data")) {
      throw new UserError({ problem: `frame.${name} follows frame.data`, fix: "Send columns first, then data, once." });
    }
    if (name === "columns") columns = readNames(json);
    else if (name === "data") yield* readData(json, columns);
    else json.skipWhole();
    hasData ||= name === "data";
  }
  if (!hasData) throw new UserError({ problem: "The frame has no data", fix: "Give its rows as frame.data." });
}

/** Reads `{frame: {columns, data}, endOfData}`. `all` stands in where the frame names no columns. */
export function* jsonBatches(
  body: ByteSource,
  all: NamedBatch["columns"],
  onEndOfData: () => void,
): Generator<NamedBatch> {
  // Windows tools put a byte order mark first.
  const offset = Buffer.from("\ufeff").equals(body.bytesAt(0, 3)) ? 3 : 0;
  const json = new BodyScanner(body, { offset, line: 1 });
  let saysSomething = false;
  for (const name of json.givenKeys()) {
    if (name === "frame") {
      yield* readFrame(json, all);
      saysSomething = true;
    } else if (name === "endofdata") {
      const flag = json.peek() === QUOTE ? undefined : json.whole(() => json.value(1));
      if (flag !== "true" && flag !== "false") throw new UserError({ problem: "endOfData must be true or false" });
      if (flag === "true") onEndOfData();
      saysSomething ||= flag === "true";
    } else json.skipWhole();
  }
  if (
    json.whole(
      () => json.peek(),
      () => undefined,
    ) !== undefined
  )
    json.fail("the end");
  if (!saysSomething)
    throw new UserError({ problem: "The body has no frame", fix: "Give a frame, or endOfData: true." });
}
