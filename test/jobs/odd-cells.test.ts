import fc from "fast-check";
import { expect, test } from "vitest";
import { columnOf, fullSketch, lines, read } from "../support/read.ts";

/** The table that one column gives, without the column that numbers its rows. */
async function readCells(cells, { name = "v", preamble = "", ...recipe } = {}) {
  const text = `${preamble}n;${name}\n${cells.map((cell, at) => `${at};${cell}\n`).join("")}`;
  const { tables, findings } = await read(text, recipe);
  const [{ columns, data }] = tables;
  const shown = fullSketch({ columns: columns.slice(1), data: data.map((row) => row.slice(1)) });
  return { shown, table: tables[0], messages: findings.map(({ message }) => message).join("\n") };
}

test.each([
  ["a word", "1.5 OL 2", "v|v (text) / 1.5|∅ / ∅|OL / 2|∅"],
  ["a word first", "OL 1,5 2", "v|v (text) / ∅|OL / 1.5|∅ / 2|∅"],
  ["bounds, however many", "<0.005 0.01 <0.005 >2", "v|v (text) / ∅|<0.005 / 0.01|∅ / ∅|<0.005 / ∅|>2"],
  ["overloads", "+9.9E+37 1 -9.91e37", "v|v (text) / ∅|+9.9E+37 / 1|∅ / ∅|-9.91e37"],
  ["a code among decimals", "1.5 E04 2.5", "v|v (text) / 1.5|∅ / ∅|E04 / 2.5|∅"],
  ["a word for no value", "1 N/A OL 2", "v|v (text) / 1|∅ / ∅|∅ / ∅|OL / 2|∅"],
  ["booleans", "true ? false", "v|v (text) / true|∅ / ∅|? / false|∅"],
  [
    "times",
    "2026-01-13 never 2026-01-14 NaN",
    "v|v (text) / 2026-01-13T00:00:00.000Z|∅ / ∅|never / 2026-01-14T00:00:00.000Z|∅ / ∅|∅",
  ],
  ["a unit", "12.3_ms 9_ms", "v{ms} / 12.3 / 9"],
  ["a unit and a zero", "0 98,5% 97%", "v{%} / 0 / 98.5 / 97"],
  ["a letter after decimals", "26.69C 27C", "v{C} / 26.69 / 27"],
  ["prefixes", "998.2_mV 1.002_V 5uV", "v{V} / 0.9982 / 1.002 / 0.000005"],
  ["prefixes of whole numbers", "470_Ohm 10_kΩ", "v{Ω} / 470 / 10000"],
  ["a word among units", "1.5_V OL 2_V", "v{V}|v (text) / 1.5|∅ / ∅|OL / 2|∅"],
])("%s", async (_, cells, want) => {
  expect((await readCells(cells.split(" ").map((cell) => cell.replace("_", " ")))).shown).toBe(want);
});

test.each([
  ["mostly words", "v", "OL OL 1.5"],
  ["only bounds", "v", "<5 >7"],
  ["different units", "v", "1.2V 3.3V 5mA"],
  ["bands", "v", "5G 2.4G 5G"],
  ["ribosomes", "v", "18S 5.8S 28S"],
  ["seats", "v", "1A 2A 3A"],
  ["part numbers", "v", "1001 1002 1003 1004 1005-B"],
  ["padded numbers beside a word", "v", "007 012 013 OL"],
  ["a name that says so", "SerialNumber", "1001 1002 1003 lost"],
])("%s stay text", async (_, name, cells) => {
  expect((await readCells(cells.split(" "), { name })).shown).toBe([name, ...cells.split(" ")].join(" / "));
});

test("a name's unit takes bare numbers and converts prefixes, and a name can vouch for a letter", async () => {
  expect((await readCells(["1.5", "998 mV"], { name: "U (V)" })).shown).toBe("U (V){V} / 1.5 / 0.998");
  expect((await readCells(["2A", "3A"], { name: "Current" })).shown).toBe("Current{A} / 2 / 3");
});

