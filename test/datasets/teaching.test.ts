import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { startServer } from "../../api/server.ts";
import { optionsFrom } from "../../cli/commands/teach.ts";
import { forgetLesson, listLessons, teach } from "../../service/datasets/teach.ts";
import { previewFile } from "../../service/runs/preview.ts";
import { retryRoutine } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { contents, drop, dropAtOnce, sizes } from "../support/datasets.ts";
import { eventually, station } from "../support/station.ts";

const day = (date) => `when,v\n${date} 08:00,1.5\n`;
const days = async (lab, table = "datasets.day") => (await lab.rows(table, ["when"])).map((time) => time.slice(0, 10));
const DAYS = { "day1.csv": day("03/04/2026"), "day2.csv": day("13/04/2026"), "day3.csv": day("01/05/2026") };
const APRIL = ["2026-04-03", "2026-04-13", "2026-05-01"];

test.each([drop, dropAtOnce])(
  "one file settles the order of dates for those before and after it: %#",
  async (bring) => {
    const lab = await station();
    await bring(lab, { ...DAYS, "other.csv": "at,x,y\n03/04/2026 08:00,1,2\n" });
    expect(await days(lab)).toEqual(APRIL);
    expect(await lab.rows("other", ["at"])).toEqual(["03/04/2026 08:00"]);
    expect(lab.stored("segments")).toHaveLength(4);
  },
);

test("files that contradict each other settle nothing, until one is undone", async () => {
  const lab = await station();
  const runs = await drop(lab, { ...DAYS, "day4.csv": day("05/14/2026") });
  expect(await days(lab)).toEqual(["", "2026-04-13", "", "2026-05-14"]);
  await undoRun(lab.service, runs[3].id);
  expect(await days(lab)).toEqual(APRIL);
});

test("a file does not settle its own doubt", async () => {
  const lab = await station();
  await lab.ingest("a.csv", "a,b\n26/03/14,17.07.26\n26/03/14,18.07.26\n");
  expect(await lab.rows("a", ["a"])).toEqual(["26/03/14", "26/03/14"]);
});

test("a decimal mark is remembered among files with one delimiter", async () => {
  const lab = await station();
  await drop(lab, {
    "lab1.csv": "n;v\n1;1,234\n2;2,345\n",
    "lab2.csv": "n;v\n1;0,5\n",
    "lab3.csv": "n\tv\n1\t1,234\n2\t2,345\n",
  });
  expect(await lab.rows("datasets.lab", ["v"])).toEqual(["1.234", "2.345", "0.5", "", ""]);
});

test("an appending table takes dates in doubt once a file has shown their order", async () => {
  const lab = await station({ table: { append: true } });
  await drop(lab, { "a.csv": day("13/04/2026"), "b.csv": day("01/05/2026") });
  await retryRoutine(lab.service, "bench");
  expect(await days(lab, "bench")).toEqual(APRIL.slice(1));
});

test.each([
  { why: "that contradict each other", files: [day("03/25/2026"), day("26/03/2026"), day("01/04/2026")] },
  { why: "with another delimiter", files: ['t,n\n1,"1,234,567"\n', "t;n\n5;1,500\n6;2,500\n"] },
])("an appending table's files $why settle nothing, also when they are read side by side", async ({ files }) => {
  const lab = await station({ table: { append: true } });
  await dropAtOnce(lab, Object.fromEntries(files.map((text, at) => [`${at}.csv`, text])));
  expect(lab.runs().map(({ status }) => status)).toEqual([...files.slice(1).map(() => "succeeded"), "failed"]);
});

test.each([false, true])(
  "a lesson holds for its dataset and for later files, until it is forgotten (append: %s)",
  async (append) => {
    const lab = await station({ table: { append, name: append ? "day" : undefined } });
    const [run] = await drop(lab, { "day1.csv": day("03/04/2026"), "old/log.csv": day("04/04/2026") });
    expect(JSON.stringify(run.findings)).toContain(`tabledrop teach ${run.id} dateOrder=`);
    const { lesson, runs } = await teach(lab.service, { run: run.id, options: { dateOrder: "MDY" } });
    expect(runs).toHaveLength(2);
    await lab.ingest("x.csv", day("05/04/2026"));
    const reference = `datasets.${Object.keys(sizes(lab))}`;
    expect(await days(lab, reference)).toEqual(["2026-03-04", "2026-04-04", "2026-05-04"]);
    await forgetLesson(lab.service, String(lesson.id));
    expect([listLessons(lab.service), (await days(lab, reference))[0]]).toEqual([[], "03/04/2026"]);
  },
);

