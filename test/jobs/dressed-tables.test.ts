import ExcelJS from "exceljs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { read, sketch } from "../support/read.ts";

// A known table is dressed as instruments and people dress theirs, and must come back as it was.

const RUNS = 300;
const KINDS = {
  count: { names: ["Index", "n", "Pt"], unit: "", cell: (row) => row + 1 },
  volts: { names: ["Voltage", "U1", "Ewe"], unit: "V", cell: (row) => (((row * 37) % 101) - 20) / 4 + 0.0625 },
  heat: { names: ["Temp", "T_in", "Oven"], unit: "°C", cell: (row) => 20.5 + ((row * 7) % 13) },
  load: { names: ["Force", "Fz", "Load"], unit: "kN", cell: (row) => (row * row * 31) % 977 },
  when: { names: ["Time", "Stamp", "Logged"], unit: "", cell: (row) => new Date(Date.UTC(2026, 0, 13, 8, row)) },
  state: { names: ["Status", "Mode", "Verdict"], unit: "", cell: (row) => ["PASS", "FAIL", "idle"][(row * row) % 3] },
  serial: { names: ["Serial", "DUT", "Part"], unit: "", cell: (row) => `SN-${100 + row}` },
};
const NUMERIC = ["count", "volts", "heat", "load"];
const count = (length, make) => Array.from({ length }, (_, at) => make(at));

// Each has a word with "zz" in it on every line, by which the line is found again.
const PREAMBLES = {
  title: () => [["Bench report azz"]],
  prose: () => [["Recorded by bzz on rig 4, bay 2"], ["Do not edit czz"]],
  colons: () => [["Operator: dzz"], ["Gain ezz: 2.5"], ["Started fzz: 2026-01-13 08:00:00"]],
  pairs: () => [
    ["Model", "gzz"],
    ["Rate hzz", 1000],
    ["Range izz", 2.5],
  ],
  triples: () => [
    ["Span jzz", 100, "Hz"],
    ["Level kzz", -10, "dBm"],
  ],
  wide: (width) => [
    ["Probe lzz", ...count(width - 1, () => "x10")],
    ["Gain mzz", ...count(width - 1, () => 2.5)],
  ],
  comments: () => [["# made by nzz 2.1"], ["# ozz = 17"]],
  section: () => [["[Setup pzz]"], ["qzz=4"]],
  long: () => count(70, (at) => [`Setting r${at}zz`, at * 3]),
  small: () => [[], ["Channel", "Slope", "Bias"], ["szz", 1.5, 0.25], ["tzz", 2.5, 0.75], []],
  blank: () => [[]],
};
const FOOTERS = {
  none: () => [],
  marker: () => [["END"]],
  prose: () => [["Exported by uzz"]],
  apart: () => [[], ["Checked by vzz"], ["Points wzz", 12]],
  pairs: () => [[], ["Result xzz:", "PASS"], ["Duration yzz:", 12.5]],
  total: (kinds) => [kinds.map((kind, at) => (at === 0 ? "Total" : NUMERIC.includes(kind) ? 999 : ""))],
  statistics: (kinds) => [
    [],
    ...["Min", "Max", "Mean"].map((label) =>
      kinds.map((kind, at) => (at === 0 ? label : NUMERIC.includes(kind) ? 7 : "")),
    ),
  ],
};

