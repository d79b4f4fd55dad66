import { quote, UserError } from "../../table/errors.ts";
import type { Body } from "./body.ts";

const [QUOTE, BACKSLASH, COMMA, COLON, SPACE, TAB, LF, CR] = Buffer.from('"\\,: \t\n\r');
const [OPEN_LIST, OPEN_OBJECT] = Buffer.from("[{");
const END = -1;
const DEEPEST_NESTING = 64;
const LONGEST_BARE_VALUE = 1024;
const BARE_VALUE = /^(?:null|true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;
const utf8 = new TextDecoder("utf-8", { fatal: true });

function isWordByte(byte: number): boolean {
  return (
    (byte >= 48 && byte <= 57) || ((byte | 32) >= 97 && (byte | 32) <= 122) || byte === 43 || byte === 45 || byte === 46
  );
}

/** Reads JSON piece by piece, for a caller that knows what should come next. */
export class JsonTokens {
  readonly body: Body;

  constructor(body: Body) {
    this.body = body;
  }

  /** The next byte that is not white space, or -1 at the end. */
  peek(): number {
    const { body } = this;
    do {
      for (; body.at < body.bytes.length; body.at++) {
        const byte = body.bytes[body.at];
        if (byte !== SPACE && byte !== LF && byte !== CR && byte !== TAB) return byte;
      }
    } while (body.more());
    return END;
  }

  accept(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.body.at++;
    return true;
  }

  expect(byte: number, wanted?: string): void {
    if (!this.accept(byte)) throw this.unexpected(wanted ?? quote(String.fromCharCode(byte)));
  }

  expectEnd(): void {
    if (this.peek() !== END) throw this.unexpected("the end");
  }

  unexpected(wanted: string): UserError {
    const found = this.peek() === END ? "the end" : quote(Buffer.from(this.body.peek(20)).toString());
    return new UserError({
      problem: `The body, at byte ${this.body.position + 1}: expected ${wanted}, and found ${found}`,
      fix: 'Send JSON in UTF-8, such as {"frame": {"columns": ["a", "b"], "data": [["1", null]]}, "endOfData": false}.',
    });
  }

  /** Whether another item follows in a list or an object, which `opening` began or is about to begin. */
  hasItem(opening: number, isFirst: boolean): boolean {
    // In ASCII each closing bracket is two after its opening one.
    if (isFirst) this.expect(opening);
    if (this.accept(opening + 2)) return false;
    if (!isFirst) this.expect(COMMA, "a comma or a closing bracket");
    return true;
  }

  /** Stops before each item of a list, for the caller to read it. */
  *items(): Generator<void> {
    for (let isFirst = true; this.hasItem(OPEN_LIST, isFirst); isFirst = false) yield;
  }

  /** Stops before each value of an object, and gives its key. */
  *keys(): Generator<string> {
    for (let isFirst = true; this.hasItem(OPEN_OBJECT, isFirst); isFirst = false) {
      const key = this.string();
      this.expect(COLON);
      yield key;
    }
  }

  string(): string {
    const { body } = this;
    if (this.peek() !== QUOTE) throw this.unexpected("a string");
    let length = 1;
    for (; ; length++) {
      if (body.at + length >= body.bytes.length && body.peek(length + 1).length <= length) {
        throw this.unexpected("a string that ends");
      }
      const byte = body.bytes[body.at + length];
      if (byte === QUOTE) break;
      if (byte === BACKSLASH) length++;
    }
    let text: string | undefined;
    try {
      text = JSON.parse(utf8.decode(body.peek(length + 1)));
    } catch {}
    // Half of a surrogate pair has no UTF-8 form, and would be stored as another character.
    if (text === undefined || /\p{Cs}/u.test(text)) throw this.unexpected("valid Unicode text with valid escapes");
    body.at += length + 1;
    return text;
  }

  /** A string's text, null, or a number or a boolean as it is written. */
  scalar(): string | null {
    if (this.peek() === QUOTE) return this.string();
    const ahead = this.body.peek(LONGEST_BARE_VALUE);
    let word = "";
    for (let at = 0; isWordByte(ahead[at]); at++) word += String.fromCharCode(ahead[at]);
    if (!BARE_VALUE.test(word)) throw this.unexpected("a string or null");
    this.body.at += word.length;
    return word === "null" ? null : word;
  }

  acceptNull(): boolean {
    return this.peek() === 110 && this.scalar() === null;
  }

  skip(depth = 0): void {
    if (depth > DEEPEST_NESTING) throw this.unexpected("less nesting");
    const first = this.peek();
    if (first !== OPEN_LIST && first !== OPEN_OBJECT) this.scalar();
    else for (const _ of first === OPEN_LIST ? this.items() : this.keys()) this.skip(depth + 1);
  }
}
