import { expect, test } from "vitest";
import { columnOf, lines, read, sketch } from "../support/read.ts";

async function readColumn(cells, options = {}, name = "v") {
  const { tables, findings } = await read(`n\t${name}\n${cells.map((cell, at) => `${at}\t${cell}\n`).join("")}`, {
    read: options,
  });
  return { ...columnOf(tables[0], name), table: tables[0], findings };
}

test.each([
  ["integers", ["1", "-2", "+3"], "INT32", ["1", "-2", "3"]],
  ["beyond 32 bits", ["2147483648", "-1"], "INT64"],
  ["the ends of INT64", ["9223372036854775807", "-9223372036854775808", "9007199254740993"], "INT64"],
  ["exponents", ["+1.4E+000", "1e-3", "-0.0", "1.5D+01"], "FLOAT64", ["1.4", "0.001", "-0", "15"]],
  ["full-width digits", ["－１．５", "２"], "FLOAT64", ["-1.5", "2"]],
  ["leading zeros among fractions", ["000879.17", "007"], "STRING"],
  ["a zero of fixed width among fractions", ["000879.17", "000000000"], "FLOAT64", ["879.17", "0"]],
  ["only zeros among integers", ["000", "100"], "STRING"],
  ["a spreadsheet error without its mark", ["#REF", "1.5"], "FLOAT64", [null, "1.5"]],
  ["a padded sign", ["+  23.4", "- 0.5"], "FLOAT64", ["23.4", "-0.5"]],
  ["the typographic minus", ["−1.5", "2"], "FLOAT64", ["-1.5", "2"]],
  [
    "NaN and Inf",
    ["nan", "-Inf", "1.#INF", "-1.#IND", "+INF", "2"],
    "FLOAT64",
    ["NaN", "-Infinity", "Infinity", "NaN", "Infinity", "2"],
  ],
  ["decimal commas", ["1,5", "1,234", "2,5E-1"], "FLOAT64", ["1.5", "1.234", "0.25"]],
  ["thousands commas", ["1,234", "1,234,567"], "INT32", ["1234", "1234567"]],
  ["thousands points", ["1.234", "1.234,5"], "FLOAT64", ["1234", "1234.5"]],
  ["decimals in groups", ["4.860 530", "1 234.567 891"], "FLOAT64", ["4.86053", "1234.567891"]],
  ["two kinds of group mark", ["1'234 567", "7"], "STRING", ["1'234 567", "7"]],
  ["thousands spaces and apostrophes", ["1\u202f234", "1'234'567"], "INT32", ["1234", "1234567"]],
  ["a lone point", ["1.234", "2.000"], "FLOAT64", ["1.234", "2"]],
  ["codes among numbers", ["12E3", "1.5"], "FLOAT64", ["12000", "1.5"]],
  ["booleans", ["TRUE", "false", "True"], "BOOL", ["true", "false", "true"]],
  ["null words among numbers", ["1", "N/A", "-", "#DIV/0!", "null"], "INT32", ["1", null, null, null, null]],
  ["leading zeros", ["007", "12"], "STRING"],
  ["a 20-digit id", ["12345678901234567890", "1"], "STRING"],
  ["too small for a float", ["1e-400", "1.5"], "STRING"],
  ["a long integer among floats", ["9007199254740993", "1.50"], "STRING"],
  ["only codes", ["12E3", "7E2"], "STRING"],
  ["addresses", ["192.168.100.101", "192.168.100.102"], "STRING"],
  ["versions", ["1.2.10", "1.3.11"], "STRING"],
  ["both marks", ["1.5", "1,5"], "STRING"],
  ["on and off", ["on", "off"], "STRING"],
  ["Namibia", ["NA", "DE", "-"], "STRING"],
  ["times of day", ["09:30:00", "10:00:00"], "STRING"],
  ["a date that is none", ["2026-02-30", "2026-02-01"], "STRING"],
])("%s", async (_, cells, dataType, want = cells) => {
  expect(await readColumn(cells)).toMatchObject({ dataType, cells: want });
});

