import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { concatVectors, sliceVector, takeVector, valueAt, vectorOf } from "../../table/batch.ts";
import { conform } from "../../table/conform.ts";
import { formatValue } from "../../table/format.ts";
import { isLongInteger, longInteger, scanLongInteger } from "../../table/long-integers.ts";
import { parseValue } from "../../table/parse.ts";
import { readNumber } from "../../table/read-number.ts";
import { RecentTime } from "../../table/recent-time.ts";
import { plainStyle, scanCell, scanNumber, scannedTraits } from "../../table/scan-number.ts";
import { TimeScanner } from "../../table/scan-time.ts";
import { checkColumns, uniqueNames } from "../../table/schema.ts";
import { Trait } from "../../table/traits.ts";

const digits = (maxLength) => fc.string({ unit: fc.constantFrom(..."0123456789"), maxLength, size: "max" });
const spelledNumber = fc.oneof(
  fc.double({ noNaN: true }).map(String),
  fc
    .double({ min: -1e6, max: 1e6, noNaN: true })
    .chain((value) => fc.integer({ min: 1, max: 21 }).map((count) => value.toPrecision(count))),
  // Halfway between two doubles, where rounding is hardest.
  fc.bigInt({ min: 2n ** 52n, max: 2n ** 53n }).map((whole) => `${whole}.5`),
  fc
    .tuple(
      fc.constantFrom("", "-", "+"),
      digits(12),
      fc.constantFrom("", ".", ","),
      digits(12),
      fc.constantFrom("", "e", "E-", "e+", "D+", "d-", "D"),
      digits(3),
    )
    .map((parts) => parts.join("")),
);

test("the fast path gives the general parser's traits, and Number()'s value, or declines", () => {
  const into = new Float64Array(1);
  let taken = 0;
  fc.assert(
    fc.property(spelledNumber, fc.constantFrom(".", ","), (text, mark) => {
      const traits = scanCell(Buffer.from(text), 0, text.length, mark.charCodeAt(0), into);
      if (traits === 0) return;
      taken++;
      expect(into[0]).toBe(Number(text.replace(",", ".").replace(/d/i, "e")));
      const general = readNumber(text, mark);
      expect([traits, into[0]]).toEqual([general.traits, Number(general.plain)]);
    }),
    { numRuns: 30_000 },
  );
  expect(taken).toBeGreaterThan(5_000);
});

test("so does the fast path for thousands marks", () => {
  const into = new Float64Array(1);
  const group = fc.oneof({ weight: 5, arbitrary: fc.nat(999).map((n) => String(n).padStart(3, "0")) }, digits(4));
  const grouped = fc
    .tuple(
      fc.constantFrom("", "-"),
      fc.nat(1100),
      fc.array(group, { maxLength: 5 }),
      fc.option(digits(5)),
      fc.boolean(),
    )
    .map(([sign, first, groups, fraction, isUs]) =>
      [sign + [first, ...groups].join(isUs ? "," : "."), ...(fraction === null ? [] : [fraction])].join(
        isUs ? "." : ",",
      ),
    );
  let taken = 0;
  fc.assert(
    fc.property(grouped, fc.constantFrom(".", ","), (text, mark) => {
      const style = { ...plainStyle(mark.charCodeAt(0)), groupMark: mark === "." ? 44 : 46 };
      const view = new DataView(new TextEncoder().encode(`${text}\n    `).buffer);
      if (scanNumber(view, 0, style, into, 0) !== text.length) return;
      const traits = scannedTraits[0] & ~Trait.SUSPECT;
      taken++;
      const general = readNumber(text, mark);
      expect([text, traits, into[0]]).toEqual([text, general.traits, Number(general.plain)]);
    }),
    { numRuns: 10_000 },
  );
  expect(taken).toBeGreaterThan(1_000);
});

const VALUES = {
  BOOL: fc.boolean(),
  INT32: fc.integer(),
  INT64: fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
  FLOAT32: fc.float(),
  FLOAT64: fc.double(),
  STRING: fc.string({ unit: "binary" }),
  TIMESTAMP: fc.integer({ min: Date.parse("0001-01-01T00:00Z"), max: Date.parse("9999-12-31T23:59Z") }),
};

test.each(Object.keys(VALUES))("a %s value comes back from its text", (dataType) => {
  fc.assert(
    fc.property(VALUES[dataType], (value) => Object.is(parseValue(formatValue(value, dataType), dataType), value)),
    { numRuns: 2_000 },
  );
});

