import ExcelJS from "exceljs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ingest } from "../../service/runs/ingest.ts";
import { retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { openService } from "../../service/service.ts";
import { segmentsOf } from "../../storage/catalog/segments.ts";
import { mergeTable } from "../../storage/rows/merge.ts";
import { failRun } from "../../worker/runs/failure.ts";
import { csv, eventually, station } from "../support/station.ts";
import { tries } from "../support/tries.ts";

const appending = (table = {}, routine = {}) => station({ table: { append: true, ...table }, ...routine });
const segmentCount = (lab) => segmentsOf(lab.service.store.catalog, lab.tables()[0].id).length;

test("files append in their order, by column name, with their source and a rising INDEX", async () => {
  const lab = await appending();
  lab.write("f9.csv", "n,v\n1,0\n");
  lab.write("f10.csv", "v,n\n0.5,2\n");
  lab.write("f11.csv", "n\n3\n");
  await ingest(lab.service, [lab.path("")]);
  expect(await lab.rows("bench")).toEqual(["0,1,0,f9.csv", "1,2,0.5,f10.csv", "2,3,,f11.csv"]);
});

test("path fields name tables and become columns, and the preamble can name them too", async () => {
  const lab = await appending({ name: "{station}-{Kind}" }, { pathFields: "{station}/{serial}.csv" });
  const file = (kind) => `Kind: ${kind}\nOperator: Ann\n\n${csv(1, 2)}`;
  for (const [name, kind] of [
    ["s1/a", "x"],
    ["s2/b", "x"],
    ["s1/c", "x"],
    ["s1/d", "y"],
  ])
    await lab.ingest(`${name}.csv`, file(kind));
  expect(lab.tables().map(({ name, rowCount }) => `${name}:${rowCount}`)).toEqual(["s1-x:4", "s2-x:2", "s1-y:2"]);
  expect(await lab.rows("s1-x", ["serial"])).toEqual(["a", "a", "c", "c"]);
  expect(lab.tables()[0].properties).toEqual({ station: "s1", Kind: "x" });
  expect((await lab.ingest("loose.csv", file("x"))).error).toContain("pathFields");
});

test("a file that does not fit fails, or starts a successor, and a grown file stays in its table", async () => {
  const lab = await appending();
  await lab.ingest("a.csv", csv(1, 2));
  await lab.ingest("b.csv", csv(3, 3));
  expect((await lab.ingest("c.csv", "n,v,w\n4,x,1\n")).error).toMatch(/"w".*new-table/s);
  await lab.reopen({ table: { append: true, onNewColumns: "new-table" } });
  await lab.ingest("c.csv");
  await lab.ingest("d.csv", csv(5, 5));
  await lab.ingest("a.csv", csv(1, 4));
  await lab.holds(5, 2);
});

test("an INDEX value that another file has is refused, and named", async () => {
  const lab = await appending({ index: "n" });
  await lab.ingest("a.csv", "n,v\n1,a\n5,a\n");
  expect((await lab.ingest("b.csv", "n,v\n2,b\n7,b\n")).status).toBe("succeeded");
  const run = await lab.ingest("c.csv", "n,v\n3,c\n5,c\n");
  expect(run.fault).toMatchObject({
    file: "c.csv",
    column: "n",
    value: "5",
    problem: expect.stringContaining("a.csv"),
  });
  expect(await lab.rows("bench", ["n"])).toEqual(["1", "2", "5", "7"]);
  expect(lab.stored("segments")).toHaveLength(2);
});

test("of many writers with the same INDEX value, one wins", async () => {
  const lab = await appending({ index: "n" });
  const services = await Promise.all([0, 1, 2].map(() => openService({ config: lab.config })));
  const names = (at) => [0, 1, 2].map((file) => `${at}-${file}.csv`);
  for (const at of services.keys()) for (const [n, name] of names(at).entries()) lab.write(name, `n,v\n${n},${name}\n`);
  const results = await Promise.all(services.map((service, at) => ingest(service, names(at).map(lab.path))));
  await Promise.all(services.map((service) => service.close()));
  expect(results.flatMap(({ runs }) => runs).filter(({ status }) => status === "succeeded")).toHaveLength(3);
  expect(await lab.rows("bench", ["n"])).toEqual(["0", "1", "2"]);
});

test("skip drops equal rows, refuses different ones, and an undo brings skipped rows back", async () => {
  const lab = await appending({ index: "n", onDuplicate: "skip" });
  const first = await lab.ingest("a.csv", csv(1, 4));
  expect(await lab.ingest("b.csv", csv(3, 6))).toMatchObject({
    rowCount: 2,
    findings: [{ message: expect.stringContaining("Skipped 2") }],
  });
  expect((await lab.ingest("c.csv", csv(6, 7, "x"))).error).toContain('"v" is "a6", not "x6"');
  await undoRun(lab.service, first.id);
  expect(await lab.rows("bench")).toEqual([3, 4, 5, 6].map((n) => `${n},a${n},b.csv`));
});

test("replacing a file brings back the rows that another had skipped for it", async () => {
  const lab = await appending({ index: "n", onDuplicate: "skip" }, { onChange: "replace" });
  await lab.ingest("a.csv", csv(1, 3));
  await lab.ingest("b.csv", csv(3, 4));
  await lab.ingest("a.csv", csv(8, 8));
  expect(await lab.rows("bench")).toEqual(["3,a3,b.csv", "4,a4,b.csv", "8,a8,a.csv"]);
});

test("a workbook that is saved with more rows replaces only its own", async () => {
  const lab = await appending({ name: "all{part}", index: "n" }, { read: { parts: ["x"] } });
  const workbook = async (sheets) => {
    const book = new ExcelJS.Workbook();
    for (const [name, values] of Object.entries(sheets))
      book.addWorksheet(name).addRows([["n", "v"], ...values.map((n) => [n, 0.5])]);
    return Buffer.from(await book.xlsx.writeBuffer());
  };
  await lab.ingest("a.xlsx", await workbook({ x: [1, 2] }));
  await lab.ingest("b.xlsx", await workbook({ x: [5] }));
  expect(await lab.ingest("a.xlsx", await workbook({ x: [1, 2, 7] }))).toMatchObject({
    status: "succeeded",
    findings: [],
  });
  expect(await lab.rows("allx", ["n"])).toEqual(["1", "2", "5", "7"]);
});

test("with a generated INDEX, skip compares whole rows, and counts them", async () => {
  const lab = await appending({ onDuplicate: "skip" });
  await lab.ingest("a.csv", "n,v\n1,x\n2,\n");
  await lab.ingest("b.csv", "n,v\n2,\n1,x\n1,x\n1,y\n");
  expect(await lab.rows("bench", ["n", "v", "source_file"])).toEqual([
    "1,x,a.csv",
    "2,,a.csv",
    "1,x,b.csv",
    "1,y,b.csv",
  ]);
});

test("undo tells two files of one name apart, also after a merge, and INDEX values stay", async () => {
  const lab = await appending();
  const runs = [];
  for (const v of "abcd") runs.push(await lab.ingest("unit.csv", csv(1, 1, v)));
  expect(segmentCount(lab)).toBe(1);
  await undoRun(lab.service, runs[1].id);
  await undoRun(lab.service, runs[3].id);
  await expect(undoRun(lab.service, runs[1].id)).rejects.toThrow("undone already");
  await retryRun(lab.service, runs[1].id);
  expect((await lab.rows("bench")).map((row) => row.slice(0, 6))).toEqual(["0,1,a1", "2,1,c1", "4,1,b1"]);
});

test("serve merges small segments in the background, and frees their files", async () => {
  const lab = await (await appending()).serve();
  for (let n = 0; n < 100; n++) lab.write(`${n}.csv`, csv(n, n));
  await lab.holds(100);
  await eventually(() => expect(lab.stored("segments").length).toBeLessThan(10));
  expect(new Set(await lab.rows("bench", ["n"])).size).toBe(100);
});

test("a table of 2,500 columns is checked, merged and undone", { tags: ["slow"] }, async () => {
  const lab = await appending({ index: "n", onDuplicate: "skip" });
  const names = Array.from({ length: 2_498 }, (_, at) => `c${at}`);
  const file = (...rows) =>
    `n,${names.join()}\n${rows.map((n) => `${n},${names.map((_, at) => at + n).join()}\n`).join("")}`;
  for (const n of [1, 2, 3]) lab.write(`${n}.csv`, file(n * 2, n * 2 + 1));
  lab.write("4.csv", file(7, 8));
  await ingest(lab.service, [lab.path("")]);
  expect(segmentCount(lab)).toBe(1);
  await undoRun(lab.service, "1");
  expect(await lab.rows("bench", ["n", "c2497"])).toEqual([4, 5, 6, 7, 8].map((n) => `${n},${n + 2497}`));
});

test("any order of growth, undo, retry and merging leaves each file's rows exactly once", async () => {
  const step = fc.record({ act: fc.constantFrom("grow", "grow", "undo", "retry", "merge"), file: fc.nat(4) });
  const property = fc.asyncProperty(
    fc.boolean(),
    fc.array(step, { minLength: 10, maxLength: 16 }),
    async (hasIndex, steps) => {
      const lab = await appending(hasIndex ? { index: "n" } : {});
      const files = new Map();
      const valuesOf = (file, count) => Array.from({ length: count }, (_, row) => row * 5 + file);
      for (const { act, file } of [{ act: "grow", file: 0 }, ...steps]) {
        const known = files.get(file) ?? { count: 0 };
        if (act === "grow") {
          const run = await lab.ingest(`${file}.csv`, `n\n${valuesOf(file, known.count + 1).join("\n")}\n`);
          files.set(file, { count: known.count + 1, id: run.id });
        } else if (act === "merge") await mergeTable(lab.service.store, lab.tables()[0].id);
        else if (known.id && act === "retry")
          files.set(file, { count: known.count, id: (await retryRun(lab.service, known.id))[0].id });
        else if (known.id && !known.isOut) files.set(file, { ...known, isOut: await undoRun(lab.service, known.id) });
      }
      const want = [...files].flatMap(([file, { count, isOut }]) =>
        valuesOf(file, isOut ? 0 : count).map((n) => `${n},${file}.csv`),
      );
      expect((await lab.rows("bench", ["n", "source_file"])).sort()).toEqual(want.sort());
      expect(lab.tables()[0].rowCount).toBe(want.length);
    },
  );
  await fc.assert(property, { numRuns: tries(8) });
});

test("an inferred INDEX may outgrow INT32", async () => {
  const lab = await station({ table: { append: true, index: "n" } });
  await lab.ingest("a.csv", csv(1, 1));
  await lab.ingest("b.csv", csv(2 ** 31, 2 ** 31));
  expect(await lab.rows("bench", ["n"])).toEqual(["1", "2147483648"]);
});

test("a file is not failed for the columns that its table lost before the failure's commit", async () => {
  const lab = await station({ table: { name: "log", append: true } });
  await lab.ingest("a.csv", csv(1, 3));
  const { id, status, fault } = await lab.ingest("b.csv", "n,other\n4,x\n");
  expect(status).toBe("failed");
  const { store } = lab.service;
  const statusIfBegun = async (time) => {
    const sql = "UPDATE runs SET finished_at = NULL, status = 'running', started_at = ? WHERE id = ? RETURNING *";
    await store.commit(() => failRun(store.catalog, store.catalog.get(sql, time, id), fault, null));
    return lab.runs().find((run) => run.id === id).status;
  };
  expect([await statusIfBegun(0), await statusIfBegun(Date.now() + 1)]).toEqual(["queued", "failed"]);
});

test("a unit whose only reading of a field is a word joins the table that stream-to-table fills", async () => {
  const lab = await station({ table: { name: "log", append: true }, steps: [{ "stream-to-table": {} }] });
  await lab.ingest("a.csv", "ID,FIELD,VALUE\nS1,v,1.5\nS1,r,10\n");
  await lab.ingest("b.csv", "ID,FIELD,VALUE\nS2,v,OPEN\nS2,r,11\n");
  expect(await lab.rows("log", ["ID", "v", "v (text)", "r"])).toEqual(["S1,1.5,,10", "S2,,OPEN,11"]);
});
