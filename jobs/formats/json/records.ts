import { counted, UserError } from "../../../table/errors.ts";
import { Cell, MAX_CELLS, type Row } from "../row.ts";
import type { ValueSpan } from "./pattern.ts";
import { CLOSE_OBJECT, type JsonScanner, OPEN_OBJECT } from "./scanner.ts";

const LONGEST_NAME = 4096;

/** A key at one place in the records. */
class Key {
  /** Its dotted name. */
  readonly name: string;
  /** As the file spells it, quotes included. */
  readonly spelling: Buffer;
  readonly words: Int32Array;
  column = -1;
  hasValue = false;
  /** The last record that had it. */
  seenIn = -1;
  /** The key that followed it last time, and the first key of its object: nearly always the ones to come. */
  next: Key | undefined = undefined;
  first: Key | undefined = undefined;
  children: Map<string, Key> | undefined = undefined;
  /** A key that is repeated in one record gets a further `Key`, and so a column, for each repeat. */
  repeats: Key[] | undefined = undefined;
  repeatsSeen = 0;

  constructor(name: string, spelling: Buffer) {
    this.name = name;
    this.spelling = spelling;
    this.words = Int32Array.from({ length: spelling.length >> 2 }, (_, word) => spelling.readInt32LE(word * 4));
  }
}

export function tooManyCells(line: number): UserError {
  return new UserError({
    kind: "too-large",
    line,
    problem: `The records have more than ${counted(MAX_CELLS, "field")}, which is the limit`,
    fix: "Save the data as an array of records that share their keys.",
  });
}

/** Spreads records over a row's cells, giving each new key the next column. */
export class RecordReader {
  readonly names: string[];
  /** Columns that were named ahead, and that no key has taken yet. */
  private readonly reserved: Map<string, number>;
  private readonly json: JsonScanner;
  private readonly row: Row;
  /** The record itself. Its column, `value`, takes array elements that are not objects. */
  private readonly root = new Key("value", Buffer.alloc(0));
  private readonly owners: Key[] = [];
  private keyCount = 0;
  private record = 0;
  private spans: ValueSpan[] | undefined;

  constructor(json: JsonScanner, row: Row, names: readonly string[]) {
    this.names = [...names];
    this.reserved = new Map(names.map((name, column) => [name, column]));
    this.json = json;
    this.row = row;
  }

  /** Adds to `spans` where the record's plain values stand. */
  read(spans?: ValueSpan[]): void {
    this.spans = spans;
    const known = this.names.length;
    this.record++;
    try {
      this.value(this.root, this.json.peek(), 1);
    } catch (error) {
      // The last record of a growing file may never be completed, so its new keys must not become columns yet.
      for (const key of this.owners.splice(known)) key.column = -1;
      this.names.length = known;
      throw error;
    }
  }

  private value(key: Key, first: number, depth: number): void {
    const { json } = this;
    if (first === OPEN_OBJECT) {
      this.object(key, depth);
      return;
    }
    const start = json.at;
    json.cell(depth);
    if (json.kind !== Cell.EMPTY) {
      if (key.column < 0) this.addColumn(key);
      key.hasValue = true;
      this.row.set(key.column, json.kind, json.valueStart, json.valueEnd);
    } else if (key.column < 0 && !key.children && key !== this.root) this.addColumn(key);
    // A key that has only been null may turn out to hold objects and lose its column, so it stays out of patterns.
    if (this.spans && key.hasValue) this.spans.push({ column: key.column, start, end: json.at });
  }

  private object(parent: Key, depth: number): void {
    const { json, record } = this;
    let previous: Key | undefined;
    for (let more = json.hasFirst(CLOSE_OBJECT, depth); more; more = json.hasNext(CLOSE_OBJECT)) {
      let key = previous ? previous.next : parent.first;
      if (!key || !this.passes(key)) {
        key = this.lookUp(parent);
        if (previous) previous.next = key;
        else parent.first = key;
      }
      previous = key;
      if (key.seenIn === record) key = this.repeatOf(key);
      else key.repeatsSeen = 0;
      key.seenIn = record;
      this.value(key, json.colon(), depth + 1);
    }
  }

  /** Moves past the key if it is the one that comes next, which spares decoding it and looking it up. */
  private passes({ spelling, words }: Key): boolean {
    const { bytes, view, at } = this.json;
    const { length } = spelling;
    for (let word = 0; word < words.length; word++)
      if (view.getInt32(at + word * 4, true) !== words[word]) return false;
    for (let index = length & ~3; index < length; index++) if (bytes[at + index] !== spelling[index]) return false;
    this.json.at = at + length;
    return true;
  }

  private lookUp(parent: Key): Key {
    const { json } = this;
    const start = json.at;
    json.key();
    const text = json.text();
    parent.children ??= new Map();
    let key = parent.children.get(text);
    if (key) return key;
    const name = parent === this.root ? text : `${parent.name}.${text}`;
    key = this.newKey(name, Buffer.from(json.bytes.subarray(start, json.at)));
    parent.children.set(text, key);
    // The nulls so far stood for an absent object, so their column goes to its first key.
    if (parent.column >= 0 && !parent.hasValue) {
      key.column = parent.column;
      parent.column = -1;
      this.names[key.column] = name;
      this.owners[key.column] = key;
    }
    return key;
  }

  private repeatOf(key: Key): Key {
    key.repeats ??= [];
    key.repeats[key.repeatsSeen] ??= this.newKey(key.name, key.spelling);
    return key.repeats[key.repeatsSeen++];
  }

  private newKey(name: string, spelling: Buffer): Key {
    const { line } = this.json;
    if (++this.keyCount > MAX_CELLS) throw tooManyCells(line);
    if (name.length <= LONGEST_NAME) return new Key(name, spelling);
    const problem = `is a name of more than ${counted(LONGEST_NAME, "character")}, which is the limit`;
    throw new UserError({ kind: "too-large", line, value: name, problem, fix: "Use shorter keys." });
  }

  private addColumn(key: Key): void {
    key.column = this.reserved.get(key.name) ?? this.names.push(key.name) - 1;
    this.reserved.delete(key.name);
    this.owners[key.column] = key;
  }
}
