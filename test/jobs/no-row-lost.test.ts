// The reader takes rows on a guess, and stops at a line that it is unsure of. Whatever is decided then, none may go.
import fc from "fast-check";
import { expect, test } from "vitest";
import { read } from "../support/read.ts";
import { tries } from "../support/tries.ts";
import { workbook } from "../support/workbook.ts";

const SAVERS = {
  text: async (rows) => rows.map((cells) => `${cells.map((cell) => cell ?? "").join()}\n`).join(""),
  sheet: (rows) => workbook({ Data: rows }),
};
const NAMES = ["t", "left", "u", "right"];

/** Each reading is a number that stands nowhere else. */
const reading = (row, column) => 100_000.5 + row * 10 + column;

const ODD_ROWS = {
  noKey: (cells) => [null, ...cells.slice(1)],
  rightOnly: (cells) => [null, null, ...cells.slice(2)],
  leftOnly: (cells) => cells.slice(0, 2),
  lastOnly: (cells) => [null, null, null, cells[3]],
  labelled: (cells) => ["check", ...cells.slice(1)],
  remark: (cells) => [...cells, "door open"],
  oddCell: (cells) => [cells[0], "OL", ...cells.slice(2)],
  blank: () => [],
  note: () => ["Paused by the operator"],
};

test.each(Object.keys(SAVERS))("in a %s, the longer of two lists side by side keeps its end", async (kind) => {
  const rows = Array.from({ length: 43 }, (_, row) =>
    NAMES.map((_, at) => (row < 15 || at > 1 ? reading(row, at) : null)),
  );
  const { tables } = await read(await SAVERS[kind]([NAMES, ...rows]));
  expect(tables.map(({ data }) => data.map((cells) => Number(cells.at(-1))))).toEqual([rows.map((cells) => cells[3])]);
});

test.each(Object.keys(SAVERS))(
  "in a %s, every reading is stored, whatever lines stand among the rows",
  async (kind) => {
    const stretch = fc.tuple(
      fc.constantFrom(...Object.keys(ODD_ROWS)),
      fc.constantFrom(1, 2, 30),
      fc.constantFrom(0, 3, 40),
    );
    const property = fc.asyncProperty(
      fc.constantFrom(4, 20, 300),
      fc.array(stretch, { minLength: 1, maxLength: 3 }),
      async (first, stretches) => {
        const rows = [];
        const add = (count, change = (cells) => cells) => {
          for (let at = 0; at < count; at++) rows.push(change(NAMES.map((_, column) => reading(rows.length, column))));
        };
        add(first);
        for (const [odd, count, plain] of stretches) {
          add(count, ODD_ROWS[odd]);
          add(plain);
        }
        const kept = new Set(
          JSON.stringify((await read(await SAVERS[kind]([NAMES, ...rows]))).tables).match(/\d{6}\.5/g),
        );
        expect(rows.flat().filter((cell) => typeof cell === "number" && !kept.has(String(cell)))).toEqual([]);
      },
    );
    await fc.assert(property, { numRuns: tries(kind === "text" ? 150 : 50) });
  },
);

test("the rows below a window that ends in summaries are stored", async () => {
  const readings = Array.from({ length: 70 }, (_, row) => reading(row, 0));
  const rows = readings.map((value, row) => `${row},${value},${row % 7}`);
  const summaries = Array.from({ length: 13_000 }, (_, at) => `Mean,${at},2`);
  const lines = ["time,volts,amps", ...rows.slice(0, 30), ...summaries, "time,volts,amps", ...rows.slice(30)];
  const { tables } = await read(`${lines.join("\n")}\n`);
  const stored = tables.flatMap(({ data }) => data.flat()).map(Number);
  expect(stored.filter((value) => value >= readings[0])).toEqual(readings);
});
