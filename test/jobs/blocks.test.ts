import ExcelJS from "exceljs";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { createJobRunner } from "../../jobs/run/runner.ts";
import { columnOf, lines, read, sketch } from "../support/read.ts";

const pooled = createJobRunner({ threads: 2 });
afterAll(() => pooled.close());

const DATA = "1,2.5,3.5\n2,4.5,5.5\n3,6.5,7.5\n";
const CLEAN = `t,v,i\n${DATA}`;
const ROWS = "1|2.5|3.5 / 2|4.5|5.5 / 3|6.5|7.5";
const TABLE = `t|v|i / ${ROWS}`;
const STAGES = "Stage,Yield\nWarm-up,0.43\nMain,0.16\n";
const PASSES = `${STAGES}\nPass 1\nLane,Reads\n1,20.12\n2,21.12\nPass 2\nLane,Reads\n1,30.13\n2,31.13\n`;

const readings = (count: number, from = 0) =>
  lines(count, (at) => `${from + at},${(at * 7) % 13}.5,${(at * 5) % 11}.25`);
const sketches = async (text, options = {}) => (await read(text, { read: options })).tables.map(sketch);
const roles = ({ lines }) => lines.map(({ from, to, role, table = "" }) => `${from}-${to} ${role} ${table}`.trim());

test.each([
  ["a table of one row above", `ch,gain,offset\n1,1.5,0.1\n\n${CLEAN}`, [TABLE, "ch|gain|offset / 1|1.5|0.1"]],
  [
    "a wider table of one row above",
    `Sample,Rack,Vial,Run,Dose\nStd,B,1,1,5\n${DATA}`,
    [`column_1|column_2|column_3 / ${ROWS}`, "Sample|Rack|Vial|Run|Dose / Std|B|1|1|5"],
  ],
  ["a plate below", `${CLEAN}\nResults\n,1,2,3\nA,0.5,0.7,0.9\n`, [TABLE, "column_1|1|2|3 / A|0.5|0.7|0.9"]],
  [
    "headings",
    PASSES,
    [
      "Lane|Reads|block / 1|20.12|Pass 1 / 2|21.12|Pass 1 / 1|30.13|Pass 2 / 2|31.13|Pass 2",
      "Stage|Yield / Warm-up|0.43 / Main|0.16",
    ],
  ],
  [
    "a preamble of their own",
    `Run,1\n${CLEAN.replace("3,6", "\nRun,2\nt,v,i\n3,6")}`,
    ["t|v|i|block / 1|2.5|3.5|Run 1 / 2|4.5|5.5|Run 1 / 3|6.5|7.5|Run 2"],
  ],
  [
    "headings and one header",
    `Sweep 1\nt,v\n1,2.5\n2,4.5\nSweep 2\n1,6.5\n2,8.5\n`,
    ["t|v|block / 1|2.5|Sweep 1 / 2|4.5|Sweep 1 / 1|6.5|Sweep 2 / 2|8.5|Sweep 2"],
  ],
  [
    "only a blank line between",
    "t,v\n1,2.5\n2,4.5\n\nt,v\n1,6.5\n2,8.5\n",
    ["t|v|block / 1|2.5|1 / 2|4.5|1 / 1|6.5|2 / 2|8.5|2"],
  ],
  ["a column added", `t,v\n0,1.5\n0,0.5\n${CLEAN}`, [`t|v|i / 0|1.5|∅ / 0|0.5|∅ / ${ROWS}`]],
  ["columns in another order", `${CLEAN}t,i,v\n4,9.5,8.5\n5,1.5,0.5\n`, [`${TABLE} / 4|8.5|9.5 / 5|0.5|1.5`]],
  [
    "another unit",
    `t,v,i\ns,V,A\n${DATA}\nt,v,i\ns,mV,A\n${DATA}`,
    [`t{s}|v{V}|i{A} / ${ROWS}`, `t{s}|v{mV}|i{A} / ${ROWS}`],
  ],
  ["names down the preamble", `# column 1: t\n# column 2: v\n# column 3: i\n*END*\n${DATA}`, [TABLE]],
  ["names in every row", DATA.replace(/(.+),(.+),(.+)/g, "t=$1, v=$2, i=$3"), [TABLE]],
  ["names in every row, between spaces", DATA.replace(/(.+),(.+),(.+)/g, "t: $1 v: $2 i: $3"), [TABLE]],
  [
    "a remark past the last cell",
    CLEAN.replace("5.5", "5.5,door open"),
    ["t|v|i|column_4 / 1|2.5|3.5|∅ / 2|4.5|5.5|door open / 3|6.5|7.5|∅"],
  ],
])("blocks with %s", async (_, text, want) => {
  expect(await sketches(text)).toEqual(want);
});