test.each([
  "2026-11-23T15:06:07.250Z",
  "2026-11-23 17:06:07.25+02:00",
  "2026-11-23T10:06:07,250-0500",
  "2026/11/23 15:06:07:250",
  "2026.11.23 15:6:7.250 UTC",
  "23/11/2026 15:06:07.250",
  "11/23/2026 3:06:07.250 PM",
  "11/23/26 03:06:07.250 p.m.",
  "23.11.26 15:06:07,250",
  "23. 11. 2026, 15.06.07.250",
  "23-Nov-2026 15:06:07.250",
  "Nov 23, 2026 3:06:07.250\u202fPM",
  "Monday, 23 November 2026 15:06:07.250 GMT",
  "Mon Nov 23 15:06:07.250 2026",
  "20261123T150607.250",
  "2026-11-23_15-06-07.250",
  "2026年11月23日 15:06:07.250",
  "lun. 23 nov. 2026 15:06:07,250",
  "23 de noviembre de 2026 15:06:07.250",
  "23 ноября 2026 15:06:07.250",
  "23-Kas-26 15:06:07.250",
  "2026-11-23 16:06:07.250 CET",
  "Mon Nov 23 10:06:07.250 EST 2026",
  "11/23/2026 08:06:07.250 AM(-07:00)",
  "2026-11-23 16:06:07.250 (UTC+1)",
  "2026-11-24 00:06:07.250 +0900 JST",
])("reads the time %s", async (cell) => {
  expect(await readColumn([cell, cell])).toMatchObject({
    dataType: "TIMESTAMP",
    cells: ["2026-11-23T15:06:07.250Z", "2026-11-23T15:06:07.250Z"],
  });
});

test.each([
  ["a later row settles the order", ["03/04/2026", "13/04/2026"], {}, ["2026-04-03T00:00", "2026-04-13T00:00"]],
  ["the other order", ["03/04/2026", "3/13/2026"], {}, ["2026-03-04T00:00", "2026-03-13T00:00"]],
  ["the option settles it", ["03/04/2026"], { dateOrder: "MDY" }, ["2026-03-04T00:00"]],
  ["points put the day first", ["03.04.2026"], {}, ["2026-04-03T00:00"]],
  ["the number that moves is the day", ["26/07/17", "27/07/17"], {}, ["2017-07-26T00:00", "2017-07-27T00:00"]],
  ["the clock first", ["3:04:00 PM 1/13/2026"], {}, ["2026-01-13T15:04"]],
  ["a colon before the clock", ["20260113:1504", "13JAN2026:15:05:00"], {}, ["2026-01-13T15:04", "2026-01-13T15:05"]],
  ["a short year first", ["26/07/17"], { dateOrder: "YMD" }, ["2026-07-17T00:00"]],
  [
    "midnight and noon",
    ["1/13/2026 12:00 AM", "1/13/2026 12:00 PM", "1/13/2026 24:00"],
    {},
    ["2026-01-13T00:00", "2026-01-13T12:00", "2026-01-14T00:00"],
  ],
  [
    "a zone",
    ["2026-01-01 12:00", "2026-07-01 12:00", "2026-07-01 12:00Z"],
    { timeZone: "Europe/Berlin" },
    ["2026-01-01T11:00", "2026-07-01T10:00", "2026-07-01T12:00"],
  ],
  ["a fixed offset", ["2026-07-01 12:00"], { timeZone: "UTC+05:30" }, ["2026-07-01T06:30"]],
])("dates: %s", async (_, cells, options, want) => {
  expect((await readColumn(cells, options)).cells).toEqual(want.map((time) => `${time}:00.000Z`));
});

test.each([
  [["03/04/2026", "04/04/2026"], "read.dateOrder"],
  [["26/07/17", "26/07/18"], "read.dateOrder"],
  [["21.04.08", "21.04.09"], "read.dateOrder"],
  [["1,234", "12"], "read.decimal"],
  [["OPEN", "1.50"], "read.nulls"],
  [["007", "12"], "read.columns"],
  [["2026-01-13 10:00:00 CST", "2026-01-13 11:00:00 CST"], "read.timeZone"],
])("%j stays text, and a finding names %s", async (cells, option) => {
  const column = await readColumn(cells);
  expect(column).toMatchObject({ dataType: "STRING", cells });
  expect(column.findings).toEqual([{ line: 2, column: "v", message: expect.stringContaining(option) }]);
});

test.each([
  ["a;b\n1,234;0,5\n1.234;1,5\n", "a|b / 1.234|0.5 / 1234|1.5"],
  ["a;b\n1,234;0.5\n", "a|b / 1234|0.5"],
  ["a;b\n03/04/2026;13/04/2026\n", "a|b / 2026-04-03T00:00:00.000Z|2026-04-13T00:00:00.000Z"],
])("another column settles a spelling: %j", async (text, want) => {
  expect(sketch((await read(text)).tables[0])).toBe(want);
});

test("a dotted date whose year could be first has a finding, unless the order is given", async () => {
  const cells = ["21.04.08 10:00", "21.04.08 11:00"];
  expect((await readColumn(cells)).findings).toEqual([
    { line: 2, column: "v", message: expect.stringContaining("YMD") },
  ]);
  expect((await readColumn(cells, { dateOrder: "DMY" })).findings).toEqual([]);
  expect((await readColumn([...cells, "22.04.08 10:00"])).findings).toEqual([]);
});

