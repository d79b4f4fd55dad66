// Stores that released versions made. When one of these tests fails, mend the code: users have such stores.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startServer } from "../../api/server.ts";
import { listDatasets } from "../../service/datasets/datasets.ts";
import { ingest } from "../../service/runs/ingest.ts";
import { listRuns } from "../../service/runs/list.ts";
import { retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { openService } from "../../service/service.ts";
import { serve } from "../../service/serving/serve.ts";
import { verifyStore } from "../../service/store/verify.ts";
import { queryPage } from "../../service/tables/query.ts";
import { Database } from "../../storage/catalog/sqlite.ts";
import { sweepGarbage } from "../../storage/upkeep/sweep.ts";
import { formatRow } from "../../table/format.ts";
import { Compactor } from "../../worker/compactor.ts";
import { eventually, station } from "../support/station.ts";

const FIXTURES = join(import.meta.dirname, "../fixtures");
const MAIN = join(import.meta.dirname, "../../dist/cli/main.js");
const longRows = (count) => Array.from({ length: count }, (_, n) => [String(n), "x".repeat(10_000)]);

async function openCopy(name, beforeOpening = async (_root) => {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tabledrop-")));
  cpSync(join(FIXTURES, name), root, { recursive: true });
  await beforeOpening(root);
  const service = await openService({ config: join(root, "tabledrop.yaml") });
  onTestFinished(async () => {
    await service.close();
    rmSync(root, { recursive: true });
  });
  const rows = async (table, columns?) =>
    (await queryPage(service, table, { columns, take: 10_000 })).batches.flatMap((batch) =>
      Array.from({ length: batch.rowCount }, (_, row) => formatRow(batch, row)),
    );
  const bring = (file, text) => {
    const path = join(root, "inbox", file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return ingest(service, [path]);
  };
  return { root, service, rows, bring };
}

/** Runs `tabledrop datasets`, and kills it in the middle of the transaction that first changes `table`. */
async function killWhileChanging(root, table) {
  const catalog = new Database(join(root, "data", "catalog.sqlite"), { timeout: 0 });
  const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
  catalog.exec(`CREATE TRIGGER stall AFTER UPDATE ON ${table} BEGIN SELECT (${endless}); END`);
  const command = spawn(process.execPath, [MAIN, "datasets"], { cwd: root, stdio: "ignore" });
  const ended = once(command, "exit");
  try {
    await eventually(() => expect(() => catalog.exec("BEGIN IMMEDIATE; ROLLBACK")).toThrow("locked"));
    await delay(1000);
  } finally {
    command.kill("SIGKILL");
  }
  await ended;
  catalog.exec("DROP TRIGGER stall");
  catalog.close();
}

describe.each(readdirSync(FIXTURES).filter((name) => name.startsWith("store-")))("%s", (name) => {
  test("has every table of a routine in one dataset", async () => {
    const { service, rows } = await openCopy(name);
    const datasets = listDatasets(service);
    const sql = "SELECT count(*) AS tableCount, sum(row_count) AS rowCount FROM tables WHERE routine IS NOT NULL";
    const sum = (key) => datasets.reduce((total, dataset) => total + dataset[key], 0);
    expect({ tableCount: sum("tableCount"), rowCount: sum("rowCount") }).toEqual(service.store.catalog.get(sql));
    for (const { name, rowCount } of datasets) expect(await rows(`datasets.${name}`)).toHaveLength(rowCount);
  });

  test.for(["as it is", "compacted"])("gives every row, file, run, result and panel as it did, %s", async (how) => {
    const { root, service, rows } = await openCopy(name);
    if (how === "compacted") {
      // Only copies of some age are packed, and this machine's clock may be behind the store's dates.
      using _clock = vi.spyOn(Date, "now").mockReturnValueOnce(Number.MAX_SAFE_INTEGER);
      await new Compactor(service.store).now(undefined, 1);
      await sweepGarbage(service.store);
      const counts = "SELECT (SELECT count(*) FROM bundles) AS bundles, (SELECT count(*) FROM packed_copies) AS copies";
      expect(Object.values(service.store.catalog.get(counts))).not.toContain(0);
    }
    expect((await verifyStore(service)).damage).toEqual([]);
    const { url } = await startServer(service);
    for (const [path, answer] of Object.entries(JSON.parse(readFileSync(join(root, "answers.json"), "utf8")))) {
      const response = await fetch(url + path);
      // A later version may add fields.
      if (typeof answer === "string") expect(await response.text(), path).toBe(answer);
      else expect(await response.json(), path).toMatchObject(answer);
    }
    expect(await rows("long", ["n", "note"])).toEqual(longRows(220));
    expect(await rows("types")).toEqual([
      ["-9223372036854775808", "false", "-2147483648", "-1", "-Infinity", "NaN", "", "1969-12-31T23:59:59.999Z"],
      ["0", null, null, null, null, null, null, null],
      [
        "9223372036854775807",
        "true",
        "2147483647",
        "9007199254740993",
        "0.1",
        "0.30000000000000004",
        'µ, "Ω"\n温',
        "2026-03-14T09:30:00.123Z",
      ],
    ]);
  });

  test("is migrated to the catalog that a new store has", async () => {
    const definitionOf = ({ store: { catalog } }) => ({
      version: catalog.get("PRAGMA user_version"),
      columns: catalog.all(`SELECT t.name AS "table", c.name, c.type, c."notnull", c.pk
        FROM sqlite_schema t, pragma_table_xinfo(t.name) c WHERE t.type = 'table' ORDER BY 1, 2`),
      others: catalog.all("SELECT name, sql FROM sqlite_schema WHERE type <> 'table' ORDER BY name"),
    });
    expect(definitionOf((await openCopy(name)).service)).toEqual(definitionOf((await station()).service));
  });

  // The migration updates `segments` when it is half done. `tables` get their kinds after it.
  const migratedTables = name === "store-0.1.0" ? ["segments", "tables"] : [];
  test.for(migratedTables)("survives a kill while its %s are changed", { tags: ["slow"] }, async (table) => {
    const whole = await openCopy(name);
    const { service, rows } = await openCopy(name, (root) => killWhileChanging(root, table));
    expect(listDatasets(service)).toEqual(listDatasets(whole.service));
    for (const { id } of listDatasets(service))
      expect(await rows(`datasets.${id}`)).toEqual(await whole.rows(`datasets.${id}`));
    expect((await verifyStore(service)).damage).toEqual([]);
  });

  test("has appending tables that gain a column for odd cells", async () => {
    const { service, rows, bring } = await openCopy(name);
    const before = await rows("rigs", ["volts"]);
    await bring("rigs/G/day.csv", "step,volts\n1,OL\n2,1.5\n");
    await bring("rigs/H/day.csv", "step,volts\n1,2.5\n");
    const after = [...before.map(([volts]) => [volts, null]), [null, "OL"], ["1.5", null], ["2.5", null]];
    expect(await rows("rigs", ["volts", "volts (text)"])).toEqual(after);
    expect((await verifyStore(service)).damage).toEqual([]);
  });

  test("goes on: files grow, append, are undone and retried, and the queued run ends", async () => {
    const { service, rows, bring } = await openCopy(name);
    const runOf = (file) => listRuns(service).findLast((run) => run.file === file).id;
    await bring("plain/long.csv", `n,note\n${longRows(222).join("\n")}\n`);
    expect(await rows("long", ["n", "note"])).toEqual(longRows(222));
    await retryRun(service, runOf("unit.csv"));
    expect(service.store.findTable("renamed")).toMatchObject({ rowCount: 2, properties: { note: "edited" } });
    await retryRun(service, runOf("deleted.csv"));
    expect(await rows("deleted", ["v"])).toEqual([["deleted"]]);
    await bring("rigs/F/day.csv", "step,volts\n1,1.5\n");
    await undoRun(service, runOf("C/day.csv"));
    expect((await rows("rigs", ["rig"])).join("")).toBe("AADDEEF");
    await undoRun(service, runOf("first.csv"));
    expect((await rows("logger", ["v"])).join("")).toBe("bc");
    await serve(service, { threads: 0 }).scanned;
    await eventually(async () => expect(await rows("queued", ["v"])).toEqual([["queued"]]));
    expect((await verifyStore(service)).damage).toEqual([]);
  });
});