test("aligned numbers stay one table where they grow to leave one space between them", async () => {
  const row = (at: number) => `${at * 500}`.padStart(6) + `${at * 7}.5`.padStart(8) + `${at * 2500}`.padStart(7);
  const { tables } = await read(`  Step    Load  Count\n${lines(120, row)}`);
  expect(tables.map(({ rowCount, columns }) => [rowCount, columns.at(-1).name])).toEqual([[120, "Count"]]);
});

test("thousands of like blocks are each told by their heading", async () => {
  const block = (at: number) => `Sweep ${at}\nt,v,i\n${readings(10 + (at % 70))}`;
  const [table, ...others] = (await read(lines(2000, block).replaceAll("\n\n", "\n"))).tables;
  const want = Array.from({ length: 2000 }, (_, at) => new Array(10 + (at % 70)).fill(`Sweep ${at}`)).flat();
  expect([columnOf(table, "block").cells, others]).toEqual([want, []]);
});

test("a long list of keys and values above the table also gives properties", async () => {
  const { tables } = await read(`Parameter,Value\n${lines(60, (at) => `p${at},${at}`)}\nt,v,i\n${readings(50)}`);
  expect([tables[0].rowCount, tables[0].properties.p59]).toEqual([50, "59"]);
});

test("blocks in a sheet are those of the same text", async () => {
  const workbook = new ExcelJS.Workbook();
  workbook
    .addWorksheet("Data")
    .addRows(PASSES.split("\n").map((line) => line.split(",").map((cell) => Number(cell) || cell || null)));
  expect(await sketches(Buffer.from(await workbook.xlsx.writeBuffer()))).toEqual(await sketches(PASSES));
});

test("a table keeps its part when another outgrows it", async () => {
  const partsOf = async (count: number) => {
    const { tables } = await read(`${CLEAN}\nLog\nwhen,heat,load\n${readings(count)}`);
    return tables.map(({ name, part, columns }) => [columns[0].name, name, part]);
  };
  expect(await partsOf(2)).toEqual([
    ["t", "file", undefined],
    ["when", "file_table2", "table2"],
  ]);
  expect(await partsOf(90)).toEqual([
    ["when", "file", "table2"],
    ["t", "file_table1", undefined],
  ]);
});

describe.each([12, 700, 70_000])("with %i rows", (count) => {
  const readLong = (text: string) => read(text, {}, { runner: pooled });
  const sumOf = (column: number) =>
    readings(count)
      .trim()
      .split("\n")
      .reduce((sum, line) => sum + Number(line.split(",")[column]), 0);

  test("a total with no label is no row", async () => {
    const { tables, findings } = await readLong(`t,v,i\n${readings(count)},${sumOf(1)},${sumOf(2)}\n`);
    expect([tables.map(({ rowCount }) => rowCount), findings.map(({ line }) => line)]).toEqual([[count], [count + 2]]);
  });

  test("statistics in any order are no rows", async () => {
    const samples = lines(count, (at) => `Inj ${at + 1},${at % 2 ? "101.0" : "99.0"},${at % 2 ? "52.0" : "48.0"}`);
    const [variance, wider] = [1, 4].map((square) => ((square * count) / (count - 1)).toFixed(4));
    const { tables } = await readLong(`Sample,Area,Height\n${samples}Variance,${variance},${wider}\nMean,100.0,50.0\n`);
    expect([tables[0].rowCount, tables[0].properties.Mean]).toEqual([count, "100.0, 50.0"]);
  });

  test("a later header adds a column", async () => {
    const { tables } = await readLong(`t,v\n${lines(count, (at) => `${at},1.5`)}t,v,i\n${readings(count, count)}`);
    expect(tables.map(({ rowCount }) => rowCount)).toEqual([count * 2]);
    expect(columnOf(tables[0], "i").cells.indexOf("0.25")).toBe(count);
  });

  test("blocks keep their headings, and the table between them is another", async () => {
    const block = (name: string) => `${name}\nt,v,i\n${readings(count)}\n`;
    const result = await readLong(`${block("Cold")}${STAGES}\n${block("Hot")}Checked by Ann\n`);
    const { cells } = columnOf(result.tables[0], "block");
    expect([cells.length, cells[0], cells.indexOf("Hot"), result.tables[1].rowCount]).toEqual([
      count * 2,
      "Cold",
      count,
      2,
    ]);
    expect(roles(result).slice(-3)).toEqual([
      `${count + 10}-${count * 2 + 9} row file`,
      `${count * 2 + 10}-${count * 2 + 10} blank`,
      `${count * 2 + 11}-${count * 2 + 11} note file`,
    ]);
  });

  test("lines of two kinds are two tables", async () => {
    const { tables } = await readLong(
      lines(count, (at) => `IMU,${at}.00,0.1,-0.2,9.8${at % 3 ? "" : `\nBARO,${at}.01,101320`}`),
    );
    expect(tables.map(({ name, rowCount }) => [name, rowCount])).toEqual([
      ["file", count],
      ["file_BARO", Math.ceil(count / 3)],
    ]);
  });
});

