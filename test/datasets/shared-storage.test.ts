import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { until } from "../../bench/processes.ts";
import { readFile } from "../../service/files/files.ts";
import { retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { serviceFor } from "../../service/service.ts";
import { backUpStore } from "../../service/store/backup.ts";
import { Scrubber } from "../../service/store/scrub.ts";
import { verifyStore } from "../../service/store/verify.ts";
import { exportTable } from "../../service/tables/export.ts";
import { queryPage, readDecimated } from "../../service/tables/query.ts";
import { planBundles, writeBundle } from "../../storage/rows/bundle.ts";
import { sweepGarbage, sweepOrphans } from "../../storage/upkeep/sweep.ts";
import { formatRow } from "../../table/format.ts";
import { Compactor } from "../../worker/compactor.ts";
import { valuesOf } from "../query/tables.ts";
import { dropAtOnce, selected } from "../support/datasets.ts";
import { site } from "../support/site.ts";
import { eventually, station } from "../support/station.ts";
import { tries } from "../support/tries.ts";

const COLUMNS = ["Serial", "name", "v"];
const rowsOf = (unit, version = 0) =>
  Array.from({ length: 2 + (unit % 3) + version }, (_, row) => `t${row},${unit}.${row + 1}`);
// Every seventh file has other columns, and so goes into another bundle.
const textOf = (unit, version) =>
  `Serial: SN${unit}\n\nname,${unit % 7 ? "v" : "V"}\n${rowsOf(unit, version).join("\n")}\n`;
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);
const filesOf = (units) => Object.fromEntries(units.map((unit) => [`unit${unit}.csv`, textOf(unit)]));
const expected = (units, versions = new Map()) =>
  units.flatMap((unit) => rowsOf(unit, versions.get(unit)).map((row) => `SN${unit},${row}`));
const runOf = (lab, unit) => lab.runs().findLast(({ file }) => file === `unit${unit}.csv`).id;

async function compact({ service: { store } }) {
  await new Compactor(store).now(undefined, 2);
  await sweepGarbage(store);
}

async function bundled(count) {
  const lab = await station();
  await dropAtOnce(lab, filesOf(range(1, count + 1)));
  await compact(lab);
  return lab;
}

async function pages(lab, query) {
  const rows = [];
  for (let continuationToken: string | null | undefined; continuationToken !== null; ) {
    const page = await queryPage(lab.service, "datasets.unit", { columns: COLUMNS, ...query, continuationToken });
    rows.push(...range(0, page.rowCount).map((row) => formatRow(page.batches[0], row).join()));
    ({ continuationToken } = page);
  }
  return rows;
}

const bySql = (lab) => selected(lab, "SELECT Serial, name, v FROM datasets.unit ORDER BY row");

test("many small files leave few files in the store, and every reader gives what it gave", async () => {
  const lab = await station();
  const units = range(1, 46);
  const all = expected(units);
  await dropAtOnce(lab, filesOf(units));
  // Six files of the other columns are too few for a bundle.
  expect([lab.stored("segments").length, lab.stored("files").length]).toEqual([1 + 6, 0]);
  expect(await bySql(lab)).toEqual(all);
  expect(await pages(lab, { take: 50 })).toEqual(all);
  expect(await pages(lab, { take: 7, orderBy: [{ column: "row", descending: true }] })).toEqual(all.toReversed());
  for (const skip of [1, 70, all.length + 1]) {
    const { batches, rowCount } = await queryPage(lab.service, "datasets.unit", { columns: COLUMNS, skip, take: 1 });
    expect(range(0, rowCount).map((row) => formatRow(batches[0], row).join())).toEqual(all.slice(skip, skip + 1));
  }
  const filters = [{ column: "Serial", operation: "EQUALS", value: "SN20" }];
  expect(await pages(lab, { filters })).toEqual(expected([20]));
  const decimation = { method: "MAX_MIN", intervals: 1, yColumns: ["v"] };
  const ends = await readDecimated(lab.service, "datasets.unit", { columns: ["v"], filters, decimation }, valuesOf);
  expect(ends.flat()).toEqual([20.1, 20.4]);
  await exportTable(lab.service, "datasets.unit", join(lab.root, "out.csv"), { columns: COLUMNS });
  expect(readFileSync(join(lab.root, "out.csv"), "utf8").trim().split("\r\n").slice(1)).toEqual(all);
  expect(await lab.rows("unit20")).toEqual(rowsOf(20).map((row, at) => `${at},${row}`));
  expect(await selected(lab, "SELECT count(*), sum(row) FROM routines.bench WHERE Serial = 'SN20'")).toEqual(["4,6"]);

  const { id } = lab.service.store.catalog.get("SELECT id FROM files WHERE name = 'unit9.csv'");
  await readFile(lab.service, id, async (_, chunks) => expect(String((await chunks.next()).value)).toBe(textOf(9)));
  const dataDir = join(lab.root, "backup");
  expect(await backUpStore(lab.service, dataDir)).toMatchObject({ damage: [], segmentCount: 7, fileCount: 45 });
  await using service = serviceFor({ ...lab.service.config, dataDir });
  rmSync(lab.path("unit9.csv"));
  await retryRun(service, runOf(lab, 9));
  expect(await pages({ service }, {})).toEqual(all);
});

