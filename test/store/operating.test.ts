// @module-tag slow
import { appendFileSync, existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { serviceFor } from "../../service/service.ts";
import { backUpStore } from "../../service/store/backup.ts";
import { verifyStore } from "../../service/store/verify.ts";
import { deleteTable } from "../../service/tables/delete.ts";
import { mergeTable } from "../../storage/rows/merge.ts";
import { Upkeep } from "../../worker/upkeep.ts";
import { site } from "../support/site.ts";
import { csv, eventually, station } from "../support/station.ts";

function flipByte(path) {
  const bytes = readFileSync(path);
  bytes[Math.floor(bytes.length / 3)] ^= 1;
  writeFileSync(path, bytes);
}

const pathIn = (lab, folder, at = 0) => join(lab.root, "data", folder, lab.stored(folder)[at]);
const damageIn = async (lab) => (await verifyStore(lab.service)).damage;

test.each([
  { why: "a changed bit", harm: flipByte, says: "has a wrong checksum" },
  { why: "a cut", harm: (path) => truncateSync(path, 9), says: "has 9 bytes" },
  { why: "a loss", harm: (path) => rmSync(path), says: "is missing" },
])("verify names $why in a segment, and retry rebuilds the table", async ({ harm, says }) => {
  const lab = await station();
  const { tableIds } = await lab.ingest("a.csv", csv(1, 3));
  expect(await damageIn(lab)).toEqual([]);
  const [name] = lab.stored("segments");
  harm(pathIn(lab, "segments"));
  expect(await damageIn(lab)).toEqual([
    { file: `segments/${name}`, problem: expect.stringContaining(says), fix: "`tabledrop retry 1` rebuilds it." },
  ]);
  await retryRun(lab.service, "1");
  expect(await damageIn(lab)).toEqual([]);
  expect(await lab.rows(tableIds[0], ["v"])).toEqual(["a1", "a2", "a3"]);
});

test("a damaged segment of many files is never rewritten, and one retry rebuilds all of it", async () => {
  const lab = await station({ table: { append: true, index: "n" } });
  for (let n = 1; n <= 4; n++) await lab.ingest(`${n}.csv`, csv(n, n));
  await mergeTable(lab.service.store, lab.tables()[0].id);
  expect(lab.stored("segments")).toHaveLength(1);
  flipByte(pathIn(lab, "segments"));
  await lab.ingest("5.csv", csv(5, 5));
  await expect(undoRun(lab.service, "2")).rejects.toThrow("has a wrong checksum");
  expect(await retryRun(lab.service, "2")).toHaveLength(4);
  expect(await damageIn(lab)).toEqual([]);
  expect(await lab.rows("bench", ["v"])).toEqual(["a1", "a2", "a3", "a4", "a5"]);
});

test("a damaged stored copy is named, and no table is rebuilt from it", async () => {
  const lab = await station();
  await lab.ingest("a.csv", csv(1, 3));
  writeFileSync(pathIn(lab, "files"), csv(1, 3, "b"));
  expect(await damageIn(lab)).toMatchObject([{ problem: 'The stored copy of "a.csv" has a wrong checksum' }]);
  expect(await retryRun(lab.service, "1")).toMatchObject([{ status: "failed" }]);
  expect(await lab.rows("a", ["v"])).toEqual(["a1", "a2", "a3"]);
});

test.each([
  "UPDATE tables SET row_count = 2",
  "UPDATE segments SET spans = '[[1,2]]'",
  "UPDATE contributions SET row_count = 6",
  "DELETE FROM tables",
])("verify finds a catalog that contradicts itself: %s", async (sql) => {
  const lab = await station();
  const { tableIds } = await lab.ingest("a.csv", csv(1, 3));
  lab.service.store.catalog.run(sql);
  expect((await damageIn(lab))[0]).toMatchObject({
    file: "catalog.sqlite",
    problem: expect.stringContaining(tableIds[0]),
  });
});

test("a backup of a live store opens, goes on where it was, and replaces nothing", async () => {
  const lab = await site(undefined, { table: { append: true, index: "n" } });
  await lab.serve();
  lab.save("a.csv", csv(1, 2));
  await lab.holds(2);
  expect(await lab.command("backup", "copy")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Nothing is damaged"),
  });
  lab.save("b.csv", csv(3, 3));
  await lab.holds(3);
  await expect(backUpStore(lab.service, join(lab.root, "copy"))).rejects.toThrow("not empty");
  await expect(backUpStore(lab.service, lab.path("copy"))).rejects.toThrow("cannot lie in");
  const copy = serviceFor({ ...lab.service.config, dataDir: join(lab.root, "copy") });
  onTestFinished(copy.close);
  expect(copy.store.findTable("bench").rowCount).toBe(2);
  expect((await lab.command("ingest", "inbox", "--data", "copy")).code).toBe(0);
  expect(copy.store.findTable("bench").rowCount).toBe(3);
  expect((await verifyStore(copy)).damage).toEqual([]);

  rmSync(pathIn(lab, "files"));
  expect(await lab.command("verify")).toMatchObject({ code: 1, stdout: expect.stringContaining("is missing") });
  expect(await lab.command("verify", "--data", "typo")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no store"),
  });
  expect(existsSync(join(lab.root, "typo"))).toBe(false);
});

