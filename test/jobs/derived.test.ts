import { expect, test } from "vitest";
import { columnOf, lines, read } from "../support/read.ts";

async function derivedOf(text, options = {}) {
  const [table] = (await read(text.replaceAll(" / ", "\n"), { read: options })).tables;
  const derived = table.columns.filter(({ properties }) => properties.derivedFrom);
  const shown = (cell) => cell?.replace(/(?::00)?\.000Z$/, "") ?? "∅";
  return derived.map(({ name }) => `${name}: ${columnOf(table, name).cells.map(shown).join(" ")}`).join("; ");
}

test.each([
  [
    "a date and a time",
    "Date;Time;v / 14.3.2026;23:59:10,25;1 / 15.3.2026;0:01;2",
    "timestamp: 2026-03-14T23:59:10.250Z 2026-03-15T00:01",
  ],
  ["a time before its date", "t,v,d / 3:06 PM,1,2026-03-14 / ,2,2026-03-14", "timestamp: 2026-03-14T15:06 ∅"],
  [
    "PM in a column of its own",
    "d,t,h,v / 2026-03-14,12:10:00,AM,1 / 2026-03-14,3:06:00,PM,2",
    "timestamp: 2026-03-14T00:10 2026-03-14T15:06",
  ],
  [
    "two pairs, with weekdays between",
    "d1,w1,t1,d2,w2,t2,v / 2026-03-14,Sat,22:00,2026-03-15,Sun,06:00,1",
    "timestamp: 2026-03-14T22:00; timestamp_2: 2026-03-15T06:00",
  ],
  ["a duration beside a date", "Date,Duration,v / 2026-03-14,0:30:00,1", "Duration (s): 1800"],
  ["padded parts", "YY,MM,DD,hh,mm,v / 2026,02,28,23,05,1 / 2026,02,30,00,00,2", "timestamp: 2026-02-28T23:05 ∅"],
  ["a date in digits", "Date,Time,v / 20260314,10:00,1", "timestamp: 2026-03-14T10:00"],
  ["a spreadsheet's count of days", "Date,Time,v / 46095,10:00,1", "timestamp: 2026-03-14T10:00"],
  [
    "a count of days that hides a time",
    "Date,Time,v / 46095,10:00,1 / 46096.123456789,11:00,2 / 46097,12:00,3",
    "timestamp: 2026-03-14T10:00 2026-03-15T11:00 2026-03-16T12:00",
  ],
  ["a day of the year", "Year,DOY,Hour_Minute,v / 2024,366,930,1", "timestamp: 2024-12-31T09:30"],
  ["seconds with a fraction", "yr,mo,day,hr,min,sec / 26,3,14,1,2,7.1", "timestamp: 2026-03-14T01:02:07.100Z"],
  ["a minimum is no minute", "year,month,day,max,min / 2026,3,14,20,11", "timestamp: 2026-03-14T00:00"],
  ["a month in words makes no day of the year", "year,month,day,v / 2026,Mar,14,1", ""],
  ["seconds since 1970", "unix_time,v / 1773480000.123,1 / 0,2", "unix_time (UTC): 2026-03-14T09:20:00.123Z ∅"],
  ["microseconds", "createdAt,v / 1773480000123999,1", "createdAt (UTC): 2026-03-14T09:20:00.123Z"],
  ["nanoseconds just short of a millisecond", "ts,v / 1773480000123999999,1", "ts (UTC): 2026-03-14T09:20:00.123Z"],
  ["no time's name", "serial,v / 1773480000,1", ""],
  ["microseconds since a start", "time_us,v / 1773480000,1", ""],
  ["a date and an hour in digits", "time,v / 2026031409,1", ""],
  ["durations", "t,v / 27:00:00.5,1 / 1.00:00:01,2 / -0:00:02,3 / 05:07.25,4", "t (s): 97200.5 86401 -2 307.25"],
  ["hours and minutes, or minutes and seconds", "t,v / 5:07,1 / 5:08,2", ""],
  [
    "a scope's counter",
    "X,CH1,Start,Increment, / Sequence,Volt,-3.0e-07,1.0e-07 / 2,0.5, / 3,0.6, / 4,0.7,",
    "time: -1e-7 0 1e-7",
  ],
  [
    "a scope's rows",
    "XStart: -0.2 ms / Sample Interval: 100 us /  / CH1,CH2 / 5.5,1 / 6.5,2 / 4.5,3",
    "time: -0.0002 -0.0001 0",
  ],
  ["one channel", "t0,-1 / delta t,0.5 /  / Y / 1.5 / 2.5 / 0.5", "time: -1 -0.5 0"],
  ["a file with its own axis", "XStart: 0 / XIncrement: 0.1 /  / Time,CH1 / 0,1 / 0.1,2", ""],
  ["an export read again", "timestamp,Date,Time / 2026-03-14T01:00Z,2026-03-14,01:00", ""],
])("%s", async (_, text, want) => {
  expect(await derivedOf(text)).toBe(want);
});

