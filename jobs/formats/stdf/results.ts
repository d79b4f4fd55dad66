import { counted, UserError } from "../../../table/errors.ts";
import { Kind, type Records } from "./records.ts";
import { Flag, ResultRows, Word } from "./result-rows.ts";
import { Defaults, Spelling, type Test, Tests } from "./tests.ts";
import { NO_TEXT, TextPool } from "./text-pool.ts";

/** The bits of TEST_FLG. An alarm, a timeout and the like void a result. */
const [TEST_VOIDS, NOT_EXECUTED, NO_VERDICT, FAILED] = [0x3f, 0x10, 0x40, 0x80];
/** The bits of PARM_FLG. A scale error, drift or oscillation voids a result. */
const [PARAMETER_VOIDS, LOW_PASSES, HIGH_PASSES] = [0x07, 0x40, 0x80];
/** The bits of OPT_FLAG. */
const [INHERITS_LOW, INHERITS_HIGH, HAS_NO_LOW, HAS_NO_HIGH] = [0x10, 0x20, 0x40, 0x80];
const FTR_FIXED_FIELDS = [1, 4, 4, 4, 4, 4, 4, 2];
const MOST_WAITING_RESULTS = 10_000_000;
/** A test whose limits differ from part to part is not worth remembering each time. */
const MOST_CHANGES = 4;
const NO_DEFAULTS = new Defaults();

const bits = new Int32Array(1);
const float = new Float32Array(bits.buffer);

function floatOf(word: number): number {
  bits[0] = word;
  return float[0];
}

function verdictOf(testFlags: number): number {
  if (testFlags & (NO_VERDICT | NOT_EXECUTED)) return Flag.NO_VERDICT;
  return testFlags & FAILED ? 0 : Flag.PASSED;
}

/** One place on a test head. A part's results wait here, since only its last record gives its id. */
export class Site {
  readonly rows = new ResultRows();
  isOpen = false;
  lastTest: Test | undefined;
}

/** Reads the test records PTR, MPR and FTR into rows of their sites. */
export class ResultReader {
  readonly texts = new TextPool();
  readonly sites: Site[] = [];
  /** How many rows wait in all the sites. */
  waiting = 0;
  /** By head times 256, plus site. */
  private readonly siteByKey = new Array<Site>(1 << 16);
  private tests = new Tests(this.texts);
  private readonly pinNames = new Map<number, string>();
  private readonly records: Records;
  /** The limits, unit and pins that hold for the current record. */
  private readonly current = new Defaults();

  constructor(records: Records) {
    this.records = records;
  }

  /** Files are sometimes joined end to end, and a further lot defines its tests anew. */
  startLot(): void {
    this.tests = new Tests(this.texts);
    for (const site of this.sites) site.lastTest = undefined;
  }

  readSite(): Site {
    const key = (this.records.u1() << 8) | this.records.u1();
    if (!this.siteByKey[key]) {
      this.siteByKey[key] = new Site();
      this.sites.push(this.siteByKey[key]);
    }
    return this.siteByKey[key];
  }

  readPmr(): void {
    const { records } = this;
    const index = records.u2();
    records.skip(2);
    const [channel, physical, logical] = [records.text(), records.text(), records.text()];
    this.pinNames.set(index, logical || physical || channel);
  }

  readTest(): void {
    const { records } = this;
    const number = records.u4() | 0;
    const site = this.readSite();
    const testFlags = records.u1(NOT_EXECUTED);
    if (records.kind === Kind.PTR) this.readPtr(number, site, testFlags);
    else if (records.kind === Kind.MPR) this.readMpr(number, site, testFlags);
    else this.readFtr(number, site, testFlags);
  }

  private readPtr(number: number, site: Site, testFlags: number): void {
    const { records } = this;
    const parameterFlags = records.u1();
    const value = records.r4Bits();
    const isVoid = testFlags & TEST_VOIDS || parameterFlags & PARAMETER_VOIDS || records.isAbsent;
    const flags = verdictOf(testFlags) | (isVoid ? Flag.NO_VALUE : 0);
    const { at: start, end, overruns } = records;
    const expected = site.lastTest?.next;
    if (expected?.number === number && expected.usual?.rest.matches(records, start, end - start)) {
      site.lastTest = expected;
      this.addRow(site, testFlags, expected, value, flags, NO_TEXT, expected.usual.settings);
      return;
    }
    const test = this.readName(number, site);
    this.readUnit(test, this.readLimits(test));
    this.addRow(site, testFlags, test, value, flags, NO_TEXT);
    if (
      test.changes === MOST_CHANGES ||
      start > end ||
      records.overruns > overruns ||
      test.usual?.rest.matches(records, start, end - start)
    )
      return;
    test.changes++;
    test.usual = {
      rest: new Spelling(records, start, end - start, NO_TEXT),
      settings: Object.assign(new Defaults(), this.current),
    };
  }

