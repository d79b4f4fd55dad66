import { clip, quote, UserError } from "../../../table/errors.ts";
import { ByteWindow, hexUnit, isSpace, surrogatePair } from "../byte-window.ts";
import { Cell, type CellKind } from "../row.ts";

export const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY, COMMA, COLON, QUOTE] = Buffer.from('{}[],:"');
const MOST_DEPTH = 100;
const SHOWN_BYTES = 60;
const ESCAPES = new Map(
  Array.from('"\\/bfnrt', (letter, at) => [letter.charCodeAt(0), '"\\/\b\f\n\r\t'.charCodeAt(at)]),
);
/** By first letter. Python writes the last two, and `-Infinity`, for floats that JSON has no number for. */
const WORDS: Buffer[] = [];
for (const word of ["true", "false", "null", "NaN", "Infinity"]) WORDS[word.charCodeAt(0)] = Buffer.from(word);
/** The bytes at which a string stops being plain: its end, an escape, and control characters but the tab. */
const ENDS_PLAIN_TEXT = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte === 34 || byte === 92 || (byte < 32 && byte !== 9)),
);

/** Thrown when the window ends within a value. It is made once, and caught once per chunk. */
export const INCOMPLETE = new Error("The window ends within a value");

/** Reads JSON values as spans of bytes. Each method starts at `at`, and leaves it after what it read. */
export class JsonScanner extends ByteWindow {
  /** The line that `at` is on. */
  line = 1;
  /** The value that was read last. */
  kind: CellKind = Cell.EMPTY;
  valueStart = 0;
  valueEnd = 0;

  /** Skips white space, and gives the byte after it: 0 at the window's end. */
  peek(): number {
    const byte = this.bytes[this.at];
    return byte > 32 ? byte : this.skipSpace();
  }

  /** After an opening bracket: whether a member follows. If not, it passes the closing one. */
  hasFirst(closer: number, depth: number): boolean {
    if (depth > MOST_DEPTH) {
      const problem = `The JSON is nested more than ${MOST_DEPTH} levels deep, which is the limit`;
      throw new UserError({ kind: "too-large", line: this.line, problem, fix: "Flatten its records." });
    }
    this.at++;
    if (this.peek() !== closer) return true;
    this.at++;
    return false;
  }

  /** After a member: whether another follows. A comma before the closing bracket is forgiven. */
  hasNext(closer: number): boolean {
    if (this.peek() === COMMA) {
      this.at++;
      if (this.peek() !== closer) return true;
    } else if (this.peek() !== closer) this.fail(`a comma or ${quote(String.fromCharCode(closer))}`);
    this.at++;
    return false;
  }

  /** Reads a key into the value's span. */
  key(): void {
    if (this.bytes[this.at] !== QUOTE) this.fail("a key in double quotes");
    this.string();
  }

  /** Passes the colon after a key, and gives the first byte of the value. */
  colon(): number {
    if (this.peek() !== COLON) this.fail("a colon");
    this.at++;
    return this.peek();
  }

  /** Reads any value as one cell. An array or object becomes its JSON text, without white space. */
  cell(depth: number): void {
    const start = this.at;
    const first = this.bytes[start];
    if (first !== OPEN_ARRAY && first !== OPEN_OBJECT) {
      this.scalar();
      return;
    }
    const { out } = this;
    this.skip(depth);
    this.out = out;
    const { bytes, at: end } = this;
    let from = start;
    for (let at = start, inString = false; at < end; at++) {
      if (bytes[at] === 92) at++;
      else if (bytes[at] === QUOTE) inString = !inString;
      else if (!inString && isSpace(bytes[at])) {
        this.write(bytes, from, at);
        from = at + 1;
      }
    }
    if (from > start) this.write(bytes, from, end);
    this.found(Cell.STRING, from > start ? out : start, from > start ? this.out : end);
  }

  /** Checks a value and passes it. */
  skip(depth: number): void {
    const first = this.bytes[this.at];
    if (first !== OPEN_ARRAY && first !== OPEN_OBJECT) {
      this.scalar();
      return;
    }
    const closer = first === OPEN_ARRAY ? CLOSE_ARRAY : CLOSE_OBJECT;
    for (let more = this.hasFirst(closer, depth); more; more = this.hasNext(closer)) {
      if (first === OPEN_OBJECT) {
        this.key();
        this.colon();
      }
      this.skip(depth + 1);
    }
  }