const sometimes = (arbitrary) => fc.oneof({ weight: 2, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
const outfits = fc
  .record({
    kinds: fc.shuffledSubarray(Object.keys(KINDS), { minLength: 2 }),
    naming: fc.nat(2),
    rowCount: fc.constantFrom(4, 5, 9, 30, 70),
    preamble: fc.uniqueArray(fc.constantFrom(...Object.keys(PREAMBLES)), { maxLength: 3 }),
    units: sometimes(fc.constantFrom("$", "($)", "[$]")),
    blankBelowHeader: sometimes(fc.constant(true)),
    oddCell: sometimes(fc.record({ row: fc.constantFrom(0, 1, -1), column: fc.nat(6) })),
    nullCell: sometimes(
      fc.record({ row: fc.constantFrom(0, 2, -1), column: fc.nat(6), text: fc.constantFrom("", "N/A") }),
    ),
    shortRow: sometimes(fc.constantFrom(0, 2, -1)),
    interruption: sometimes(fc.constantFrom("blank", "header", "comment")),
    footer: fc.constantFrom(...Object.keys(FOOTERS)),
  })
  .filter(({ kinds }) => kinds.filter((kind) => NUMERIC.includes(kind)).length > 1);

/** The lines of the file, and the table that they hold. */
function dress(outfit) {
  const { kinds, oddCell, nullCell, shortRow, units } = outfit;
  const names = kinds.map((kind) => KINDS[kind].names[outfit.naming]);
  const rows = count(outfit.rowCount, (row) => kinds.map((kind) => KINDS[kind].cell(row)));
  const numeric = [...kinds.keys()].filter((at) => NUMERIC.includes(kinds[at]));
  const oddAt = oddCell && numeric[oddCell.column % numeric.length];
  // A row keeps at least one good value, so the three kinds of damage go to different rows.
  if (oddCell) rows.at(oddCell.row)[oddAt] = "OPEN";
  const nullAt = nullCell && numeric[nullCell.column % numeric.length];
  const hasNull = nullCell && nullCell.row !== oddCell?.row && nullAt !== oddAt;
  if (hasNull) rows.at(nullCell.row)[nullAt] = nullCell.text;
  if (shortRow !== undefined && shortRow !== oddCell?.row && shortRow !== nullCell?.row) rows.at(shortRow).pop();

  const header = [names];
  if (units) header.push(kinds.map((kind) => KINDS[kind].unit && units.replace("$", KINDS[kind].unit)));
  const between = { blank: [[]], header, comment: [["# paused by zz"]] }[outfit.interruption] ?? [];
  const lines = [
    ...outfit.preamble.flatMap((part) => PREAMBLES[part](kinds.length)),
    ...header,
    ...(outfit.blankBelowHeader ? [[]] : []),
    ...rows.toSpliced(2, 0, ...between),
    ...FOOTERS[outfit.footer](kinds),
  ];
  const shown = (cell) => {
    if (cell === undefined || cell === "" || cell === "N/A") return "∅";
    return cell instanceof Date ? cell.toISOString() : cell;
  };
  const labels = names.map((name, at) => name + (units && KINDS[kinds[at]].unit ? `{${KINDS[kinds[at]].unit}}` : ""));
  const table = [labels, ...rows.map((row) => kinds.map((_, at) => shown(row[at])))];
  return { lines, want: table.map((cells) => cells.join("|")).join(" / ") };
}

async function expectUndressed(content, { lines, want }) {
  const { tables, findings } = await read(content);
  // The small table of a preamble is a table too.
  expect(tables.map(sketch).filter((table) => !table.startsWith("Channel|"))).toEqual([want]);
  const kept = JSON.stringify([tables, findings]);
  for (const word of lines.join().match(/\w*zz/g) ?? []) expect(kept).toContain(word);
}

const dialects = fc.record({
  marks: fc.constantFrom(",.", ";.", ";,", "\t.", "\t,", "|."),
  lineEnd: fc.constantFrom("\n", "\r\n"),
  finish: fc.constantFrom("plain", "plain", "trailing", "padded", "quoted"),
});

test("a table comes back from any dress, in text", async () => {
  const property = fc.asyncProperty(outfits, dialects, async (outfit, { marks, lineEnd, finish }) => {
    const [delimiter, decimal] = marks;
    const spell = (cell) => {
      if (cell instanceof Date) return cell.toISOString().slice(0, 19).replace("T", " ");
      return typeof cell === "number" ? String(cell).replace(".", decimal) : cell;
    };
    const dressed = dress(outfit);
    const width = Math.max(...dressed.lines.map((cells) => cells.length));
    const text = dressed.lines.map((cells) => {
      const spelled = cells.map((cell) => (finish === "quoted" ? `"${spell(cell)}"` : spell(cell)));
      const padding = finish === "padded" ? width - Math.max(1, cells.length) : finish === "trailing" ? 1 : 0;
      return spelled.join(delimiter) + delimiter.repeat(padding) + lineEnd;
    });
    await expectUndressed(text.join(""), dressed);
  });
  await fc.assert(property, { numRuns: RUNS });
}, 120_000);

test("a table comes back from any dress, in a sheet", async () => {
  const property = fc.asyncProperty(outfits, fc.nat(2), async (outfit, margin) => {
    const dressed = dress(outfit);
    const workbook = new ExcelJS.Workbook();
    const sheet = workbook.addWorksheet("Data");
    for (const cells of dressed.lines)
      sheet.addRow([...count(margin, () => null), ...cells.map((cell) => (cell === "" ? null : cell))]);
    await expectUndressed(Buffer.from(await workbook.xlsx.writeBuffer()), dressed);
  });
  await fc.assert(property, { numRuns: RUNS / 6 });
}, 120_000);
