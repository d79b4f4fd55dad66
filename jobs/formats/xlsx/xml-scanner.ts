import { isUtf8 } from "node:buffer";
import { MAX_RECORD_BYTES } from "../../limits.ts";
import { ByteWindow, hexUnit, isSpace, surrogatePair } from "../byte-window.ts";
import { damagedWorkbook } from "../faults.ts";

const [LESS, GREATER, SLASH, COLON, EQUALS, QUOTE, APOSTROPHE] = Buffer.from(`<>/:="'`);
const [BANG, QUESTION, BRACKET, AMPERSAND, SEMICOLON, UNDERSCORE, SMALL_X, CR, LF] = Buffer.from("!?[&;_x\r\n");
const CDATA_START = "<![CDATA[".length;
const LONGEST_ENTITY = 12;
const ESCAPE_LENGTH = "_x000D_".length;

function extendName(id: number, byte: number): number {
  return (Math.imul(id, 131) + byte) & 0x3fffffff;
}

/** A name as a number, so that comparing names makes no string. Those of up to four letters cannot collide. */
export function nameId(name: string): number {
  return Buffer.from(name).reduce(extendName, 0);
}

const [TEXT, PHONETIC] = ["t", "rPh"].map(nameId);
const ENTITIES = new Map(
  Object.entries({ amp: AMPERSAND, lt: LESS, gt: GREATER, quot: QUOTE, apos: APOSTROPHE }).map(([name, code]) => [
    nameId(name),
    code,
  ]),
);

/** The UTF-16 unit of an escape like `_x000D_`, or a negative number. */
function escapedUnit(bytes: Buffer, at: number): number {
  const framed = bytes[at] === UNDERSCORE && bytes[at + 1] === SMALL_X && bytes[at + 6] === UNDERSCORE;
  return framed ? hexUnit(bytes, at + 2) : -1;
}

/** Walks the tags of a large part, making no strings. Its methods return false when the window ends too soon. */
export class XmlScanner extends ByteWindow {
  /** The current tag's name, without its prefix. */
  name = 0;
  /** It is `</name>`. */
  closing = false;
  /** It is `<name/>`. */
  empty = false;
  /** The value that `attribute` found. */
  valueStart = 0;
  valueEnd = 0;
  private attributesStart = 0;
  private readonly chunks: AsyncGenerator<Buffer>;

  constructor(chunks: AsyncGenerator<Buffer>) {
    super();
    this.chunks = chunks;
  }

  /** Drops what stands before `at`, and reads on. False if there was no more. */
  async fill(): Promise<boolean> {
    this.slide();
    const kept = this.end;
    // Doubling keeps the time linear for a long row, which is scanned again after every fill.
    while (this.out <= kept * 2 && this.out < MAX_RECORD_BYTES) {
      const { done, value } = await this.chunks.next();
      if (done) break;
      this.makeRoom(value.length);
      this.bytes.set(value, this.out);
      this.out += value.length;
    }
    this.seal(this.out);
    const whole = this.bytes.lastIndexOf(GREATER, this.end) + 1;
    if (!isUtf8(this.bytes.subarray(0, whole))) throw damagedWorkbook("its text is not valid UTF-8");
    return this.end > kept;
  }

  async close(): Promise<void> {
    await this.chunks.return(undefined);
  }

  /** Moves past the next tag. */
  nextTag(): boolean {
    const { bytes, end } = this;
    let { at } = this;
    for (;;) {
      while (at < end && bytes[at] !== LESS) at++;
      if (at >= end) return false;
      if (bytes[at + 1] !== BANG && bytes[at + 1] !== QUESTION) break;
      at = this.endOfMarkup(at);
    }
    this.closing = bytes[++at] === SLASH;
    if (this.closing) at++;
    let name = 0;
    for (let byte = bytes[at]; byte > 32 && byte !== GREATER && byte !== SLASH; byte = bytes[++at]) {
      name = byte === COLON ? 0 : extendName(name, byte);
    }
    this.name = name;
    this.attributesStart = at;
    for (; at < end && bytes[at] !== GREATER; at++) {
      const mark = bytes[at];
      if (mark !== QUOTE && mark !== APOSTROPHE) continue;
      do at++;
      while (at < end && bytes[at] !== mark);
    }
    if (at >= end) return false;
    this.empty = bytes[at - 1] === SLASH;
    this.at = at + 1;
    return true;
  }