test("thousands of blocks keep all their rows", async () => {
  const { tables } = await read(lines(2_000, (at) => `Sweep ${at}\nt,v,i\n${readings(5)}`));
  expect([tables.length, tables[0].rowCount, columnOf(tables[0], "block").cells.at(-1)]).toEqual([
    1,
    10_000,
    "Sweep 1999",
  ]);
});

test("every line has one role, and as many are rows as the tables have", async () => {
  const pieces = [
    CLEAN,
    STAGES,
    DATA,
    readings(30),
    "\n",
    "# note\n",
    "Gain: 2\n",
    "Total,1,2\n",
    "a;b\n1;2\n",
    "7 8\n",
    ",,\n",
    "x\n",
  ];
  const property = fc.asyncProperty(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), async (chosen) => {
    const text = CLEAN + chosen.join("");
    const { lines: runs, tables, rejects } = await read(text, { read: { onBadRow: "reject" } });
    expect(runs.map(({ from }) => from)).toEqual([1, ...runs.slice(0, -1).map(({ to }) => to + 1)]);
    const rowLines = runs.reduce((sum, { from, to, role }) => sum + (role === "row" ? to - from + 1 : 0), 0);
    expect(rowLines).toBe(tables.reduce((sum, { rowCount }) => sum + rowCount, rejects.length));
  });
  await fc.assert(property, { numRuns: 100 });
});

test("a preview gives each line's role and table", async () => {
  const text =
    "Tensile test\nOperator: Ann\nTime;Force;Travel\ns;kN;mm\nUpper limit;9;4\n0,0;2,5;0,10\n0,5;4,5;0,25\n# paused\n1,0;6,5;0,40\nMean;4,5;0,25\n";
  const want = [
    "1-1 note",
    "2-2 property",
    "3-3 names",
    "4-4 units",
    "5-5 setting",
    "6-7 row",
    "8-8 note",
    "9-9 row",
    "10-10 summary",
  ];
  expect(roles(await read(text))).toEqual(want.map((run) => `${run} file`));
  expect(roles(await read(PASSES)).slice(0, 4)).toEqual([
    "1-1 names file_table1",
    "2-3 row file_table1",
    "4-4 blank",
    "5-5 heading file",
  ]);
});

test("a clean file has no runner-up reading", async () => {
  expect((await read(`t,v,i\n${readings(40)}`)).findings).toEqual([]);
});

test.each([
  [{ roles: { 2: "row" } }, "t,v\ns,V\n1,2.5\n", ["t|v / s|V / 1|2.5"]],
  [{ roles: { 2: "setting", "4-": "note" } }, CLEAN, ["t|v|i / 2|4.5|5.5"]],
  [{ roles: { 4: "summary" } }, CLEAN, ["t|v|i / 1|2.5|3.5 / 2|4.5|5.5"]],
  [{ roles: { "1-2": "names" } }, "a,b\nc,d\n1,2\n", ["a c|b d / 1|2"]],
  [{ roles: { 5: "row" } }, `${CLEAN}Total,13.5,16.5\n`, [`${TABLE} / Total|13.5|16.5`]],
  [{ lines: "6-8" }, PASSES, ["Lane|Reads / 1|20.12 / 2|21.12"]],
  [{ lines: "1,3-" }, CLEAN, ["t|v|i / 2|4.5|5.5 / 3|6.5|7.5"]],
  [{ lines: "6-8,10-", blocks: "apart" }, PASSES, ["Lane|Reads / 1|20.12 / 2|21.12", "Lane|Reads / 1|30.13 / 2|31.13"]],
  [{ blocks: "join" }, `${CLEAN}a,b,c\n${DATA}`, [`${TABLE} / ${ROWS}`]],
  [
    { tables: [{ lines: "10-" }, { lines: "2-3", headerRow: "none", columns: { stage: "STRING" } }] },
    PASSES,
    ["Lane|Reads / 1|30.13 / 2|31.13", "stage|column_2 / Warm-up|0.43 / Main|0.16"],
  ],
])("options override the roles: %j", async (options, text, want) => {
  expect(await sketches(text, options)).toEqual(want);
});