test("null words are counted, and so are overloads", async () => {
  const { findings } = await readColumn(["1.5", "NA", "+9.90000E+37", ...Array(500).fill("NA")]);
  expect(findings).toEqual([
    { line: 4, column: "v", message: expect.stringContaining('1 cell like "+9.90000E+37" is not a reading') },
    { line: 3, column: "v", message: expect.stringContaining("501 cells") },
  ]);
});

test("nulls matches words, and numbers however they are spelled", async () => {
  const cells = ["1", "OVERLOAD", "+9.9E+37", "-999.0", "-999", "2"];
  const column = await readColumn([...cells, ...cells], { nulls: ["overload", 9.9e37, -999] });
  expect(column).toMatchObject({
    dataType: "INT32",
    findings: [],
    cells: ["1", null, null, null, null, "2", "1", null, null, null, null, "2"],
  });
});

test("digits below the millisecond go to a companion column", async () => {
  const { table } = await readColumn([
    "2026-01-01 00:00:00.123456",
    "2026-01-01 00:00:01",
    "1969-12-31 23:59:59.999999999",
  ]);
  expect(sketch(table)).toBe(
    "n|v|v (ns){ns} / 0|2026-01-01T00:00:00.123Z|456000 / 1|2026-01-01T00:00:01.000Z|0 / 2|1969-12-31T23:59:59.999Z|999999",
  );
  expect(table.columns[2].properties.generated).toBe("true");
});

test("a zone in the column's name counts; one elsewhere is a finding", async () => {
  expect((await readColumn(["2026-07-01 12:00"], {}, "Time, GMT-04:00")).cells).toEqual(["2026-07-01T16:00:00.000Z"]);
  const { findings } = await read("Time zone: Europe/Berlin\ntime,v\n2026-07-01 12:00,1\n2026-07-01 13:00,2\n");
  expect(findings).toEqual([{ column: "time", message: expect.stringContaining("read.timeZone") }]);
});

test.each([
  ["Time (Asia/Kolkata)", "06:30"],
  ["Time (US/Eastern)", "16:00"],
  ["Time (Europe/Nowhere)", "12:00"],
])("noon in the column %s is %s UTC", async (name, clock) => {
  expect((await readColumn(["2026-07-01 12:00"], {}, name)).cells).toEqual([`2026-07-01T${clock}:00.000Z`]);
});

const berlin = { timeZone: "Europe/Berlin" };
const autumn = (clocks) => clocks.split(" ").map((clock) => `2026-10-25 ${clock}`);

test.each([
  ["01:30 02:00 02:30 02:00 02:30 03:00", "23:30 00:00 00:30 01:00 01:30 02:00"],
  ["03:00 02:30 02:00 02:30 02:00 01:30", "02:00 01:30 01:00 00:30 00:00 23:30"],
  ["01:00 02:00 02:00 03:00", "23:00 00:00 01:00 02:00"],
  ["01:50 02:00 02:10", "23:50 00:00 00:10"],
  ["02:40 02:50 03:00", "01:40 01:50 02:00"],
])("the repeated hour is resolved by order: %s", async (local, utc) => {
  expect((await readColumn(autumn(local), berlin)).cells.map((cell) => cell.slice(11, 16)).join(" ")).toBe(utc);
});

test.each([
  [autumn("01:00 02:30 04:00"), /file\.csv:3, column "v": "2026-10-25 02:30" came twice/],
  [["2026-03-29 01:30", "2026-03-29 02:30"], /file\.csv:3, column "v": "2026-03-29 02:30" does not exist/],
])("a local time that cannot be placed is a bad row: %j", async (cells, message) => {
  await expect(readColumn(cells, berlin)).rejects.toThrow(message);
  expect((await readColumn(cells, { ...berlin, onBadRow: "reject" })).cells).toHaveLength(cells.length - 1);
});

test("read.timestamp joins a date and a time of day under the same rules", async () => {
  const text = "Date;v;Time\n25.10.2026;1;02:30:00,5\n25.10.2026;2;02:15:00\n25.10.2026;3;03:00:00\n";
  const { tables } = await read(text, { read: { ...berlin, timestamp: { from: ["Date", "Time"], name: "at" } } });
  expect(sketch(tables[0])).toBe(
    "at|v / 2026-10-25T00:30:00.500Z|1 / 2026-10-25T01:15:00.000Z|2 / 2026-10-25T02:00:00.000Z|3",
  );
  expect(tables[0].columns[0].columnType).toBe("INDEX");
});

