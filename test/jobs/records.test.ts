import fc from "fast-check";
import { expect, test } from "vitest";
import { columnOf, lines, read } from "../support/read.ts";
import { tries } from "../support/tries.ts";

const USUAL = {
  float: fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
  measured: fc.integer({ min: -99_999, max: 99_999 }).map((value) => String(value / 1000)),
  integer: fc.integer().map(String),
  bool: fc.boolean().map(String),
  time: fc.date({ min: new Date(0), max: new Date(2e12), noInvalidDate: true }).map((date) => JSON.stringify(date)),
  text: fc.string({ unit: "grapheme", maxLength: 6 }).map((text) => JSON.stringify(`x${text}`)),
};
const ODD = [
  ...["null", '""', '"N/A"', '" 7 "', "NaN", "-Infinity", "-0", "12E3", "9007199254740993", "1e-400", "[1, 2]"],
  ...['{"in":1}', "{}", "true", '"26/07/17"', '"2026-01-02 03:04:05.000123"', '"a\\"b"', '"\\u00e9"', "3000000000"],
];
const BROKEN = ["+1", ".5", "01.5", "-01", "1.", "1.e5", "True", "nul", "fals", '"a\nb"'];

const files = (odd) =>
  fc.array(fc.constantFrom(...Object.keys(USUAL)), { minLength: 1, maxLength: 5 }).chain((kinds) =>
    fc.record({
      rows: fc.array(fc.tuple(...kinds.map((kind) => USUAL[kind])), { minLength: 40, maxLength: 40 }),
      changes: fc.array(fc.tuple(fc.nat(39), fc.nat(kinds.length - 1), fc.constantFrom(undefined, ...odd)), {
        maxLength: 6,
      }),
      inArray: fc.boolean(),
      gap: fc.constantFrom("", " ", "\n  "),
    }),
  );

/** With `isRagged`, no record is spaced as one before it, so the fast path takes none. */
function textOf({ rows, changes, inArray, gap }, isRagged) {
  const cells = rows.map((row) => [...row]);
  for (const [row, column, value] of changes) cells[row][column] = value;
  // The probe reads the first 200 records with the general reader, so what is odd comes after them.
  const records = [...Array(6).fill(rows).flat(), ...cells].map((row, at) => {
    const members = row.flatMap((value, column) => (value === undefined ? [] : `"k${column}":${value}`));
    return `{${" ".repeat(isRagged ? at : 0)}${members.join(`,${gap}`)}}`;
  });
  return inArray ? `[${records.join(",\n")}]` : `${records.join("\n")}\n`;
}

const outcomeOf = (text) => read(text).catch(({ fault }) => ({ failsAt: fault.line }));

test.each([
  { why: "values of every kind", odd: ODD },
  { why: "values that are no JSON", odd: BROKEN },
])("records that repeat a pattern are read as the general reader reads them: $why", async ({ odd }) => {
  await fc.assert(
    fc.asyncProperty(files(odd), async (file) => {
      expect(await outcomeOf(textOf(file, false))).toEqual(await outcomeOf(textOf(file, true)));
    }),
    { numRuns: tries(200) },
  );
});

test("a record has its true line, also under a pattern that came from one with a list over several lines", async () => {
  const record = (at) => `{"n":${Math.min(at, 298)},"list":${at < 280 && at % 2 === 0 ? '"none"' : "null"}}`;
  const listed = lines(64, (at) => `{"n":${-1 - at},"list":[\n1,\n2]}`);
  const reading = read(`${listed}${lines(300, record)}`, { table: { index: "n" } });
  await expect(reading).rejects.toMatchObject({ fault: { line: 64 * 3 + 300 } });
});

test("a pattern holds across windows and batches, with a key that stops coming", async () => {
  const count = 70_000;
  const text = lines(count, (at) => JSON.stringify({ n: at, note: at < 10 ? "early" : undefined, v: at / 8 }));
  const [table] = (await read(text)).tables;
  expect(columnOf(table, "v").cells).toEqual(Array.from({ length: count }, (_, at) => String(at / 8)));
  expect(columnOf(table, "note").cells.filter((cell) => cell !== null)).toHaveLength(10);
});
