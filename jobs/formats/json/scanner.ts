import { clip, quote, UserError } from "../../../table/errors.ts";
import { ByteSource, type Content } from "../byte-source.ts";
import { FileWindow, hexUnit, isSpace, surrogatePair } from "../byte-window.ts";
import { Cell, type CellKind } from "../row.ts";
import { ENDS_PLAIN_TEXT, numberEnd } from "./tokens.ts";

export const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY, COMMA, COLON, QUOTE] = Buffer.from('{}[],:"');
const RECORD_SEPARATOR = 30;
const MOST_DEPTH = 100;
const SHOWN_BYTES = 60;
const ESCAPES = new Map(
  Array.from('"\\/bfnrt', (letter, at) => [letter.charCodeAt(0), '"\\/\b\f\n\r\t'.charCodeAt(at)]),
);
/** By first letter. Python writes the last two, and `-Infinity`, for floats that JSON has no number for. */
const WORDS: Buffer[] = [];
for (const word of ["true", "false", "null", "NaN", "Infinity"]) WORDS[word.charCodeAt(0)] = Buffer.from(word);
/** Thrown when the window ends within a value. It is made once, and caught once per chunk. */
export const INCOMPLETE = new Error("The window ends within a value");

/**
 * The grammar of JSON, for files and requests alike. It reads values as spans of bytes. Each method starts at `at`, and
 * leaves it after what it read. If the window ends first, it throws, and the caller goes back to the last mark.
 */
export class JsonScanner extends FileWindow {
  /** The value that was read last. */
  kind: CellKind = Cell.EMPTY;
  valueStart = 0;
  valueEnd = 0;
  /** The last `whole` has met the end of the file. */
  hasRunOut = false;
  /** Refuses a comma before a closing bracket, and half a surrogate pair. Files are forgiven those. */
  protected isStrict = false;
  private markedAt = 0;
  private markedLine = 0;

  /** Sets the place to go back to. Scratch that was written before it stays until more of the file is read. */
  mark(): void {
    this.markedAt = this.at;
    this.markedLine = this.line;
  }

  /** Goes back to the mark, if the error only means that the window ran out. */
  rewindAfter(error: unknown): void {
    if (error !== INCOMPLETE) throw error;
    this.at = this.markedAt;
    this.line = this.markedLine;
  }

  /** Calls `read`, and again with more of the file for as long as the window runs out. */
  whole<T>(read: () => T): T {
    const result = this.unlessCutShort(read);
    if (this.hasRunOut) throw this.cutShort();
    return result as T;
  }

  /** Like `whole`, but gives undefined if the file ends first. */
  unlessCutShort<T>(read: () => T): T | undefined {
    this.hasRunOut = false;
    do {
      this.mark();
      try {
        return read();
      } catch (error) {
        this.rewindAfter(error);
      }
    } while (this.readMore());
    this.hasRunOut = true;
    return undefined;
  }

  /** The first byte of the next top-level value, if there is one. */
  nextTopLevel(): number | undefined {
    return this.unlessCutShort(() => this.peekTopLevel());
  }

  /** Skips white space, and gives the byte after it. */
  peek(): number {
    const byte = this.bytes[this.at];
    if (byte > 32) return byte;
    this.skipSpace();
    if (this.at >= this.end) throw INCOMPLETE;
    return this.bytes[this.at];
  }

  /** Like `peek`, between top-level values, where commas, record separators and byte order marks may stand too. */
  peekTopLevel(): number {
    this.skipSeparators();
    this.mark();
    // The window may end within a byte order mark.
    if (this.bytes[this.at] === 0xef && this.at + 3 > this.end) throw INCOMPLETE;
    return this.peek();
  }

  /** Stops before each member of an array or object of any length, for the caller to read it. */
  *members(closer: number, depth: number): Generator<void> {
    let more = this.whole(() => this.hasFirst(closer, depth));
    for (; more; more = this.whole(() => this.hasNext(closer))) yield;
  }

  /** Stops before each value of an object of any length, and gives its key. */
  *keys(depth: number): Generator<string> {
    for (const _ of this.members(CLOSE_OBJECT, depth)) {
      yield this.whole(() => {
        this.key();
        const key = this.text();
        this.colon();
        return key;
      });
    }
  }