test("a rare other unit is an odd cell, and a finding counts those", async () => {
  const { table, messages } = await readCells([...Array(60).fill("1.5 V"), "3 A", "2"]);
  expect(columnOf(table, "v (text)").cells.slice(-3)).toEqual([null, "3 A", "2"]);
  expect(messages).toMatch(/^2 cells like "3 A" are not a number in V.*"v \(text\)"/);
});

test.each([
  ["words fill the probe", 3_000, "FLOAT64"],
  ["words fill most of the file", 7_000, "STRING"],
])("the majority of the whole file decides where %s", async (_, wordCount, dataType) => {
  const cells = Array.from({ length: 10_000 }, (_, at) => (at < wordCount ? "warming up" : `${at}.5`));
  for (const ordered of [cells, cells.toReversed()])
    expect(columnOf((await readCells(ordered)).table, "v").dataType).toBe(dataType);
});

test.each([
  ["# missing_value: -9999\n", "-9999.0", true],
  ["# Missing data are shown as -99.99\n", "-99.99", true],
  ["NODATA_value = 255\n", "255", true],
  ["Missing samples: 3\n", "3", false],
])("under the preamble %j, %s is missing: %s", async (preamble, code, isMissing) => {
  const { shown } = await readCells(["1.5", code, "2.5"], { preamble });
  expect(shown).toBe(isMissing ? `v|v (text) / 1.5|∅ / ∅|${code} / 2.5|∅` : `v / 1.5 / ${code} / 2.5`);
});

test("an undeclared -999 stays, with a finding only if it is far from the rest", async () => {
  const far = await readCells(["20.5", "-999", "21", "-999.0"]);
  expect([far.shown, far.messages]).toEqual([
    "v / 20.5 / -999 / 21 / -999",
    expect.stringContaining("-999 stands in 2 cells"),
  ]);
  expect((await readCells(["-870", "-999", "640"])).messages).toBe("");
});

test("a declared type wins", async () => {
  const declared = (type, cells) => readCells(cells, { read: { columns: { v: type } } });
  expect((await declared("STRING", ["1.50", "OL", "2 V"])).shown).toBe("v / 1.50 / OL / 2 V");
  expect((await declared("FLOAT64", ["1", "9.9E+37"])).shown).toBe("v / 1 / 9.9e+37");
  expect((await declared("FLOAT64", ["998 mV", "1 V"])).shown).toBe("v{V} / 0.998 / 1");
  await expect(declared("FLOAT64", ["1 V", "2 V", "3 A"])).rejects.toThrow('"3 A" is not a number');
});

test("JSON's strings are no numbers, but a word among its numbers is an odd cell", async () => {
  const text = lines(3, (at) => JSON.stringify({ a: at === 0 ? "OL" : at, b: `${at}`, c: `${at}.5 V` }));
  expect(fullSketch((await read(text)).tables[0])).toBe("a|a (text)|b|c / ∅|OL|0|0.5 V / 1|∅|1|1.5 V / 2|∅|2|2.5 V");
});

test("odd cells do not take a table past 2,500 columns: the columns without room stay text", async () => {
  const cell = (row, at) => (row === 0 ? `c${at}` : row === 2 && at > 0 && at < 4 ? "OL" : `${row}.5`);
  const text = lines(5, (row) => Array.from({ length: 2_498 }, (_, at) => cell(row, at)).join());
  const [{ columns }] = (await read(text)).tables;
  expect([columns.length, ...columns.slice(2, 6).map(({ name, dataType }) => `${name} ${dataType}`)]).toEqual([
    2_500,
    ...["c1 FLOAT64", "c1 (text) STRING", "c2 STRING", "c3 STRING"],
  ]);
});

const FILE = "Date,Time,a1,a2\n2026-01-13,10:00:00,1.5,2\n2026-01-13,11:00:00,OL,3\n2026-01-13,12:00:00,2.5,4\n";