test("a derived time is the INDEX if it rises, and the file's columns stay", async () => {
  const [{ columns }] = (await read("Date,Time,v\n2026-03-14,23:00:00,1\n2026-03-15,01:00:00,2\n")).tables;
  expect(columns.map(({ name, columnType }) => `${name} ${columnType}`)).toEqual([
    "timestamp INDEX",
    ...["Date NORMAL", "Time NORMAL", "v NORMAL"],
  ]);
});

test("a derived time follows the zone through the hour that repeats", async () => {
  const rows = "01:30 02:00 02:30 02:00 02:30 03:00".split(" ").map((clock) => `25.10.2026,${clock},1`);
  const utc = "24T23:30 25T00:00 25T00:30 25T01:00 25T01:30 25T02:00".split(" ").map((time) => `2026-10-${time}`);
  expect(await derivedOf(["Date,Time,v", ...rows].join("\n"), { timeZone: "Europe/Berlin" })).toBe(
    `timestamp: ${utc.join(" ")}`,
  );
});

test("an axis counts rows through several batches", async () => {
  const text = `XStart: 1\nXIncrement: 0.001\n\nCH1,CH2\n${lines(70_000, (at) => `${at % 7}.5,1`)}`;
  expect(columnOf((await read(text)).tables[0], "x").cells.at(-1)).toBe("70.999");
});

async function lastTime(cells, options = {}) {
  const { tables, findings } = await read(`t,v\n${cells.map((cell) => `${cell},1\n`).join("")}`, { read: options });
  return [columnOf(tables[0], "t").cells.at(-1), findings.map(({ message }) => message).join()];
}

test.each([
  ["the day first", ["03/04/2026 23:00", "03/04/2026 23:30", "04/04/2026 00:00"], "2026-04-04T00:00"],
  ["the month first", ["03/04/2026 23:00", "03/04/2026 23:30", "03/05/2026 00:00"], "2026-03-05T00:00"],
  ["the year first", ["26/03/04 23:00", "26/03/04 23:30", "26/03/05 00:00"], "2026-03-05T00:00"],
  ["newest first", ["03/05/2026 00:30", "03/05/2026 00:00", "03/04/2026 23:30"], "2026-03-04T23:30"],
  ["months over a year's end", ["01/11/2025", "01/12/2025", "01/01/2026", "01/02/2026"], "2026-02-01T00:00"],
])("a steady clock shows %s", async (_, cells, want) => {
  expect(await lastTime(cells)).toEqual([`${want}:00.000Z`, expect.stringContaining("steadily")]);
});

test.each([
  ["days or months", ["01/04/2026", "02/04/2026", "03/04/2026", "04/04/2026", "05/04/2026"]],
  ["a night or a month between shifts", ["03/04/2026 09:00", "03/04/2026 09:01", "05/04/2026 09:00"]],
])("%s stay in doubt", async (_, cells) => {
  expect(await lastTime(cells)).toEqual([cells.at(-1), expect.stringContaining("read.dateOrder")]);
});