  /** Passes an opening bracket, and says whether a member follows. If not, it passes the closing one too. */
  hasFirst(closer: number, depth: number): boolean {
    if (depth > MOST_DEPTH) {
      const problem = `The JSON is nested more than ${MOST_DEPTH} levels deep, which is the limit`;
      throw new UserError({ kind: "too-large", line: this.line, problem, fix: "Flatten its records." });
    }
    // In ASCII each opening bracket is two before its closing one.
    if (this.peek() !== closer - 2) this.fail(quote(String.fromCharCode(closer - 2)));
    this.at++;
    if (this.peek() !== closer) return true;
    this.at++;
    return false;
  }

  /** After a member: whether another follows. */
  hasNext(closer: number): boolean {
    if (this.peek() === COMMA) {
      this.at++;
      if (this.peek() !== closer || this.isStrict) return true;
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

  /** Reads any value as its cell's text. Null gives none. */
  value(depth: number): string | undefined {
    this.peek();
    this.cell(depth);
    return this.kind === Cell.EMPTY ? undefined : this.text();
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

  /** What the window holds from `at` on. */
  rest(mostBytes: number = Infinity): string {
    return this.bytes.toString("utf8", this.at, Math.min(this.end, this.at + mostBytes));
  }

  fail(expected: string, at: number = this.at): never {
    throw at >= this.end ? INCOMPLETE : this.syntaxError(expected, at);
  }

  cutShort(): UserError {
    return new UserError({
      line: this.line,
      problem: "The JSON is cut short: the file ends before its last record or array is closed",
      text: this.rest(200)
        .split(/[\r\n]/)[0]
        .trim(),
      fix: "Copy the file again. If its writer stopped early, remove the unfinished record and close the open brackets.",
    });
  }

  protected syntaxError(expected: string, at: number): UserError {
    const before = this.bytes
      .toString("utf8", Math.max(0, at - SHOWN_BYTES), at)
      .split("\n")
      .at(-1);
    const [after] = this.bytes.toString("utf8", at, Math.min(this.end, at + SHOWN_BYTES)).split(/[\r\n]/);
    return new UserError({
      line: this.line,
      problem: `The JSON has ${after === "" ? "a line end" : quote(clip(after, 30))} where ${expected} should be`,
      text: `${before}${after}`.trim(),
      fix: "Correct that line, or the program that wrote it.",
    });
  }

  private skipSpace(): void {
    const { bytes } = this;
    let { at } = this;
    for (; isSpace(bytes[at]); at++) if (bytes[at] === 10) this.line++;
    this.at = at;
  }

  skipSeparators(): void {
    for (const { bytes } = this; ; this.at++) {
      this.skipSpace();
      const { at } = this;
      if (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) this.at += 2;
      else if (bytes[at] !== COMMA && bytes[at] !== RECORD_SEPARATOR) return;
    }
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
    const afterSign = bytes[start] === 45 ? start + 1 : start;
    if (bytes[afterSign] === 73) {
      this.word(afterSign);
      return;
    }
    const end = numberEnd(bytes, start);
    if (end < 0) this.fail(~end === afterSign ? "a value" : "a digit", ~end);
    if (end >= this.end) throw INCOMPLETE;
    this.at = end;
    this.found(Cell.NUMBER, start, end);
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
    if (this.isStrict && pair < 0 && code >= 0xd800 && code <= 0xdfff)
      this.fail("valid Unicode text", end + 6 > this.end && bytes[end] !== QUOTE ? this.end : at);
    this.writeCharacter(Math.max(code, pair));
    return pair < 0 ? end : end + 6;
  }
}

/** Lends a scanner of the file. If that is still growing, `read` just stops where its last value is cut short. */
export function scanFile(file: Content & { growing: boolean }, read: (json: JsonScanner) => void): void {
  const json = new JsonScanner(new ByteSource(file));
  try {
    read(json);
  } catch (error) {
    if (!(file.growing && json.hasRunOut)) throw error;
  } finally {
    json.source.close();
  }
}