  /** Finds an attribute of the current tag. False if it has none of that name. */
  attribute(wanted: number): boolean {
    const { bytes, at: end } = this;
    let name = 0;
    for (let at = this.attributesStart; at < end; at++) {
      const byte = bytes[at];
      if (byte === QUOTE || byte === APOSTROPHE) {
        this.valueStart = ++at;
        while (at < end && bytes[at] !== byte) at++;
        this.valueEnd = at;
        if (name === wanted) return true;
        name = 0;
      } else if (byte > 32 && byte !== EQUALS) name = extendName(name, byte);
    }
    return false;
  }

  /** Decodes the text up to the next tag into the scratch space. */
  writeContent(): boolean {
    const { bytes, end } = this;
    let { at } = this;
    for (;;) {
      const start = at;
      let byte = bytes[at];
      while (at < end && byte !== LESS && byte !== AMPERSAND && byte !== UNDERSCORE && byte !== CR) byte = bytes[++at];
      if (at + 1 >= end) return false;
      this.write(bytes, start, at);
      if (byte === AMPERSAND) at = this.writeEntity(at);
      else if (byte === UNDERSCORE) at = this.writeEscape(at);
      else if (byte === CR) {
        this.writeCharacter(LF);
        at += bytes[at + 1] === LF ? 2 : 1;
      } else if (bytes[at + 1] === BANG || bytes[at + 1] === QUESTION) {
        const after = this.endOfMarkup(at);
        if (after >= end) return false;
        if (bytes[at + 2] === BRACKET) this.write(bytes, at + CDATA_START, after - "]]>".length);
        at = after;
      } else {
        this.at = at;
        return true;
      }
    }
  }

  /** Decodes the string that the current tag opens, which may be in several runs, leaving out reading hints. */
  writeRichText(): boolean {
    if (this.empty) return true;
    const parent = this.name;
    let phonetic = false;
    while (this.nextTag()) {
      if (this.name === parent) return true;
      if (this.name === PHONETIC) phonetic = !this.closing && !this.empty;
      else if (this.name === TEXT && !this.closing && !this.empty && !phonetic && !this.writeContent()) break;
    }
    return false;
  }

  /** Where the comment, CDATA section or instruction at `at` ends, or else the window. */
  private endOfMarkup(at: number): number {
    const kind = this.bytes[at + 2];
    const closer = this.bytes[at + 1] === QUESTION ? "?>" : kind === BRACKET ? "]]>" : kind === 45 ? "-->" : ">";
    const found = this.bytes.indexOf(closer, at + 2, "latin1");
    return found < 0 ? this.end : Math.min(this.end, found + closer.length);
  }

  private writeEntity(start: number): number {
    const { bytes } = this;
    let at = start + 1;
    let name = 0;
    while (at < start + LONGEST_ENTITY && bytes[at] !== SEMICOLON && !isSpace(bytes[at])) {
      name = extendName(name, bytes[at++]);
    }
    let code = ENTITIES.get(name);
    if (code === undefined && bytes[start + 1] === 35) code = Number(`0${bytes.toString("latin1", start + 2, at)}`);
    // Careless writers leave an ampersand bare.
    const known = code !== undefined && Number.isInteger(code) && bytes[at] === SEMICOLON;
    this.writeCharacter(known ? (code as number) : AMPERSAND);
    return known ? at + 1 : start + 1;
  }

  private writeEscape(at: number): number {
    const unit = escapedUnit(this.bytes, at);
    const pair = unit < 0 ? -1 : surrogatePair(unit, escapedUnit(this.bytes, at + ESCAPE_LENGTH));
    this.writeCharacter(unit < 0 ? UNDERSCORE : Math.max(unit, pair));
    return at + (unit < 0 ? 1 : pair < 0 ? ESCAPE_LENGTH : 2 * ESCAPE_LENGTH);
  }
}
