// Undo, delete, retry and re-reading a routine: what comes back, and what is said before anything is lost.
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { receiveFile } from "../../service/files/incoming.ts";
import { storeUpload } from "../../service/files/upload.ts";
import { queryResults } from "../../service/results/results.ts";
import { lossOfDelete, lossOfUndo } from "../../service/runs/losses.ts";
import { retryRoutine, retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { verifyStore } from "../../service/store/verify.ts";
import { deleteTable } from "../../service/tables/delete.ts";
import { modifyTable } from "../../storage/catalog/edits.ts";
import { Upkeep } from "../../worker/upkeep.ts";
import { csv, station } from "../support/station.ts";

async function withFiles(routine, count = 4) {
  const lab = await station(routine);
  for (let file = 0; file < count; file++)
    await lab.ingest(`${file}.csv`, `n,v\n${file * 2},1\n${file * 2 + 1},${file}\n`);
  return lab;
}

async function expireCopies(lab) {
  lab.service.store.catalog.run("UPDATE files SET created_at = 0");
  await new Upkeep(lab.service.store, () => {}, true, 1).once();
  expect(lab.stored("files")).toEqual([]);
}

test("undo and retry keep the table's id, the user's edits and the test result", async () => {
  const lab = await withFiles({ result: { serialNumber: "{stem}" } }, 1);
  const results = async () => (await queryResults(lab.service, { take: 10 })).results;
  const [{ id }] = await results();
  const table = modifyTable(lab.service.store.catalog, lab.tables()[0].id, {
    name: "mine",
    properties: { note: "kept" },
  });
  await undoRun(lab.service, "1");
  expect([lab.tables(), await results()]).toEqual([[], []]);
  await retryRun(lab.service, "1");
  expect(lab.tables()).toMatchObject([
    { id: table.id, name: "mine", rowCount: 2, testResultId: id, properties: { note: "kept" } },
  ]);
  expect(await results()).toMatchObject([{ id, dataTableIds: [table.id] }]);
});

test("an undo of an earlier run says the rows that the file has now", async () => {
  const lab = await station();
  for (const count of [2, 102]) await lab.ingest("a.csv", csv(1, count));
  expect(await lossOfUndo(lab.service, "1")).toMatchObject({ rowCount: 102, lostRowCount: 0 });
});

test("without stored copies, rows come back from the originals", async () => {
  const lab = await withFiles({ table: { append: true } });
  await expireCopies(lab);
  lab.write("0.csv", "n,v\n0,1\n1,0\n9,9\n");
  expect(await lossOfDelete(lab.service, "bench")).toMatchObject({ rowCount: 8, lostRowCount: 0 });
  await deleteTable(lab.service, "bench");
  expect(await retryRoutine(lab.service, "bench")).toHaveLength(4);
  await lab.holds(8);
  expect((await verifyStore(lab.service)).damage).toEqual([]);
});

test("rows whose file is gone for good are counted first, and go only by force", async () => {
  const lab = await withFiles({ table: { append: true } });
  await expireCopies(lab);
  rmSync(lab.path("0.csv"));
  lab.write("1.csv", "n,v\n2,1\n3,7\n");
  await expect(undoRun(lab.service, "1")).rejects.toThrow("2 of 2 rows could never");
  expect(await lossOfDelete(lab.service, "bench")).toMatchObject({ rowCount: 8, lostRowCount: 4 });
  await retryRoutine(lab.service, "bench");
  await lab.holds(8);
  await deleteTable(lab.service, "bench");
  await expect(retryRoutine(lab.service, "bench")).rejects.toThrow("4 rows would not come back");
  await lab.holds();
  await retryRoutine(lab.service, "bench", { force: true });
  await lab.holds(4);
});

test.each([{}, { append: true }, { append: true, index: "n" }])(
  "a re-read swaps all its tables or none: %o",
  async (table) => {
    const lab = await withFiles({ table });
    const before = lab.tables();
    await lab.reopen({ table, read: { columns: { v: "BOOL" } } });
    await expect(retryRoutine(lab.service, "bench")).rejects.toThrow(/2\.csv.*3\.csv.*Nothing was changed/s);
    expect([lab.tables(), lab.runs().length]).toEqual([before, 4]);
    await lab.reopen({ table, read: { columns: { v: "STRING" } } });
    expect(await retryRoutine(lab.service, "bench")).toHaveLength(4);
    const kept = ({ id, rowCount, columns }) => [id, rowCount, columns.find(({ name }) => name === "v").dataType];
    expect(lab.tables().map(kept)).toEqual(before.map(({ id, rowCount }) => [id, rowCount, "STRING"]));
    expect((await verifyStore(lab.service)).damage).toEqual([]);
  },
);

test("a re-read finds repeats among its files, and makes the successors that it needs", async () => {
  const lab = await station({ table: { append: true, onNewColumns: "new-table" } });
  for (const [name, text] of [
    ["a", csv(1, 3)],
    ["b", csv(3, 4)],
    ["c", "n,v,w\n5,x,1\n"],
  ])
    await lab.ingest(`${name}.csv`, text);
  const ids = lab.tables().map(({ id }) => id);
  await lab.reopen({ table: { append: true, onNewColumns: "new-table", index: "n" } });
  await expect(retryRoutine(lab.service, "bench")).rejects.toThrow("already in the table's INDEX");
  await lab.holds(5, 1);
  await lab.reopen({ table: { append: true, onNewColumns: "new-table", index: "n", onDuplicate: "skip" } });
  await retryRoutine(lab.service, "bench");
  await lab.holds(4, 1);
  expect(lab.tables().map(({ id }) => id)).toEqual(ids);
});

test("the same upload again adds no rows, unless it says that it is another unit", async () => {
  const lab = await (await station({ upload: true })).serve();
  const upload = async (name, properties = {}) => {
    const incoming = await receiveFile(lab.service, name, [Buffer.from(csv(1, 3))]);
    const { isRepeat, outcome } = await storeUpload(lab.service, incoming, { name, properties });
    return { isRepeat, ...(await outcome()) };
  };
  const first = await upload("a.csv");
  expect(await upload("a.csv")).toMatchObject({
    isRepeat: true,
    tables: first.tables,
    runs: [{ findings: [{ message: expect.stringContaining("came again") }] }],
  });
  expect([(await upload("b.csv")).isRepeat, (await upload("a.csv", { serial: "2" })).isRepeat]).toEqual([false, false]);
  await undoRun(lab.service, first.runs[0].id);
  expect(await upload("a.csv")).toMatchObject({ isRepeat: false, tables: [{ id: first.tables[0].id }] });
  await lab.holds(3, 3, 3);
});

test("a corrected upload supersedes the failure of its name", async () => {
  const lab = await (await station({ upload: true, table: { index: "n" } })).serve();
  for (const text of [csv(1, 9).replace("5,", "4,"), csv(1, 9), csv(11, 12)]) {
    const incoming = await receiveFile(lab.service, "a.csv", [Buffer.from(text)]);
    await (await storeUpload(lab.service, incoming, { name: "a.csv", properties: {} })).outcome();
  }
  expect(lab.runs().map(({ status, settled }) => settled ?? status)).toEqual(["superseded", "succeeded", "succeeded"]);
  await lab.holds(9, 2);
});