function scanned(scanner, text, order = "DMY", stop = -1) {
  const end = scanner.scan(Buffer.from(text), 0, text.length, order, stop);
  return end < 0 ? end : [end, scanner.milliseconds, scanner.nanoseconds, scanner.traits];
}

test("times are written as Date writes them, and read alike by the fast and the general path", () => {
  fc.assert(
    fc.property(VALUES.TIMESTAMP, (time) => {
      const text = formatValue(time, "TIMESTAMP");
      expect(text).toBe(new Date(time).toISOString());
      // Only the general path takes a small t.
      expect(scanned(new TimeScanner(), text)).toEqual(scanned(new TimeScanner(), text.replace("T", "t")));
    }),
    { numRuns: 2_000 },
  );
});

test("a time is read the same, whatever was read before it", () => {
  const dates = [
    "2026-02-28",
    "2026-02-30",
    "3/4/2026",
    "3/4/20",
    "26/07/17",
    "1.2.10",
    "20260102",
    "Jan 2",
    "Jan 2 26",
  ];
  const clocks = [
    "",
    "1",
    " 03:04:05",
    "T03:04:05Z",
    " 030405",
    " 3:04 PM",
    " 15:04:05 2006",
    ",5",
    " 03:04:05.000123+01:00",
  ];
  const cell = fc.tuple(
    fc.tuple(fc.constantFrom(...dates), fc.constantFrom(...clocks)).map((parts) => parts.join("")),
    fc.constantFrom("DMY", "DMY", "MDY", "YMD"),
    fc.constantFrom(-1, -1, 32, 44),
  );
  fc.assert(
    fc.property(fc.array(cell, { minLength: 200, maxLength: 200 }), (cells) => {
      const scanner = new TimeScanner();
      expect(cells.map((each) => scanned(scanner, ...each))).toEqual(
        cells.map((each) => scanned(new TimeScanner(), ...each)),
      );
    }),
    { numRuns: 200 },
  );
});

test("a time that is compared with an earlier one is read as the scanner reads it", () => {
  const formats = [
    "2026-01-13T{h}:{m}:{s}.{f}Z",
    "2026-01-13 {h}:{m}:{s}",
    "2026-01-13T{h}:{m}:{s},{f}+01:00",
    "2026-01-13T{h}:{m}:{s}.{f}000",
    "2026-01-13T{h}:{m}:{s}.{f}{f}",
    "1/13/2026 {h}:{m}:{s} PM",
    "13/01/26 {h}:{m}:{s}:{f}",
    "13/Jan/2026:{h}:{m}:{s} -0700",
    "Tue Jan 13 {h}:{m}:{s} 2026",
    "{h}:{m}:{s} 13.01.2026",
    "2026-01-13 {h}:{m}",
    "2026-01-{h}",
  ];
  const sixty = fc.constantFrom("00", "00", "07", "30", "59", "60", "5x", ":0");
  const hour = fc.oneof({ weight: 9, arbitrary: fc.constant(undefined) }, fc.constantFrom("00", "9", "12", "24"));
  const ending = fc.oneof({ weight: 9, arbitrary: fc.constant(";") }, fc.constantFrom("\n", "1;", " UTC;"));
  const cell = fc.record({ h: hour, m: sixty, s: sixty, f: fc.constantFrom("000", "001", "999", "12", "1é"), ending });
  const cells = fc.array(cell, { minLength: 20, maxLength: 20 });
  let compared = 0;
  fc.assert(
    fc.property(fc.constantFrom(...formats), fc.constantFrom("00", "11", "24"), cells, (format, usualHour, rows) => {
      const [recent, fast, plain] = [new RecentTime("DMY"), new TimeScanner(), new TimeScanner()];
      const scans = vi.spyOn(fast, "scan");
      for (const row of rows) {
        const text = format.replace(/\{(.)\}/g, (_, part) => row[part] ?? usualHour) + row.ending;
        const bytes = Buffer.alloc(80);
        const limit = bytes.write(text);
        const end = recent.scan(fast, bytes, new DataView(bytes.buffer, bytes.byteOffset), 0, limit, 59);
        expect([text, end]).toEqual([text, plain.scan(bytes, 0, limit, "DMY", 59)]);
        // Midnight may keep the trait of the time that it was compared with.
        const found = ({ milliseconds, nanoseconds, traits }) => [
          milliseconds,
          nanoseconds,
          traits | Trait.TIME_OF_DAY,
        ];
        if (end >= 0) expect([text, ...found(fast)]).toEqual([text, ...found(plain)]);
      }
      compared += rows.length - scans.mock.calls.length;
    }),
    { numRuns: 1_000 },
  );
  expect(compared).toBeGreaterThan(1_000);
});