test("the clock beside a date settles its order", async () => {
  expect(await derivedOf("Date,Time,v / 03/04/2026,23:00,1 / 03/04/2026,23:30,1 / 03/05/2026,00:00,1")).toMatch(
    /2026-03-05T00:00$/,
  );
});

test("a date that contradicts read.dateOrder is reported as that", async () => {
  const contradicts = expect.stringContaining('"03/13/2026" contradicts read.dateOrder');
  expect(await lastTime(["03/12/2026", "03/13/2026"], { dateOrder: "DMY" })).toEqual(["03/13/2026", contradicts]);
  const rare = [...Array(40).fill("12/03/2026"), "03/13/2026", "14/03/2026"];
  expect(await lastTime(rare, { dateOrder: "DMY" })).toEqual(["2026-03-14T00:00:00.000Z", contradicts]);
  await expect(lastTime(rare, { dateOrder: "DMY", columns: { t: "TIMESTAMP" } })).rejects.toThrow(
    "contradicts read.dateOrder",
  );
});

test("read.timeZone says which CST is meant", async () => {
  expect(await lastTime(["2026-01-13 10:00 CST"], { timeZone: "Asia/Shanghai" })).toEqual([
    "2026-01-13T02:00:00.000Z",
    "",
  ]);
});

test.each([
  ["in its name", "Date (MM/DD/YYYY),v\n03/04/2026,1\n03/04/2026,2\n", "2026-03-04"],
  ["in its units", "Day,v\ndd/mm/yyyy,V\n03/04/2026,1\n03/04/2026,2\n", "2026-04-03"],
  ["in German", "Datum TT-MM-JJ,v\n03-04-26,1\n03-04-26,2\n", "2026-04-03"],
  ["with a short year first", "Date [YY/MM/DD],v\n26/04/03,1\n26/04/03,2\n", "2026-04-03"],
  ["above the table", "Date format: M/d/yyyy\n\nDate,v\n3/4/2026,1\n3/4/2026,2\n", "2026-03-04"],
  ["wrongly, as a later date shows", "Date (MM/DD/YYYY),v\n03/04/2026,1\n23/04/2026,2\n", "2026-04-03"],
  ["for dates that were respelled since", "Date (yyyy-mm-dd),v\n03/04/26,1\n03/04/26,2\n", "03/04/26"],
])("a file states its order of dates %s", async (_, text, want) => {
  const [{ columns, data }] = (await read(text)).tables;
  expect(data[0][columns.findIndex(({ name }) => name.startsWith("Da"))].slice(0, 10)).toBe(want);
});

test("a tab before a quoted date does not hide a steady clock", async () => {
  const times = ["07/03/2023 22:21:51", "07/03/2023 23:27:01", "07/04/2023 00:32:12", "07/04/2023 01:37:24"];
  const { tables } = await read(`t,v\n${times.map((time, at) => `"\t${time}",${at}\n`).join("")}`);
  expect(columnOf(tables[0], "t").cells[2]).toBe("2023-07-04T00:32:12.000Z");
});

test("a slash may part the date from the time", async () => {
  expect((await lastTime(["28/02/2021/12:01:10", "28/02/2021/12:11:10"]))[0]).toBe("2021-02-28T12:11:10.000Z");
});

test("a version keeps its last zero, and a conversion is a number", async () => {
  const [table] = (await read("t,SW Version,Firmware,Conversion\n1,3.9,2,0.9\n2,3.10,3,0.10\n")).tables;
  expect(["SW Version", "Firmware", "Conversion"].map((name) => columnOf(table, name))).toMatchObject([
    { dataType: "STRING", cells: ["3.9", "3.10"] },
    { dataType: "INT32" },
    { dataType: "FLOAT64", cells: ["0.9", "0.1"] },
  ]);
});