test("files that come, grow, are undone and retried between compactions give their rows", async () => {
  const step = fc.tuple(fc.constantFrom("drop", "grow", "undo", "retry", "compact"), fc.integer({ min: 1, max: 16 }));
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 14 }), async (steps) => {
    const lab = await bundled(12);
    const versions = new Map(range(1, 13).map((unit) => [unit, 0]));
    const undone = new Set();
    for (const [action, unit] of steps) {
      if (action === "compact") await compact(lab);
      else if (!versions.has(unit) || (action === "grow" && !undone.has(unit))) {
        versions.set(unit, (versions.get(unit) ?? -1) + 1);
        await lab.ingest(`unit${unit}.csv`, textOf(unit, versions.get(unit)));
      } else if (action === "retry") {
        await retryRun(lab.service, runOf(lab, unit));
        undone.delete(unit);
      } else if (!undone.has(unit) && undone.size < 10) {
        await undoRun(lab.service, runOf(lab, unit));
        undone.add(unit);
      }
      const units = range(1, 17).filter((each) => versions.has(each) && !undone.has(each));
      expect(await pages(lab, {})).toEqual(expected(units, versions));
    }
    expect((await verifyStore(lab.service)).damage).toEqual([]);
  });
  await fc.assert(property, { numRuns: tries(3) });
});

test("a bundle is rewritten when most of its rows are gone, and goes with the last", async () => {
  const lab = await bundled(6);
  const { store } = lab.service;
  const rowsOnDisk = () => store.catalog.all("SELECT row_count FROM bundles").map(({ row_count }) => row_count);
  for (const unit of [1, 2, 3, 4]) store.deleteTable(store.findTable(`unit${unit}`).id);
  expect(rowsOnDisk()).toEqual([18]);
  await compact(lab);
  expect([rowsOnDisk(), await bySql(lab)]).toEqual([[6], expected([5, 6])]);
  for (const unit of [5, 6]) store.deleteTable(store.findTable(`unit${unit}`).id);
  await sweepGarbage(store);
  expect(lab.stored("segments")).toEqual([]);
});

test("a table that changes while its bundle is written keeps its new rows, and two writers leave one bundle", async () => {
  const lab = await station();
  const { store } = lab.service;
  await dropAtOnce(lab, filesOf(range(1, 5)));
  const [plan] = planBundles(store, 2);
  const commit = store.commit.bind(store);
  store.commit = async (apply) => {
    store.commit = commit;
    await lab.ingest("unit2.csv", textOf(2, 1));
    return commit(apply);
  };
  await writeBundle(store, plan);
  await writeBundle(store, plan);
  await sweepGarbage(store);
  await sweepOrphans(store);
  expect(await pages(lab, {})).toEqual(expected(range(1, 5), new Map([[2, 1]])));
  expect([lab.stored("segments").length, (await verifyStore(lab.service)).damage]).toEqual([2, []]);
});

test("a damaged bundle gives no rows until its files are read again, which serve does by itself", async () => {
  const lab = await bundled(4);
  const path = join(lab.service.store.segmentsDirectory, lab.stored("segments")[0]);
  writeFileSync(path, readFileSync(path).fill(1, 40, 44));
  await expect(pages(lab, {})).rejects.toThrow(/and 3 other tables has a wrong checksum.\n`tabledrop retry/);
  await lab.serve();
  await new Scrubber(lab.service, () => {}).mend();
  await eventually(async () => expect(await pages(lab, {})).toEqual(expected(range(1, 5))));
});

test("a damaged packed copy is named, and taken anew from the original", async () => {
  const lab = await bundled(2);
  lab.service.store.catalog.run("UPDATE packed_copies SET bytes = (SELECT bytes FROM packed_copies WHERE id = 1)");
  const [{ problem }] = (await verifyStore(lab.service)).damage;
  await retryRun(lab.service, runOf(lab, /unit(\d)/.exec(problem)[1]));
  expect([(await verifyStore(lab.service)).damage, await pages(lab, {})]).toEqual([[], expected([1, 2])]);
});

test("a kill at any moment of a compaction loses nothing", { tags: ["slow"], timeout: 120_000 }, async () => {
  const lab = await site(undefined);
  const { store } = lab.service;
  const count = (sql) => store.catalog.get(`SELECT count(*) AS n FROM ${sql}`).n;
  let cutShort = 0;
  for (let round = 1; round <= 12; round++) {
    for (const [name, text] of Object.entries(filesOf(range(round * 40 - 39, round * 40 + 1)))) lab.write(name, text);
    const command = lab.start("ingest", "inbox");
    await until("the rows", () => count("tables") === round * 40);
    await delay((round - 1) * 30);
    await command.stop("SIGKILL");
    cutShort += Number(count("files WHERE packed_id IS NULL") + count("garbage") > 0);
    await sweepGarbage(store);
    await sweepOrphans(store);
    expect(await pages(lab, { take: 10_000 })).toEqual(expected(range(1, round * 40 + 1)));
    expect((await verifyStore(lab.service)).damage).toEqual([]);
  }
  expect(cutShort).toBeGreaterThan(0);
});