test("options reach lines far down, and lines that hold no table are an error", async () => {
  const text = `t,v,i\n${readings(5_000)}`;
  const rowsOf = async (options) => (await read(text, { read: options })).tables.map(({ rowCount }) => rowCount);
  expect(await rowsOf({ lines: "1-3001" })).toEqual([3_000]);
  expect(await rowsOf({ lines: "4002-" })).toEqual([1_000]);
  expect(await rowsOf({ roles: { 4000: "note" } })).toEqual([4_999]);
  await expect(rowsOf({ tables: [{ lines: "6000-" }] })).rejects.toThrow("no table in the lines 6000-");
});

describe("a hole of NULs", () => {
  const hole = "\0".repeat(600);
  const stamp = (minute: number) => `2026-01-01 00:0${minute}:00`;

  test.each([
    [
      "a whole row follows",
      `t,v\n${stamp(1)},1.5\n${stamp(2)},2.${hole}${stamp(3)},3.5\n${stamp(4)},4.5\n`,
      ["1.5", "3.5", "4.5"],
    ],
    ["what follows may have lost digits", `t,v\n101,1.5\n102,2.${hole}3,3.5\n104,4.5\n`, ["1.5", "4.5"]],
    ["it ends the file", `t,v\n1,1.5\n2,2.5\n3,3.${hole}`, ["1.5", "2.5"]],
  ])("gives no wrong value where %s", async (_, text, want) => {
    const { tables, rejects, findings } = await read(text);
    expect([columnOf(tables[0], "v").cells, rejects.length]).toEqual([want, 1]);
    expect(findings).toContainEqual({ line: rejects[0].line, message: expect.stringContaining("NUL") });
  });
});

test.each([
  ["Rig: 4\n", []],
  ["Rig: 4\nRows: 0005\n", []],
  ["Rig: 4\nRows: 0005\n\nkey,file,value\n", ["key|file|value"]],
])("a growing file's beginning gives no false rows: %j", async (text, want) => {
  expect((await read(text, {}, { growing: true })).tables.map(sketch)).toEqual(want);
});

test.each([
  "Result: FAIL\nRig: 4\n\nstep,ok\nfuse,PASS\nboot,PASS\n",
  `Bench report\nSerial,A17\nRate,10\n\nt,v,i\ns,V,A\n${DATA}`,
  `# Logger 7\n# Gain = 2.5\n# t v i\n${DATA.replaceAll(",", " ")}`,
  "Rig: 4\nRows: 0002\n\nkey,file,value\na,f1,1.5\nb,f1,2.5\n",
])("no beginning of a growing file gives a row that the whole file lacks: %j", async (text) => {
  const rowsOf = async (part: string) =>
    (await read(part, {}, { growing: true })).tables.flatMap((table) => sketch(table).split(" / ").slice(1));
  const whole = await rowsOf(text);
  expect(whole.length).toBeGreaterThan(1);
  for (let length = 1; length < text.length; length++) {
    const rows = await rowsOf(text.slice(0, length));
    expect(rows, text.slice(0, length)).toEqual(whole.slice(0, rows.length));
  }
});

test.each([
  ["n,v\n1,a1\n2,a2,x,y,z\n3,a3\n", "n|v / 1|a1 / 3|a3", 3],
  ["n,v\n1,2\n2,3,4,5\n", "n|v / 1|2", 3],
  ["n,v\n1,2,3,4\n2,3\n", "n|v / 2|3", 2],
])("a line too long leaves a short log its header: %j", async (text, want, line) => {
  const { tables, rejects } = await read(text, { read: { onBadRow: "reject" } });
  expect([tables.map(sketch), rejects.map((reject) => reject.line)]).toEqual([[want], [line]]);
});

test.each([0, 1, 20])("a line of too many numbers heads no table, with %i rows below it", async (count) => {
  const rows = (length: number) => lines(length, (at) => `${1280 + at},f128,v1${"amk".repeat(1 + (at % 3))}`);
  const text = `key,file,value\n${rows(11)}1,2,3,4,5,6,7\n${rows(count)}`;
  const { tables, rejects } = await read(text, { read: { onBadRow: "reject" } });
  expect([tables.map(({ rowCount }) => rowCount), rejects.map(({ line }) => line)]).toEqual([[11 + count], [13]]);
});

test("a Touchstone file of three ports has a row for each frequency", async () => {
  const point = (hertz: number) => `${hertz} 1 2 3 4 5 6\n  7 8 9 10 11 12 ! row 2\n  13 14 15 16 17 18\n`;
  const [table] = (await read(`! Bench 4\n# MHz S DB R 50\n${point(100)}${point(200)}`)).tables;
  expect(sketch(table)).toMatch(
    /^frequency\{MHz\}\|S11 dB\{dB\}\|S11 angle\{deg\}\|S12 dB.*S33 angle\{deg\} \/ 100\|1\|2.*\|18 \/ 200\|1.*\|18$/,
  );
});