  text(): string {
    return this.bytes.toString("utf8", this.valueStart, this.valueEnd);
  }

  fail(expected: string, at: number = this.at): never {
    if (at >= this.end) throw INCOMPLETE;
    const before = this.bytes
      .toString("utf8", Math.max(0, at - SHOWN_BYTES), at)
      .split("\n")
      .at(-1);
    const [after] = this.bytes.toString("utf8", at, Math.min(this.end, at + SHOWN_BYTES)).split(/[\r\n]/);
    throw new UserError({
      line: this.line,
      problem: `The JSON has ${after === "" ? "a line end" : quote(clip(after, 30))} where ${expected} should be`,
      text: `${before}${after}`.trim(),
      fix: "Correct that line, or the program that wrote it.",
    });
  }

  private skipSpace(): number {
    const { bytes } = this;
    let { at } = this;
    for (; isSpace(bytes[at]); at++) if (bytes[at] === 10) this.line++;
    this.at = at;
    return bytes[at];
  }

  private found(kind: CellKind, start: number, end: number): void {
    this.kind = kind;
    this.valueStart = start;
    this.valueEnd = end;
  }

  private scalar(): void {
    const first = this.bytes[this.at];
    if (first === QUOTE) this.string();
    else if (first <= 57) this.number();
    else this.word(this.at);
  }

  private number(): void {
    const { bytes, at: start } = this;
    let at = bytes[start] === 45 ? start + 1 : start;
    if (bytes[at] === 73) {
      this.word(at);
      return;
    }
    at = bytes[at] === 48 ? at + 1 : this.digits(at, "a value");
    if (bytes[at] === 46) at = this.digits(at + 1, "a digit");
    if ((bytes[at] | 32) === 101)
      at = this.digits(at + (bytes[at + 1] === 43 || bytes[at + 1] === 45 ? 2 : 1), "a digit");
    if (at >= this.end) throw INCOMPLETE;
    this.at = at;
    this.found(Cell.NUMBER, start, at);
  }

  private digits(start: number, expected: string): number {
    const { bytes } = this;
    let at = start;
    for (let byte = bytes[at]; byte >= 48 && byte <= 57; ) byte = bytes[++at];
    if (at === start) this.fail(expected, at);
    return at;
  }

  private word(from: number): void {
    const { bytes, at: start } = this;
    const word = WORDS[bytes[from]] ?? this.fail("a value");
    for (let at = 1; at < word.length; at++) {
      if (bytes[from + at] !== word[at]) this.fail("a value", from + at >= this.end ? this.end : start);
    }
    this.at = from + word.length;
    this.found(word[0] === 110 ? Cell.EMPTY : Cell.TEXT, start, this.at);
  }

  private string(): void {
    const { bytes, out } = this;
    const start = this.at + 1;
    let from = start;
    let at = start;
    for (;;) {
      while (ENDS_PLAIN_TEXT[bytes[at]] === 0) at++;
      if (bytes[at] === QUOTE) break;
      if (bytes[at] !== 92) this.fail("the string's closing quote", at);
      this.write(bytes, from, at);
      at = this.writeEscape(at);
      from = at;
    }
    this.at = at + 1;
    if (from === start) this.found(Cell.STRING, start, at);
    else {
      this.write(bytes, from, at);
      this.found(Cell.STRING, out, this.out);
    }
  }

  private writeEscape(at: number): number {
    const { bytes } = this;
    const isUnit = bytes[at + 1] === 117;
    const code = isUnit ? hexUnit(bytes, at + 2) : (ESCAPES.get(bytes[at + 1]) ?? -1);
    const end = at + (isUnit ? 6 : 2);
    if (code < 0) this.fail("an escape (a backslash itself is written twice)", end > this.end ? this.end : at);
    const pair =
      isUnit && bytes[end] === 92 && bytes[end + 1] === 117 ? surrogatePair(code, hexUnit(bytes, end + 2)) : -1;
    this.writeCharacter(Math.max(code, pair));
    return pair < 0 ? end : end + 6;
  }
}