  private readMpr(number: number, site: Site, testFlags: number): void {
    const { records, current } = this;
    const parameterFlags = records.u1();
    const [pinCount, valueCount] = [records.u2(), records.u2()];
    records.skip((pinCount + 1) >> 1);
    const values: number[] = [];
    if (records.has(valueCount * 4)) while (values.length < valueCount) values.push(records.r4Bits());
    const test = this.readName(number, site);
    const inherited = this.readLimits(test);
    records.skip(4);
    records.skip(4);
    const pins: number[] = [];
    if (records.has(pinCount * 2)) while (pins.length < pinCount) pins.push(records.u2());
    current.pins = pins.length > 0 ? pins : inherited.pins;
    this.readUnit(test, inherited);

    const verdict = verdictOf(testFlags);
    if (values.length === 0) this.addRow(site, testFlags, test, 0, verdict | Flag.NO_VALUE, NO_TEXT);
    const isVoid = testFlags & TEST_VOIDS || parameterFlags & PARAMETER_VOIDS;
    // The record has one verdict. If the limits explain its failure, the pins within them have passed.
    const isExplained = verdict === 0 && !isVoid && values.some((value) => !this.isWithinLimits(value, parameterFlags));
    for (const [at, value] of values.entries()) {
      const own = isExplained && this.isWithinLimits(value, parameterFlags) ? Flag.PASSED : verdict;
      const pin = current.pins.length === values.length ? current.pins[at] : undefined;
      const name = pin === undefined ? `[${at}]` : this.pinNames.get(pin) || String(pin);
      this.addRow(site, testFlags, test, value, own | (isVoid ? Flag.NO_VALUE : 0), this.texts.codeOf(name));
    }
  }

  private readFtr(number: number, site: Site, testFlags: number): void {
    const { records } = this;
    for (const length of FTR_FIXED_FIELDS) records.skip(length);
    const [returned, programmed] = [records.u2(), records.u2()];
    for (const count of [returned, programmed]) {
      records.skip(count * 2);
      records.skip((count + 1) >> 1);
    }
    const failingPinBits = records.u2();
    records.skip((failingPinBits + 7) >> 3);
    // VECT_NAM, TIME_SET and OP_CODE.
    for (let skipped = 0; skipped < 3; skipped++) records.counted();
    const test = this.readName(number, site);
    this.current.flags = NO_DEFAULTS.flags;
    this.current.unit = NO_TEXT;
    this.addRow(site, testFlags, test, 0, verdictOf(testFlags) | Flag.NO_VALUE, NO_TEXT);
  }

  private readName(number: number, site: Site): Test {
    site.lastTest = this.tests.find(this.records, number, this.records.counted(), site.lastTest);
    return site.lastTest;
  }

  /** Reads from ALARM_ID to HI_LIMIT. Gives the defaults that the record's other fields fall back on. */
  private readLimits(test: Test): Defaults {
    const { records, current } = this;
    records.counted();
    let options = records.u1(INHERITS_LOW | INHERITS_HIGH);
    for (let scale = 0; scale < 3; scale++) records.u1();
    const low = records.r4Bits();
    if (records.isAbsent) options |= INHERITS_LOW;
    const high = records.r4Bits();
    if (records.isAbsent) options |= INHERITS_HIGH;
    // A new name that brings its own limits is another test, which shares nothing but its number.
    const borrowed = options & (INHERITS_LOW | INHERITS_HIGH) ? test.namesake?.defaults : undefined;
    const inherited = test.defaults ?? borrowed ?? NO_DEFAULTS;
    current.low = options & INHERITS_LOW ? inherited.low : low;
    current.high = options & INHERITS_HIGH ? inherited.high : high;
    const noLow = options & HAS_NO_LOW || (options & INHERITS_LOW && inherited.flags & Flag.NO_LOW);
    const noHigh = options & HAS_NO_HIGH || (options & INHERITS_HIGH && inherited.flags & Flag.NO_HIGH);
    current.flags = (noLow ? Flag.NO_LOW : 0) | (noHigh ? Flag.NO_HIGH : 0);
    return inherited;
  }

  /** The unit is the last field that is read, so a test's first record sets its defaults here. */
  private readUnit(test: Test, inherited: Defaults): void {
    const { records, current } = this;
    const length = records.counted();
    const start = records.fieldStart;
    if (length > 0 && !test.unitSpelling?.matches(records, start, length))
      test.unitSpelling = new Spelling(records, start, length, this.texts.codeOf(records.textAt(start, length)));
    current.unit = length > 0 && test.unitSpelling ? test.unitSpelling.code : inherited.unit;
    test.defaults ??= Object.assign(new Defaults(), current);
  }

  private isWithinLimits(word: number, parameterFlags: number): boolean {
    const { flags } = this.current;
    const [value, low, high] = [floatOf(word), floatOf(this.current.low), floatOf(this.current.high)];
    const isAbove = flags & Flag.NO_LOW || value > low || (value === low && parameterFlags & LOW_PASSES);
    const isBelow = flags & Flag.NO_HIGH || value < high || (value === high && parameterFlags & HIGH_PASSES);
    return Boolean(isAbove && isBelow);
  }

  private addRow(
    site: Site,
    testFlags: number,
    test: Test,
    value: number,
    flags: number,
    pin: number,
    settings: Defaults = this.current,
  ): void {
    // Outside a part, a record that was not executed only defines its test.
    if (!site.isOpen && testFlags & NOT_EXECUTED) return;
    if (++this.waiting > MOST_WAITING_RESULTS) {
      throw new UserError({
        kind: "too-large",
        problem: `More than ${counted(MOST_WAITING_RESULTS, "result")} wait for the end of their part, which is the limit`,
        fix: "Have the tester write a PRR after each part.",
      });
    }
    const at = site.rows.add();
    const { words } = site.rows;
    words[at + Word.NUMBER] = test.number;
    words[at + Word.TEST] = test.name.code;
    words[at + Word.VALUE] = value;
    words[at + Word.LOW] = settings.low;
    words[at + Word.HIGH] = settings.high;
    words[at + Word.UNIT] = settings.unit;
    words[at + Word.PIN] = pin;
    words[at + Word.FLAGS] = flags | settings.flags;
  }
}
