import fc from "fast-check";
import { expect, test } from "vitest";
import { read } from "../support/read.ts";

const words = (text) => text.split("|");
const cycling = (text) => (row, seed) => words(text)[(row + seed) % words(text).length];

/** Names that also begin notes, settings and summaries, each with the cells that stand under them. */
const KINDS = [
  ["Serial|Model|Station|Device|Site|Lot", (row, seed) => `SN-${seed + row}`],
  ["Operator|User|Customer|Company|Instrument", cycling("Kim|night shift|Acme|Line A|relay")],
  ["Test|Step|Description|Channel", cycling("Supply voltage|Leakage|Gain|Offset|Ripple|Noise|VDD")],
  ["Result|Status|Type", cycling("PASS|PASS|FAIL")],
  ["Start|Started|Created|Date", (row) => `2026-03-14 09:${10 + row}:00`],
  ["Voltage|Min|Max|Mean|Total|Range|LSL|price", (row, seed) => (((seed + row) * 7919) % 1000) / 8 + 0.0625],
  ["Version|Count|Bin|Slot", (row) => row + 1],
] as const;

const column = fc.constantFrom(...KINDS.flatMap(([names, cell]) => words(names).map((name) => ({ name, cell }))));

test("a line of names over rows of as many cells is one table, whatever its words", async () => {
  const file = fc.record({
    columns: fc.uniqueArray(column, { minLength: 2, maxLength: 7, selector: ({ name }) => name }),
    rowCount: fc.constantFrom(1, 2, 3, 5, 30),
    delimiter: fc.constantFrom(",", ";", "\t"),
    above: fc.constantFrom("", "Oven test 41\n", "Serial: SN12\nRig: 4\n\n", "# logger v2\n"),
    seed: fc.nat(9000),
  });
  await fc.assert(
    fc.asyncProperty(file, async ({ columns, rowCount, delimiter, above, seed }) => {
      const names = columns.map(({ name }) => name);
      const rows = Array.from({ length: rowCount }, (_, row) => columns.map(({ cell }, at) => cell(row, seed + at)));
      const { tables } = await read(above + [names, ...rows].map((cells) => `${cells.join(delimiter)}\n`).join(""));
      expect(tables.map((table) => table.rowCount)).toEqual([rowCount]);
      expect(tables[0].columns.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
    }),
    { seed: 1, numRuns: 400 },
  );
});
