import { counted, UserError } from "../../../table/errors.ts";
import type { Records } from "./records.ts";
import { Flag } from "./result-rows.ts";
import { NO_TEXT, type TextPool } from "./text-pool.ts";

const MOST_TESTS = 500_000;

/** A field's bytes as they were last seen, so that a record which repeats them is neither decoded nor looked up. */
export class Spelling {
  readonly length: number;
  readonly code: number;
  private readonly words: Int32Array;
  private readonly lastBytes: number[];

  constructor({ bytes, view }: Records, start: number, length: number, code: number) {
    this.length = length;
    this.code = code;
    this.words = Int32Array.from({ length: length >> 2 }, (_, word) => view.getInt32(start + word * 4, true));
    this.lastBytes = [...bytes.subarray(start + (length & ~3), start + length)];
  }

  matches({ bytes, view }: Records, start: number, length: number): boolean {
    if (length !== this.length) return false;
    const { words, lastBytes } = this;
    let at = start;
    for (let word = 0; word < words.length; word++, at += 4) if (view.getInt32(at, true) !== words[word]) return false;
    for (let byte = 0; byte < lastBytes.length; byte++) if (bytes[at + byte] !== lastBytes[byte]) return false;
    return true;
  }
}

/** What a test's first record sets, and its later ones inherit. Limits are the bits of floats. */
export class Defaults {
  low = 0;
  high = 0;
  /** `NO_LOW` and `NO_HIGH`. */
  flags: number = Flag.NO_LOW | Flag.NO_HIGH;
  unit = NO_TEXT;
  pins: readonly number[] = [];
}

export interface Test {
  kind: number;
  number: number;
  name: Spelling;
  /** Absent until its first record has been read. */
  defaults: Defaults | undefined;
  /** The first test with this number, unless that is this one. The standard keeps defaults by number alone. */
  namesake: Test | undefined;
  /** All that follows the value in one of its PTRs, and what that came to. Later ones mostly repeat it. */
  usual: { rest: Spelling; settings: Defaults } | undefined;
  /** How often `usual` has been set. */
  changes: number;
  unitSpelling: Spelling | undefined;
  /** The test that followed it last time. */
  next: Test | undefined;
}

/** The tests of a lot. One is told by its number and its text, since some programs give many tests one number. */
export class Tests {
  private readonly byName = new Map<string, Test>();
  private readonly byNumber = new Map<string, Test>();
  private readonly texts: TextPool;

  constructor(texts: TextPool) {
    this.texts = texts;
  }

  /** The test of the record whose TEST_TXT was just passed. Parts run the same tests in the same order, as a rule. */
  find(records: Records, number: number, length: number, previous: Test | undefined): Test {
    const expected = previous?.next;
    if (expected?.number === number && expected.kind === records.kind) {
      const isSame = length === 0 ? !expected.namesake : expected.name.matches(records, records.fieldStart, length);
      if (isSame) return expected;
    }
    const test = this.lookUp(records, number, length);
    if (previous) previous.next = test;
    return test;
  }

  private lookUp(records: Records, number: number, length: number): Test {
    const { kind, fieldStart } = records;
    const numberKey = `${kind} ${number}`;
    const nameKey = `${numberKey} ${records.bytes.toString("latin1", fieldStart, fieldStart + length)}`;
    const known = length === 0 ? this.byNumber.get(numberKey) : this.byName.get(nameKey);
    if (known) return known;
    if (this.byName.size === MOST_TESTS) {
      throw new UserError({
        kind: "too-large",
        problem: `The lot has more than ${counted(MOST_TESTS, "different test")}, which is the limit`,
        fix: "Keep values that change from part to part out of the tests' names.",
      });
    }
    const code = this.texts.codeOf(records.textAt(fieldStart, length) || String(number >>> 0));
    const name = new Spelling(records, fieldStart, length, code);
    const namesake = this.byNumber.get(numberKey);
    const test = {
      kind,
      number,
      name,
      defaults: undefined,
      namesake,
      usual: undefined,
      changes: 0,
      unitSpelling: undefined,
      next: undefined,
    };
    this.byName.set(nameKey, test);
    if (!namesake) this.byNumber.set(numberKey, test);
    return test;
  }
}
