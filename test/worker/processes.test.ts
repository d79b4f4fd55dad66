// @module-tag slow
// The built command, as real processes.
import { appendFileSync, closeSync, openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ingest } from "../../service/runs/ingest.ts";
import { catalogedFiles } from "../../storage/catalog/inventory.ts";
import { sweepGarbage, sweepOrphans } from "../../storage/upkeep/sweep.ts";
import { site } from "../support/site.ts";
import { csv, eventually, station } from "../support/station.ts";

async function serving(lab) {
  const serve = lab.start("serve");
  await serve.says('"ready"');
  return serve;
}

test("serve says what each file became, and the other commands work beside it", async () => {
  const lab = await site(undefined, { watch: "fresh", table: { index: "n" } });
  const serve = await serving(lab);
  const messages = () => serve.lines.map((line) => JSON.parse(line).msg);
  expect(messages().slice(0, 2)).toEqual([
    `Using the config ${join(lab.root, "tabledrop.yaml")}`,
    `Drop files into ${join(lab.root, "fresh")}`,
  ]);
  lab.write("../fresh/a.csv", csv(1, 3));
  await eventually(() => expect(messages().at(-1)).toMatch(/^a\.csv -> table "a" \(3 rows, 2 columns/));
  lab.write("../bad.csv", "n,v\n1,x\n1,y\n");
  const ingested = await lab.command("ingest", "fresh/a.csv", "bad.csv", "--json");
  expect(ingested.code).toBe(1);
  expect(JSON.parse(ingested.stdout)).toMatchObject([
    { id: "1", status: "succeeded" },
    { id: "2", status: "failed", tableIds: [] },
  ]);
  expect((await lab.command("runs", "2")).stdout).toContain("bad.csv:3");
  expect((await lab.command("undo", "1")).stdout).toContain("Took back 3 rows");

  await lab.reopen({ watch: "fresh" });
  await serve.says("config-changed");
  expect(await lab.command("retry", "--failed")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('table "bad"'),
  });
  expect((await lab.command("runs")).stdout).toMatch(/a\.csv +undone.*bad\.csv +superseded.*bad\.csv +succeeded/s);
  expect((await lab.command("delete", "bad")).code).toBe(0);
  expect(await lab.command("undo", "9")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^There is no run "9"/),
  });
  await lab.holds();
  if (process.platform !== "win32") expect(await serve.stop("SIGTERM")).toBe(0);
});

test("kill -9, SIGTERM and a second process lose and duplicate nothing", async () => {
  const lab = await site(
    undefined,
    { name: "each", settleMs: 0 },
    { name: "all", settleMs: 0, table: { append: true, index: "n" } },
  );
  const pauses = fc.sample(fc.nat(400), 6);
  lab.write("log.csv", csv(0, 0));
  let count = 0;
  for (const [round, pause] of pauses.entries()) {
    const serve = await serving(lab);
    for (const last = count + 40; count < last; count++)
      lab.save(`${count}.csv`, csv(count * 3 + 100, count * 3 + 102));
    appendFileSync(lab.path("log.csv"), `${round + 1},a${round + 1}\n`);
    const beside = round % 3 === 1 && lab.command("ingest", "inbox");
    await delay(pause);
    await serve.stop(round === 2 ? "SIGTERM" : "SIGKILL");
    // It has a hint for files that `serve` had stored already, and nothing else to say.
    const stderr = expect.stringMatching(/^(?:After a change to the config, .*\n)?$/);
    if (beside) expect(await beside).toMatchObject({ code: 0, stderr });
  }
  const serve = await serving(lab);
  const total = count * 3 + pauses.length + 1;
  const each = () => lab.service.store.listTables({ routine: "each" });
  await eventually(() => {
    expect(each().reduce((sum, { rowCount }) => sum + rowCount, 0)).toBe(total);
    expect(lab.service.store.findTable("all").rowCount).toBe(total);
    expect(lab.runs().filter(({ status }) => status !== "succeeded")).toEqual([]);
  });
  await serve.stop("SIGTERM");
  expect(each()).toHaveLength(count + 1);
  expect(new Set(await lab.rows("all", ["n"])).size).toBe(total);
  const { store } = lab.service;
  await sweepGarbage(store);
  await sweepOrphans(store);
  expect(store.catalog.get("SELECT count(*) AS n FROM files").n).toBe(count + 1);
  const named = catalogedFiles(store.catalog).map(({ name }) => name);
  expect([...lab.stored("files"), ...lab.stored("segments")].sort()).toEqual(named.sort());
});

test("a file that is rewritten while it is copied is never stored torn", async () => {
  const lab = await station();
  const versions = ["a", "b"].map((v) => Buffer.from(csv(1, 500_000, v)));
  lab.write("a.csv", versions[0]);
  const ingesting = ingest(lab.service, [lab.path("a.csv")]);
  const { filesDirectory } = lab.service.store;
  while (readdirSync(filesDirectory).length === 0) await new Promise(setImmediate);
  // The copy has its first chunk by now, and not its last.
  await new Promise(setImmediate);
  const file = openSync(lab.path("a.csv"), "r+");
  writeSync(file, versions[1]);
  closeSync(file);
  expect((await ingesting).runs).toMatchObject([{ status: "succeeded", rowCount: 500_000 }]);
  const copies = lab.stored("files").map((name) => readFileSync(join(lab.root, "data", "files", name)));
  expect(copies.map((copy) => copy.equals(versions[1]))).toEqual([true]);
});