test("a long integer is read exactly, with the general parser's traits, or declined", () => {
  let taken = 0;
  const nearLimits = fc
    .tuple(fc.constantFrom(2n ** 53n, -(2n ** 53n), 2n ** 63n, 2n ** 31n, -(2n ** 31n)), fc.bigInt(-3n, 3n))
    .map(([a, b]) => a + b);
  const ofAnyLength = fc
    .integer({ min: 7, max: 20 })
    .chain((count) => fc.bigInt(-(10n ** BigInt(count)), 10n ** BigInt(count)));
  fc.assert(
    fc.property(fc.oneof(nearLimits, ofAnyLength), (value) => {
      const text = String(value);
      const view = new DataView(new TextEncoder().encode(`${text},12345678`).buffer);
      if (!isLongInteger(Buffer.from(text), 0, text.length) && scanLongInteger(view, 0) !== text.length) return;
      taken++;
      const [nearest, rest, traits] = longInteger;
      expect([nearest, BigInt(nearest) + BigInt(rest), traits]).toEqual([
        Number(text),
        value,
        readNumber(text, ".").traits,
      ]);
    }),
    { numRuns: 5_000 },
  );
  expect(taken).toBeGreaterThan(1_000);
});

test.each(Object.keys(VALUES))("%s vectors survive slicing, joining and taking", (dataType) => {
  fc.assert(
    fc.property(fc.array(fc.option(VALUES[dataType]), { minLength: 1 }), fc.nat(), (values, cut) => {
      const whole = vectorOf(dataType, values);
      const at = cut % values.length;
      const joined = concatVectors([sliceVector(whole, at, values.length), sliceVector(whole, 0, at)]);
      const back = takeVector(
        joined,
        Int32Array.from(values, (_, row) => (row - at + values.length) % values.length),
      );
      expect(values.map((_, row) => valueAt(back, row))).toEqual(values);
    }),
  );
});

test.each([
  ["1.5", "INT32"],
  ["2147483648", "INT32"],
  ["9223372036854775808", "INT64"],
  ["1e39", "FLOAT32"],
  ["1e400", "FLOAT64"],
  ["1,234", "FLOAT64"],
  ["", "FLOAT64"],
  ["yes", "BOOL"],
  ["03/04/2026", "TIMESTAMP"],
])("%j is no %s", (text, dataType) => {
  expect(() => parseValue(text, dataType)).toThrow(JSON.stringify(text));
});

test("conform matches by name, fills nullable columns and drops the rows that it reports", () => {
  const batch = {
    rowCount: 3,
    vectors: [vectorOf("INT64", [1n, 2n ** 53n + 1n, 3n]), vectorOf("STRING", ["7", "8", null])],
  };
  const field = (name, dataType, nullable) => ({ name, dataType, nullable, properties: {} });
  const faults = [];
  const to = [field("b", "INT32", false), field("c", "BOOL", true), field("a", "FLOAT64", false)];
  const result = conform(batch, [{ name: "a" }, { name: "b" }], to, (fault, row) => faults.push([row, fault.column]));
  expect([result.rowCount, result.vectors.map((vector) => valueAt(vector, 0))]).toEqual([1, [7, null, 1]]);
  expect(faults).toEqual([
    [1, "a"],
    [2, "b"],
  ]);
});

test("names become unique, and the first of each keeps its spelling", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom("", "a", "a_2", "column_1", "b")), (names) => {
      const unique = uniqueNames(names);
      expect(new Set(unique).size).toBe(names.length);
      for (const name of names.filter(Boolean)) expect(unique[names.indexOf(name)]).toBe(name);
    }),
  );
});

test.each([
  [["NORMAL", "NORMAL"], "INT32", "has 0"],
  [["INDEX", "INDEX"], "INT32", "has 2"],
  [["INDEX"], "STRING", "cannot be the INDEX"],
])("columns %j of %s are refused", (columnTypes, dataType, message) => {
  expect(() =>
    checkColumns(columnTypes.map((columnType, at) => ({ name: `c${at}`, dataType, columnType, properties: {} }))),
  ).toThrow(message);
});
