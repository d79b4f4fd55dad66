import ExcelJS from "exceljs";
import { expect, test } from "vitest";
import { deleteView, listViews, saveView } from "../../service/sql/views.ts";
import { drop, selected } from "../support/datasets.ts";
import { station } from "../support/station.ts";

const unit = (station, ...values) =>
  `Station: ${station}\nGain: 2.5\n\nt,v\n${values.map((v, t) => `${t},${v}\n`).join("")}`;
const UNITS = { "unit1.csv": unit("it's A", 1, 2), "unit2.csv": unit("B", 3, 4) };

test("PIVOT finds its columns, also inside a WITH clause, and reads no files", async () => {
  const lab = await station();
  await drop(lab, UNITS);
  const sql = `WITH a AS (FROM datasets.unit), -- pivot on
    b AS (PIVOT (SELECT t, Station, v FROM a) ON Station USING max(v) GROUP BY t) FROM b ORDER BY t`;
  expect(await selected(lab, sql)).toEqual(["0,3,1", "1,4,2"]);
  expect(await selected(lab, "PIVOT datasets.unit ON t + 9, Gain USING sum(v) GROUP BY Station ORDER BY 1;")).toEqual([
    "B,3,4",
    "it's A,1,2",
  ]);
  await expect(selected(lab, `PIVOT read_csv('${lab.path("unit1.csv")}') ON t`)).rejects.toThrow("not allowed");
});

test("a view is read anew each time, may read another, and cannot read itself", async () => {
  const lab = await station();
  await drop(lab, UNITS);
  const save = (name, sql) => saveView(lab.service, { name, sql });
  await save("unit1", "SELECT v FROM datasets.unit UNION ALL SELECT v FROM unit1; -- twice");
  await save("total", "SELECT sum(v), (SELECT count(*) FROM files.unit) FROM views.UNIT1");
  await drop(lab, { "unit3.csv": unit("B", 100) });
  expect(await selected(lab, "FROM views.total")).toEqual(["113,3"]);
  await expect(save("unit1", "FROM views.total")).rejects.toThrow("reads from itself");
  deleteView(lab.service, "Total");
  expect(listViews(lab.service)).toEqual([{ name: "unit1", sql: expect.stringContaining("twice") }]);
  const names = "unit,datasets unit,files unit1,views bench,routines test_results, unit1, unit2, unit3,";
  expect((await selected(lab, "show tables;")).join(" ")).toBe(names);
});

test("a sql step sees the file's properties and path fields, typed", async () => {
  const steps = [{ sql: "SELECT v * getvariable('gain') + getvariable('slot') AS v FROM input" }];
  const lab = await station({ steps, pathFields: "{slot}/*.csv" });
  await drop(lab, { "10/unit.csv": unit("A", 1, 2) });
  expect(await lab.rows("unit", ["v"])).toEqual(["12.5", "15"]);
});

test("a result is dated by its file", async () => {
  const file = (start) => `${start}\nRig: 4\n\nt,v\n0.5,1.5\n`;
  const startsOf = (lab) =>
    lab.service.store.catalog
      .all("SELECT started_at FROM results")
      .map((row) => new Date(row.started_at).toISOString());
  const lab = await station({ result: {}, read: { timeZone: "Europe/Berlin" } });
  await drop(lab, { "a.csv": file("Start Time: 16.03.2026 09:00:00") });
  await lab.reopen({ result: { startedAt: "{Day} {Clock}" } });
  const runs = await drop(lab, {
    "b.csv": file("Day: 2026-03-17\nClock: 10:30"),
    "c.csv": file("Day: 03/04/2026\nClock: 10:30"),
  });
  expect(startsOf(lab)).toEqual(["2026-03-16T08:00:00.000Z", "2026-03-17T10:30:00.000Z"]);
  expect(runs[1].error).toContain("result.startedAt");
});

test.each([
  [["2026-*"], "2026-01 2026-02"],
  [["!summary"], "2026-01 2026-02 2025"],
  [["20*", "!*-01"], "2026-02 2025"],
  [[2, -1], "2026-01 2025"],
  [[2025], "2025"],
])("read.parts %j chooses sheets, which go into one table", async (parts, want) => {
  const book = new ExcelJS.Workbook();
  for (const name of ["Summary", "2026-01", "2026-02", "2025"])
    book.addWorksheet(name).addRows([
      ["n", "v"],
      [1, 0.5],
    ]);
  const lab = await station({ read: { parts }, table: { append: true, partColumn: "month" } });
  await lab.ingest("year.xlsx", Buffer.from(await book.xlsx.writeBuffer()));
  expect((await lab.rows("bench", ["month"])).join(" ")).toBe(want);
});