test.each([
  ["INT32", ["007", "5.0", "NA"], ["7", "5", null]],
  ["FLOAT32", ["0.1", "3"], ["0.1", "3"]],
  ["STRING", ["1.50", "NA", "2"], ["1.50", "NA", "2"]],
])("a column declared %s", async (dataType, cells, want) => {
  expect(await readColumn(cells, { columns: { v: dataType } })).toMatchObject({ dataType, cells: want });
});

test.each([
  ["INT32", "1.5", "is not an integer"],
  ["INT32", "3000000000", "is not an integer"],
  ["FLOAT64", "OPEN", "is not a number"],
  ["FLOAT64", "9007199254740993", "is not a number"],
  ["FLOAT32", "1e+60", "fits FLOAT32"],
  [{ type: "INT32", nullable: false }, "", "is empty"],
  [{ type: "STRING", size: 2 }, "abc", "longer than 2"],
])("a column declared %j refuses %j", async (type, cell, problem) => {
  const failure = readColumn([...Array(300).fill("1"), cell, "1"], { columns: { v: type } });
  await expect(failure).rejects.toMatchObject({
    fault: { file: "file.csv", line: 302, column: "v", problem: expect.stringContaining(problem) },
  });
});

test("a declared column is never guessed, and must be there", async () => {
  await expect(readColumn(["03/04/2026"], { columns: { v: "TIMESTAMP" } })).rejects.toThrow("read.dateOrder");
  await expect(readColumn(["1"], { columns: { w: "INT32" } })).rejects.toThrow('no column "w"');
});

test.each([
  ["a time that rises", "n,t\n1,2026-01-01\n2,2026-01-02\n", "t"],
  ["the first such time", "a,b\n2026-01-01,2026-01-01\n2026-01-01,2026-01-02\n", "b"],
  ["a first column that rises", "n,t\n1,2026-01-02\n2,2026-01-01\n", "n"],
  ["not a later integer", "v,n\n0.5,1\n0.7,2\n", "row"],
  ["not one with a gap", "n,v\n1,5\n,6\n3,7\n", "row"],
  ["a free name", "row,v\n2,1\n2,5\n", "row_2"],
])("the INDEX is %s", async (_, text, name) => {
  expect((await read(text)).tables[0].columns.filter(({ columnType }) => columnType === "INDEX")).toMatchObject([
    { name },
  ]);
});

test("a declared INDEX may be unsorted, but not repeated, empty or a float", async () => {
  const table = { index: "id" };
  expect((await read("id,v\n3,a\n1,b\n", { table })).tables[0].columns[0].columnType).toBe("INDEX");
  await expect(read("id,v\n3,a\n1,b\n3,c\n", { table })).rejects.toThrow(
    'file.csv:4, column "id": "3" is in the INDEX already, from line 2',
  );
  await expect(read("id,v\n3,a\n,b\n4,c\n", { table })).rejects.toThrow("file.csv:3");
  await expect(read("id,v\n3.5,a\n4,b\n", { table })).rejects.toThrow("cannot be the INDEX");
  const { tables, rejects } = await read("id,v\n3,a\n1,b\n3,c\n", { table, read: { onBadRow: "reject" } });
  expect([sketch(tables[0]), rejects.map(({ line }) => line)]).toEqual(["id|v / 3|a / 1|b", [4]]);
});

test("2,500 columns are read, and 2,501 refused with the ways out", async () => {
  const file = (width) =>
    lines(3, (row) => Array.from({ length: width }, (_, at) => (row === 0 ? `c${at}` : row + at)).join(","));
  expect((await read(file(2500))).tables[0].columns).toHaveLength(2500);
  await expect(read(file(2501))).rejects.toThrow(/2,501 columns.*\n.*pivot/);
});

test("a code among an identifier's plain numbers keeps them all text, but not among measurements", async () => {
  expect((await readColumn(["26E1", "2611"], {}, "Lot")).cells).toEqual(["26E1", "2611"]);
  expect((await readColumn(["26E1", "2611"], {}, "Gain")).cells).toEqual(["260", "2611"]);
});

test("a time of day with points is no date, and does not settle the order of the one beside it", async () => {
  const { tables } = await read("Date;Time;T\n03/04/2026;10.15.00;21,5\n03/04/2026;10.15.10;21,6\n");
  expect(sketch(tables[0])).toBe("Date|Time|T / 03/04/2026|10.15.00|21.5 / 03/04/2026|10.15.10|21.6");
});

test("a zone in a clock's name is applied, and gives no finding", async () => {
  const { tables, findings } = await read("Date,Time (GMT+02:00),v\n2026-04-14,10:00:00,1\n2026-04-14,10:00:01,2\n");
  expect([columnOf(tables[0], "timestamp").cells[0], findings]).toEqual(["2026-04-14T08:00:00.000Z", []]);
});
