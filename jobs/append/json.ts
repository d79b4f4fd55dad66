import { isUtf8 } from "node:buffer";
import { type Batch, batchRowsFor, type StringVector } from "../../table/batch.ts";
import { counted, quote, UserError } from "../../table/errors.ts";
import { gatherText } from "../../table/gather-text.ts";
import { checkColumnCount } from "../../table/schema.ts";
import type { ByteSource } from "../formats/byte-source.ts";
import { CLOSE_ARRAY, JsonScanner, QUOTE } from "../formats/json/scanner.ts";
import { Cell } from "../formats/row.ts";
import type { NamedBatch } from "./named-batch.ts";

/** A batch ends with its window at the latest. */
const WINDOW_BYTES = 1 << 20;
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

  /** Reads a string, null, a number or a boolean. */
  plainValue(): void {
    const { at } = this;
    const first = this.bytes[at];
    this.cell(1);
    if (first === QUOTE || this.kind === Cell.NUMBER || this.kind === Cell.EMPTY) return;
    if (first !== TRUE_START && first !== FALSE_START) this.fail("a string or null", at);
  }

  /** Checks what was read from `start` on. */
  checkUtf8(start: number): void {
    const bytes = this.bytes.subarray(start, this.at);
    if (isUtf8(bytes)) return;
    const [valid] = bytes.toString().split("\ufffd", 1);
    this.fail("valid Unicode text", start + Buffer.byteLength(valid));
  }

  skipWhole(): void {
    this.whole(() => this.skip(1));
  }
}

/** Notes where the cells of some rows stand in the window, and then copies them out column by column. */
class RowCollector {
  /** The array of rows goes on. */
  hasMore: boolean;
  readonly #json: BodyScanner;
  readonly #width: number;
  readonly #starts: Int32Array;
  /** -1 for null. */
  readonly #lengths: Int32Array;
  #rowCount = 0;
  #rowsTaken = 0;

  constructor(json: BodyScanner, width: number) {
    this.#json = json;
    this.#width = width;
    this.#starts = new Int32Array(batchRowsFor(width) * width);
    this.#lengths = new Int32Array(this.#starts.length);
    this.hasMore = json.whole(() => json.hasFirst(CLOSE_ARRAY, 1));
  }

  /** The next batch: one row or more, while there are any. */
  read(): Batch {
    const json = this.#json;
    const first = this.hasMore ? json.whole(() => this.#readRow()) : json.at;
    try {
      while (this.hasMore && this.#rowCount * this.#width < this.#starts.length) {
        json.mark();
        this.#readRow();
      }
    } catch (error) {
      json.rewindAfter(error);
    }
    json.checkUtf8(first);
    const vectors = Array.from({ length: this.#width }, (_, column) => this.#vectorOf(column));
    const rowCount = this.#rowCount;
    this.#rowsTaken += rowCount;
    this.#rowCount = 0;
    return { rowCount, vectors };
  }

  /** Returns where the row starts. */
  #readRow(): number {
    const json = this.#json;
    const { at } = json;
    const width = this.#width;
    let count = 0;
    for (let more = json.hasFirst(CLOSE_ARRAY, 1); more; more = json.hasNext(CLOSE_ARRAY), count++) {
      json.plainValue();
      if (count >= width) continue;
      const cell = this.#rowCount * width + count;
      this.#starts[cell] = json.valueStart;
      this.#lengths[cell] = json.kind === Cell.EMPTY ? -1 : json.valueEnd - json.valueStart;
    }
    if (count !== width) {
      throw new UserError({
        problem: `Row ${this.#rowsTaken + this.#rowCount + 1} has ${counted(count, "cell")} for ${counted(width, "column")}`,
        fix: "Give each row one cell for each column. To send only some columns, list them in frame.columns, before data.",
      });
    }
    this.hasMore = json.hasNext(CLOSE_ARRAY);
    this.#rowCount++;
    return at;
  }

  #vectorOf(column: number): StringVector {
    const starts = new Int32Array(this.#rowCount);
    const offsets = new Int32Array(starts.length + 1);
    let nulls: Uint8Array | undefined;
    for (let row = 0, cell = column; row < starts.length; row++, cell += this.#width) {
      const length = this.#lengths[cell];
      starts[row] = this.#starts[cell];
      offsets[row + 1] = offsets[row] + Math.max(0, length);
      if (length >= 0) continue;
      nulls ??= new Uint8Array(starts.length);
      nulls[row] = 1;
    }
    return { dataType: "STRING", bytes: gatherText(this.#json.bytes, starts, offsets), offsets, nulls };
  }
}

function* readData(json: BodyScanner, columns: NamedBatch["columns"]): Generator<NamedBatch> {
  const rows = new RowCollector(json, columns.length);
  do yield { columns, batch: rows.read() };
  while (rows.hasMore);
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
  const json = new BodyScanner(body, { offset, line: 1 }, WINDOW_BYTES);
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
  if (json.unlessCutShort(() => json.peek()) !== undefined) json.fail("the end");
  if (!saysSomething)
    throw new UserError({ problem: "The body has no frame", fix: "Give a frame, or endOfData: true." });
}