test("lessons add up, touch no other kind, and with only no other file", async () => {
  const lab = await station();
  const other = "n,w,x\n1,-1,7\n";
  const runs = await drop(lab, { "1.csv": "lot,v\n1,-1\n", "2.csv": "lot,v\n2,-1\n", "3.csv": other });
  await teach(lab.service, { run: runs[0].id, options: { columns: { lot: "STRING" } } });
  await teach(lab.service, { run: runs[1].id, options: { nulls: [-1] }, only: true });
  await drop(lab, { "4.csv": "lot,v\n4,-1\n" });
  expect(await contents(lab, "datasets.bench_lot")).toEqual(["lot STRING,v INT32", "1,-1", "2,", "4,-1"]);
  expect(lab.runs().filter(({ file }) => file === "3.csv")).toHaveLength(1);
  expect((await previewFile(lab.service, lab.path("2.csv"))).tables[0].data).toEqual([["0", "2", null]]);
});

test("the versions of a taught file are compared as it was taught", async () => {
  const lab = await station();
  const run = await lab.ingest("log.csv", "n,v\n1,-1\n2,-1\n3,5\n");
  await teach(lab.service, { run: run.id, options: { nulls: [-1] } });
  await lab.ingest("log.csv", "n,v\n1,\n2,\n3,5\n4,6\n");
  await lab.holds(4);
});

test("a lesson makes a header of values into a row, for the files that are named alike", async () => {
  const lab = await station();
  const file = "a,b\nc,d\ne,f\n";
  const [run] = await drop(lab, { "rig1.csv": file, "other.csv": "id,name\n1,c\n2,d\n" });
  await teach(lab.service, { run: run.id, options: { headerRow: "none" } });
  await drop(lab, { "rig2.csv": file, "other2.csv": "id,name\n3,c\n4,d\n" });
  expect(lab.tables().map(({ rowCount }) => rowCount)).toEqual([3, 2, 3, 2]);
});

test("a header is found by its text, below a preamble of any length", async () => {
  const lab = await station();
  const file = (notes) => `${"a note\n".repeat(notes)}a,b\nx,y\n1,2\n3,4\n`;
  const [run] = await drop(lab, { "rig1.csv": file(1) });
  await teach(lab.service, { run: run.id, options: { headerRow: 3 } });
  await drop(lab, { "rig2.csv": file(3) });
  expect(await lab.rows("rig2", ["x", "y"])).toEqual(["1,2", "3,4"]);
});

test("a lesson mends a failed file, and the others that failed like it", async () => {
  const lab = await station({ table: { index: "n" } });
  const failing = (n) => `n,v\n${n},1\n${n},2\n9,3\n`;
  const runs = await drop(lab, { "a.csv": failing(1), "b.csv": failing(2), "c.csv": "n,other,kind\n1,1,1\n1,2,2\n" });
  expect(runs.map(({ status }) => status)).toEqual(["failed", "failed", "failed"]);
  const taught = await teach(lab.service, { run: runs[0].id, options: { onBadRow: "reject" } });
  expect(taught.runs.map(({ file, status }) => `${file} ${status}`)).toEqual(["a.csv succeeded", "b.csv succeeded"]);
});

test("a lesson that one file cannot take changes nothing", async () => {
  const lab = await station({ read: { decimal: "." } });
  const [run] = await drop(lab, { "u1.csv": "n,v\n1,2\n", "u2.csv": "n,v\n1,2.5\n" });
  const teaching = (options) => teach(lab.service, { run: run.id, options });
  await expect(teaching({ columns: { v: "INT32" } })).rejects.toThrow(/u2\.csv.*Nothing was changed/s);
  await expect(teaching({ decimal: "," })).rejects.toThrow("wins over teaching");
  await expect(teaching({ dateorder: "DMY" })).rejects.toThrow("dateOrder");
  await expect(teaching({ dateOrder: "XYZ" })).rejects.toThrow("DMY");
  expect([listLessons(lab.service), lab.runs().length]).toEqual([[], 2]);
});

