import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { readFile } from "../../jobs/run/read-file.ts";
import { createJobRunner } from "../../jobs/run/runner.ts";
import { TASKS } from "../../jobs/run/tasks.ts";
import { checksumFile } from "../../storage/disk/checksum.ts";
import { lines } from "../support/read.ts";
import { tries } from "../support/tries.ts";

/** Stores a text, in two ranges if it is large enough, and reads its segments back. */
async function store(text, recipe = {}, runner = undefined) {
  const folder = mkdtempSync(join(tmpdir(), "tabledrop-"));
  const plans = new Set();
  const readRange = (source, request) => {
    plans.add(request.plan);
    return TASKS.readRange(source, request);
  };
  try {
    const file = { path: join(folder, "stored"), name: "file.csv" };
    writeFileSync(file.path, text);
    const output = { kind: "segments", directory: folder, prefix: "a" };
    const request = { file, recipe, output, scratchDirectory: join(folder, "scratch") };
    const { tables, findings } = await (runner?.run(request) ??
      readFile(request, undefined, { tasks: { ...TASKS, readRange }, threads: 2 }));
    const [{ columns, segments }] = tables;
    const rows = [];
    for (const { name, checksum } of segments) {
      expect(await checksumFile(join(folder, name))).toBe(checksum);
      rows.push(await parquetReadObjects({ file: await asyncBufferFromFile(join(folder, name)) }));
    }
    expect(readdirSync(folder).filter((name) => name.endsWith(".parquet"))).toHaveLength(segments.length);
    const cells = rows
      .flat()
      .map((row) => Object.values(row).map((value) => (Object.is(value, -0) ? "-0" : String(value))));
    return { passCount: plans.size, table: { columns, findings, cells: cells.join("\n") } };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const ROWS = 3000;
const NOTE = "some words here ".repeat(100).trim();
/** An edit that changes nothing has the file read again, where it would be amended. */
const READ_AGAIN = { read: { columnEdits: { note: { name: "note" } } } };

/** `late` holds the cells that are no small integers, as `[row, column, cell]`. */
function fileWith(late) {
  const cellAt = (row, column, usual) => late.find((cell) => cell[0] === row && cell[1] === column)?.[2] ?? usual;
  const line = (row) =>
    `${cellAt(row, 0, row)};${cellAt(row, 1, (row % 7) - 3)};${cellAt(row, 2, row % 9 ? 5 : "")};${NOTE}`;
  return `n;a;b;note\n${lines(ROWS, line)}`;
}

test.each([
  { why: "a fraction in the last row", late: [[ROWS - 1, 1, "1.5"]], passCount: 1 },
  { why: "a decimal comma", late: [[2000, 2, "1,5"]], passCount: 1 },
  { why: "a fraction where the INDEX would be", late: [[1000, 0, "1000.5"]], passCount: 1 },
  {
    why: "a fraction and an odd cell",
    late: [
      [1000, 1, "1.5"],
      [2000, 1, "OL"],
    ],
    passCount: 1,
  },
  {
    why: "a zero whose sign was dropped",
    late: [
      [500, 1, "-0"],
      [2000, 1, "1.5"],
    ],
    passCount: 2,
  },
  {
    why: "a point that turns out to group digits",
    late: [
      [500, 1, "1.234"],
      [2000, 1, "1,5"],
    ],
    passCount: 2,
  },
  {
    why: "a fraction that another column disproves",
    late: [
      [500, 1, "1.234"],
      [2000, 2, "1,5"],
    ],
    passCount: 2,
  },
])("$why takes $passCount passes", async ({ late, passCount }) => {
  const [amended, again] = [await store(fileWith(late)), await store(fileWith(late), READ_AGAIN)];
  expect([amended.passCount, again.passCount]).toEqual([passCount, 2]);
  expect(amended.table).toEqual(again.table);
});

test("late cells give the table that a second pass gives", async () => {
  const spelling = fc.constantFrom(
    "1.5",
    "-2e-3",
    "NaN",
    "0,25",
    "1,234",
    "1.234",
    "-0",
    "3000000000",
    "OL",
    "007",
    "",
  );
  const cell = fc.tuple(fc.integer({ min: 200, max: ROWS - 1 }), fc.nat(2), spelling);
  await fc.assert(
    fc.asyncProperty(fc.array(cell, { minLength: 1, maxLength: 4 }), async (late) => {
      expect((await store(fileWith(late))).table).toEqual((await store(fileWith(late), READ_AGAIN)).table);
    }),
    { numRuns: tries(15) },
  );
});

test("fractions that begin midway and go on are kept through several row groups", async () => {
  const line = (row) => `${row},${row % 11 ? (row < 100_000 ? row % 5 : row / 8) : ""}`;
  const { passCount, table } = await store(`n,a\n${lines(220_000, line)}`);
  expect([passCount, `${table.cells.replaceAll("null", "")}\n` === lines(220_000, line)]).toEqual([1, true]);
});

test.each([
  { what: "fractions", recipe: {} },
  { what: "INDEX values", recipe: { table: { index: "n" } } },
])("a job that starts again for its encoding does not keep the $what of its first try", async ({ recipe }) => {
  const count = 300_000;
  const line = (row) => `${row ^ 1},${row < 50_000 ? row : row + 0.5},${row === count - 1 ? "25 °C" : "idle"}`;
  const bytes = Buffer.from(`n,a,state\n${lines(count, line)}`, "latin1");
  const { table } = await store(bytes, recipe, createJobRunner({ threads: 0 }));
  const rows = table.cells.split("\n");
  expect([rows.length, rows.filter((cells, row) => !`,${cells}`.endsWith(`,${line(row)}`)).length]).toEqual([count, 0]);
});
