import { expect, test } from "vitest";
import { teach } from "../../service/datasets/teach.ts";
import { contents, drop } from "../support/datasets.ts";
import { columnOf, fullSketch, read } from "../support/read.ts";
import { station } from "../support/station.ts";
import { zipOf } from "../support/zip.ts";

test.each([
  {
    why: "a new name keeps the old one's unit",
    text: "n,I (mA)\n1,2.5\n",
    edits: { "I (mA)": { name: "load" } },
    want: "n|load{mA} / 1|2.5",
  },
  {
    why: "and its zone",
    text: "at (UTC+01:00),v\n2026-03-16 10:00,1\n",
    edits: { "at (UTC+01:00)": { name: "at" } },
    want: "at|v / 2026-03-16T09:00:00.000Z|1",
  },
  { why: "names may be swapped", text: "a,b\n1,5\n", edits: { a: { name: "b" }, b: { name: "a" } }, want: "b|a / 1|5" },
  {
    why: "no header",
    text: "1,2.5\n2,3.5\n3,4.5\n",
    edits: { column_2: { name: "v", type: "STRING" } },
    want: "column_1|v / 1|2.5 / 2|3.5 / 3|4.5",
  },
  {
    why: "text is read as written",
    text: "n,lot\n1,1.10\n",
    edits: { lot: { type: "STRING" } },
    want: "n|lot / 1|1.10",
  },
  {
    why: "odd cells follow",
    text: "n,v\n1,1.5\n2,2.5\n3,OPEN\n4,3.5\n",
    edits: { v: { name: "u" } },
    want: "n|u|u (text) / 1|1.5|∅ / 2|2.5|∅ / 3|∅|OPEN / 4|3.5|∅",
  },
  {
    why: "cells with a unit are converted",
    text: "n,t\n1,500 ms\n2,250 ms\n",
    edits: { t: { unit: "s" } },
    want: "n|t{s} / 1|0.5 / 2|0.25",
  },
  {
    why: "a unit is taken off",
    text: "n,v\n-,V\n1,2.5\n2,3.5\n",
    edits: { v: { unit: "" } },
    want: "n|v / 1|2.5 / 2|3.5",
  },
  {
    why: "a column that is not there",
    text: "n,constructor\n1,2\n",
    edits: { w: { type: "BOOL" } },
    want: "n|constructor / 1|2",
  },
  { why: "records", text: '[{"n":1,"v":2}]', edits: { v: { name: "u", unit: "V" } }, want: "n|u{V} / 1|2" },
])("columnEdits: $why", async ({ text, edits, want }) => {
  expect(fullSketch((await read(text, { read: { columnEdits: edits } })).tables[0])).toBe(want);
});

test("a name that another column has is refused, and so is a unit that the cells contradict", async () => {
  await expect(read("a,b\n1,2\n", { read: { columnEdits: { a: { name: "b" } } } })).rejects.toThrow(
    'cannot be named "b"',
  );
  const edited = read("n,t\n1,500 ms\n2,250 ms\n", { read: { columnEdits: { t: { unit: "V" } } } });
  await expect(edited).rejects.toThrow('in "ms"');
});

test("steps, the INDEX and an appending table go by the new name", async () => {
  const columnEdits = { id: { name: "key" }, code: { name: "lot" } };
  const [table] = (await read("v,id,code\n5,2,1\n4,1,2\n", { read: { columnEdits }, table: { index: "key" } })).tables;
  expect(columnOf(table, "key").columnType).toBe("INDEX");
  const lab = await station({ read: { columnEdits }, table: { append: true } });
  await drop(lab, { "1.csv": "id,code\n1,A7\n", "2.csv": "id,code\n2,1.10\n" });
  expect(await lab.rows(lab.tables()[0].id, ["lot"])).toEqual(["A7", "1.10"]);
});

test("byPart holds for one file of an archive", async () => {
  const zip = zipOf({ "a.csv": "125,250\n1,2\n3,4\n", "b.csv": "n,v\n1,2\n" });
  const { tables } = await read(zip, { read: { byPart: { a: { headerRow: 1 } } } }, { name: "all.zip" });
  expect(tables.map(fullSketch)).toEqual(["125|250 / 1|2 / 3|4", "n|v / 1|2"]);
});

test("taught roles move with the names, and taught edits add up and hold for later files", async () => {
  const lab = await station();
  const table = "n,v\n0,9\n1,2\n2,3\n";
  const [run] = await drop(lab, { "rig1.csv": `Rig: 1\n${table}` });
  await teach(lab.service, {
    run: run.id,
    options: { headerRow: 2, roles: { 3: "setting" }, columnEdits: { v: { name: "u" } } },
  });
  await teach(lab.service, { run: run.id, options: { columnEdits: { n: { type: "INT64" } } } });
  await drop(lab, { "rig2.csv": `Rig: 2\n\n\n${table}` });
  expect(await contents(lab, "rig2")).toEqual(["n INT64,u INT32", "1,2", "2,3"]);
});

test("a taught name reaches an appending table, for its earlier files and later ones", async () => {
  const lab = await station({ table: { append: true } });
  const [run] = await drop(lab, { "log1.csv": "1,2.5\n2,3.5\n3,4.5\n", "log2.csv": "4,5.5\n5,6.5\n6,7.5\n" });
  await teach(lab.service, { run: run.id, options: { columnEdits: { column_2: { name: "volts", unit: "V" } } } });
  await drop(lab, { "log3.csv": "7,8.5\n8,9.5\n9,0.5\n" });
  expect((await lab.rows(lab.tables()[0].id, ["volts"])).join()).toBe("2.5,3.5,4.5,5.5,6.5,7.5,8.5,9.5,0.5");
});