test("a lesson reaches a file that only an earlier lesson had mended", async () => {
  const lab = await station({ table: { append: true } });
  const runs = await drop(lab, { "u1.csv": "n,v\n1,2\n", "u2.csv": "n,v\n1,2.5\n2,3.5,4,5,6\n3,4.5\n4,5.5\n5,6.5\n" });
  expect(runs[1].status).toBe("failed");
  await teach(lab.service, { run: runs[1].id, options: { onBadRow: "reject" } });
  await teach(lab.service, { run: runs[0].id, options: { columns: { v: "INT32" } } });
  expect(await contents(lab, "bench")).toEqual(["n FLOAT64,v INT32", "1,2"]);
});

test("the routes preview, save and take back, in a running serve", async () => {
  const lab = await (await station()).serve();
  lab.service.config.http.port = 0;
  const { url } = await startServer(lab.service);
  lab.write("day1.csv", day("03/04/2026"));
  await lab.holds(1);
  const headers = { "content-type": "application/json" };
  const body = JSON.stringify({ run: lab.runs()[0].id, options: { dateOrder: "DMY" } });
  const send = async (path, init) => (await fetch(`${url}/api/v1/lessons${path}`, init)).json();
  expect((await send("/preview", { method: "POST", headers, body })).tables[0].data[0][0]).toContain("2026-04-03");
  expect(await send("")).toEqual({ lessons: [] });
  const { lesson } = await send("", { method: "POST", headers, body });
  lab.write("day2.csv", day("01/05/2026"));
  await eventually(async () => expect(await days(lab)).toEqual(["2026-04-03", "2026-05-01"]));
  expect((await send(`/${lesson.id}`, { method: "DELETE" })).runs).toHaveLength(2);
});

test("settings on the command line become options", () => {
  const settings = [
    "headerRow=4",
    "read.decimal=,",
    "delimiter=tab",
    "nulls=-999,ERR",
    "columns.a.b=STRING",
    "columns.c=BOOL",
  ];
  expect(optionsFrom(settings)).toEqual({
    headerRow: 4,
    decimal: ",",
    delimiter: "\t",
    nulls: ["-999", "ERR"],
    columns: { "a.b": "STRING", c: "BOOL" },
  });
});

test.each([[[0, 1]], [[1, 0]]])(
  "a short text takes the encoding that a longer one shows, in the order %j",
  async (order) => {
    const notes = ["Юг", "Проверка прошла успешно после замены датчика температуры и калибровки"];
    const lab = await station();
    for (const at of order)
      await lab.ingest(`unit${at}.csv`, iconv.encode(`n,v,note\n1,0.5,${notes[at]}\n`, "windows-1251"));
    expect(await lab.rows("datasets.unit", ["note"])).toEqual(notes);
    const alone = await station();
    await alone.ingest("unit0.csv", iconv.encode(`n,v,note\n1,0.5,${notes[0]}\n`, "windows-1251"));
    expect(await alone.rows("unit0", ["note"])).not.toEqual([notes[0]]);
  },
);

test("an error that names a read option gives the command that sets it", async () => {
  const lab = await station({ read: { columns: { day: "TIMESTAMP" } } });
  const { id, error } = await lab.ingest("a.csv", "day,v\n03/04/2026,0.5\n");
  expect(error).toContain(`tabledrop teach ${id} dateOrder=`);
});

test("the same results as text and as JSON are two datasets", async () => {
  const lab = await station();
  await drop(lab, {
    "unit1.csv": "t,v\n0.5,1.5\n",
    "unit2.txt": "t,v\n0.5,1.5\n",
    "unit1.json": '[{"t":0.5,"v":1.5}]',
  });
  expect(sizes(lab)).toEqual({ unit_text: 2, unit_json: 1 });
});