test.each([
  [{ pivot: { into: { a: "a*" }, keep: "Time" } }, "Time|a|a (text) / 10:00:00|1.5|∅ / 10:00:00|2|∅ / 11:00:00|∅|OL"],
  [{ pivot: { into: { timestamp: "a2" } } }, "Date|Time|a1|a1 (text)|timestamp / "],
  [{ "csv-join": { into: "line", columns: ["T*", "a*"] } }, "line / 10:00:00,1.5,2 / 11:00:00,OL,3"],
  [{ "meta-pivot": { omit: ["fieldType"] } }, /\|3\|a2\|.* \/ 2\|4\|a1 \(text\)\|[∅|]*OL/],
  [{ sql: 'SELECT timestamp, "a1 (text)" FROM input WHERE a1 IS NULL' }, " / 2026-01-13T11:00:00.000Z|OL"],
])("the step %j works with generated columns", async (step, want) => {
  expect(fullSketch((await read(FILE, { steps: [step] })).tables[0])).toMatch(want);
});

const POWERS = { "": 0, " V": 0, " mV": -3, kV: 3 };
const digits = fc.tuple(fc.integer({ min: -9_999, max: 9_999 }), fc.stringMatching(/^(?:\.\d{1,2}|\.\d{4,9}|)$/));
const number = digits.map((parts) => parts.join(""));
const quantity = fc.tuple(number, fc.constantFrom(" V", " mV", "kV")).map((parts) => parts.join(""));
const time = fc.integer({ min: 0, max: 2e9 }).map((seconds) => new Date(seconds * 1000).toISOString());
const stray = fc.oneof(
  fc.constantFrom(
    "OL",
    "<0.005",
    "> 3",
    "+9.9E+37",
    "-9999",
    "-999",
    "007",
    "3 A",
    "5G",
    "1e-400",
    "true",
    "0",
    "1:02:03",
    "",
  ),
  fc.stringMatching(/^[0-9][0-9a-dx.:+-]{0,5}$/),
  number,
  quantity,
  time,
);
const column = fc
  .record({ usual: fc.constantFrom(number, quantity, time), weight: fc.constantFrom(1, 8, 60) })
  .chain(({ usual, weight }) =>
    fc.array(fc.oneof({ arbitrary: usual, weight }, stray), { minLength: 3, maxLength: 150, size: "max" }),
  );

/** Whether a value is what the cell plainly spells, judged without the reader's own parsers. */
function spells(cell, value, { dataType, properties: { unit = "" } }) {
  if (dataType === "STRING" || dataType === "BOOL" || dataType === "TIMESTAMP") return value === cell;
  const [, own, exponent = 0, suffix] = /^([-+\d.]+)(?:[ed]([-+]?\d+))?(.*)$/.exec(cell);
  const shift = suffix in POWERS && suffix !== "" ? POWERS[suffix] - POWERS[unit === "kV" ? unit : ` ${unit}`] : 0;
  const hasUnit = suffix in POWERS ? (suffix === "") === (unit === "") || Number(own) === 0 : suffix.trim() === unit;
  return hasUnit && Number(value) === Number(`${own}e${Number(exponent) + shift}`);
}

test("nothing is lost, and the fast path agrees with the general reader", async () => {
  await fc.assert(
    fc.asyncProperty(column, async (cells) => {
      const body = cells.map((cell, at) => `${at}~${cell}~${at}.5\n`).join("");
      const text = `missing_value: -9999\nn~v~w\n${body}`;
      // Cells that two spaces separate never take the fast path.
      const [fast, general] = await Promise.all(
        ["\t", "  "].map(async (delimiter) => {
          const spelled = text.replaceAll("~~", '~""~').replaceAll("~", delimiter);
          return (await read(spelled, { read: { delimiter, headerRow: 2, unitsRow: "none" } })).tables[0];
        }),
      );
      expect(fullSketch(general)).toBe(fullSketch(fast));
      const values = columnOf(fast, "v");
      const texts = columnOf(fast, "v (text)").cells;
      for (const [at, cell] of cells.entries()) {
        const value = values.cells[at];
        if (value === null) expect(texts[at] ?? "").toBe(cell);
        else expect([cell, value, spells(cell, value, values), texts[at] ?? null]).toEqual([cell, value, true, null]);
      }
    }),
    { numRuns: 100 },
  );
});