test("deleting frees the segments, and keepFilesDays lets old originals go unless their run failed", async () => {
  const lab = await station({ table: { index: "n" } });
  const { store } = lab.service;
  for (const name of ["old", "deleted"]) await lab.ingest(`${name}.csv`, csv(1, 2));
  await lab.ingest("failed.csv", "n\n1\n1\n");
  store.catalog.run("UPDATE files SET created_at = created_at - 3 * 86400000");
  await lab.ingest("new.csv", csv(1, 2));
  await deleteTable(lab.service, "deleted");
  expect(lab.stored("segments")).toHaveLength(2);
  await new Upkeep(store, () => {}, true).once();
  expect(lab.stored("files")).toHaveLength(4);
  await new Upkeep(store, () => {}, true, 2).once();
  expect(store.catalog.all("SELECT name FROM files ORDER BY name")).toEqual([
    { name: "failed.csv" },
    { name: "new.csv" },
  ]);
  expect(lab.stored("files")).toHaveLength(2);
  rmSync(lab.path("deleted.csv"));
  await expect(retryRun(lab.service, "2")).rejects.toThrow("keepFilesDays");
  expect(await damageIn(lab)).toEqual([]);
  await lab.serve();
  await lab.idle();
  appendFileSync(lab.path("old.csv"), "3,a3\n");
  await lab.holds(3, 2);
});

test.each([{ append: false }, { append: true }])("a growing file piles up nothing: %o", async (table) => {
  const lab = await station({ table, settleMs: 0 });
  await lab.serve();
  lab.write("log.csv", csv(1, 1));
  await lab.holds(1);
  for (let n = 2; n <= 25; n++) {
    appendFileSync(lab.path("log.csv"), `${n},a${n}\n`);
    await lab.holds(n);
  }
  expect(lab.runs().length).toBeLessThanOrEqual(3);
  await eventually(() => {
    expect(lab.stored("files")).toHaveLength(1);
    expect(lab.stored("segments").length).toBeLessThanOrEqual(8);
  });
  expect(await damageIn(lab)).toEqual([]);
});

test("a growing file rests ten times as long as its last run took, until its writer stops", async () => {
  const lab = await station();
  await lab.ingest("log.csv", csv(1, 1));
  lab.service.store.catalog.run("UPDATE runs SET started_at = finished_at - 60000");
  await lab.serve({ stopped: 2000 });
  for (let n = 2; n <= 6; n++) {
    appendFileSync(lab.path("log.csv"), `${n},a${n}\n`);
    await delay(40);
  }
  expect(lab.runs()).toHaveLength(1);
  await lab.holds(6);
  expect(lab.runs()).toHaveLength(2);
});

test("/metrics counts what happened, and /healthz names what is wrong", async () => {
  const lab = await site(undefined, { name: 'say "hi"', table: { index: "n" } });
  await lab.ingest("before.csv", csv(1, 1));
  const serve = await lab.startServe();
  const metric = async (name) => {
    const line = (await (await serve.get("/metrics")).text())
      .split("\n")
      .find((each) => each.startsWith(`tabledrop_${name} `));
    return Number(line.split(" ").at(-1));
  };
  const routine = 'routine="say \\"hi\\""';
  const lastSuccess = () => metric(`last_success_timestamp_seconds{${routine}}`);
  expect(await lastSuccess()).toBe(Date.parse(lab.runs()[0].finishedAt) / 1000);
  lab.save("a.csv", csv(1, 3));
  await serve.says("a.csv -> ");
  lab.save("bad.csv", "n\n1\n1\n");
  await serve.says("bad.csv failed");
  expect(await lastSuccess()).toBe(Date.parse(lab.runs()[1].finishedAt) / 1000);
  expect(await metric(`runs_total{${routine},outcome="failed"}`)).toBe(1);
  expect(await metric(`rows_total{${routine}}`)).toBe(3);
  expect(await metric(`bytes_total{${routine}}`)).toBe(csv(1, 3).length);
  expect(await metric(`run_duration_seconds_count{${routine}}`)).toBe(2);
  lab.service.store.catalog.run(
    "UPDATE runs SET status = 'queued', finished_at = NULL, not_before = 9e15, queued_at = queued_at - 60000 WHERE id = 3",
  );
  expect(await metric('queue_depth{status="queued"}')).toBe(1);
  expect(await metric("queue_oldest_wait_seconds")).toBeGreaterThanOrEqual(60);

  const health = async () => (await serve.get("/healthz")).json();
  expect(await health()).toEqual({
    status: "ok",
    checks: { catalog: true, disk: true, segments: true, folders: true, config: true },
  });
  rmSync(lab.path(""), { recursive: true });
  await eventually(async () =>
    expect(await health()).toMatchObject({ status: "degraded", checks: { folders: false } }),
  );
});
