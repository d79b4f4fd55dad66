// @module-tag slow
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { deleteFile } from "../../service/files/files.ts";
import { ingest } from "../../service/runs/ingest.ts";
import { retryFailed, retryRoutine, retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { deleteTable } from "../../service/tables/delete.ts";
import { modifyTable } from "../../storage/catalog/edits.ts";
import { site } from "../support/site.ts";
import { csv, station } from "../support/station.ts";

test("retrying a routine reads its files with the new config, except those that were taken out", async () => {
  const lab = await station();
  const runs = [];
  for (const name of ["kept", "undone", "deleted", "gone"]) runs.push(await lab.ingest(`${name}.csv`, csv(1, 2)));
  await undoRun(lab.service, runs[1].id);
  await deleteTable(lab.service, "deleted");
  await deleteFile(lab.service, runs[3].fileId);
  await lab.reopen({ read: { nulls: ["a1"] } });
  rmSync(lab.path("gone.csv"));
  const said = [];
  const again = await retryRoutine(lab.service, "bench", { report: ({ message }) => message && said.push(message) });
  expect(again).toMatchObject([{ file: "kept.csv", status: "succeeded" }]);
  expect(said).toEqual([expect.stringMatching(/^1 file cannot be read again.* 2 rows/)]);
  expect([await lab.rows("kept"), await lab.rows("gone")]).toEqual([
    ["1,", "2,a2"],
    ["1,a1", "2,a2"],
  ]);
  await expect(retryRoutine(lab.service, "bnch")).rejects.toThrow('Did you mean "bench"?');
});

test("retrying a routine rebuilds its deleted appending table with other columns", async () => {
  const lab = await station({ table: { append: true } });
  await lab.ingest("a.csv", csv(1, 1));
  await undoRun(lab.service, (await lab.ingest("b.csv", csv(2, 2))).id);
  await lab.ingest("c.csv", csv(3, 3));
  await deleteTable(lab.service, "bench");
  await lab.reopen({ table: { append: true }, pathFields: "{unit}.csv" });
  await retryRoutine(lab.service, "bench");
  expect(await lab.rows("bench", ["n", "unit"])).toEqual(["1,a", "3,c"]);
});

test("ingest expands a wildcard that the shell has left", async () => {
  const lab = await station();
  for (const name of ["run (2).CSV", "run (1).csv", "run 3.csv", "run (4).txt"]) lab.write(name, csv(1, 1));
  const { runs } = await ingest(lab.service, [lab.path("run (?).csv")]);
  expect(runs.map(({ file }) => file)).toEqual(["run (1).csv", "run (2).CSV"]);
  await expect(ingest(lab.service, [lab.path("*.tdms")])).rejects.toThrow("There is no such file");
});

test("a long command groups equal errors, warns of nothing else, and ends with a summary", async () => {
  const lab = await site(undefined, { table: { index: "n" } });
  for (let at = 0; at < 220; at++) lab.write(`bad${at}.csv`, `n,v\n${at},x\n${at},y\n`);
  lab.write("good.csv", csv(1, 2));
  const { code, stdout, stderr } = await lab.command("ingest", "inbox");
  expect(code).toBe(1);
  expect(stdout).toMatch(/\n221 files in [\d.]+ s: 1 stored \(2 rows\), 220 failed\.\n$/);
  expect(stderr).toMatch(/220 files failed alike: .* and 217 more/);
  expect(stderr).not.toContain("Warning");
  expect(stderr.split("\n").length).toBeLessThan(20);
});

test("a re-read leaves the files that would fail again alike, and goes on with the others", async () => {
  const lab = await station({ pathFields: "{unit}.csv", table: { index: "n" } });
  for (let at = 0; at < 25; at++) {
    lab.write(`a${at}.txt`, csv(1, 1));
    lab.write(`b${at}.csv`, `n,v\n${at},x\n${at},y\n`);
  }
  await ingest(lab.service, [lab.path("")], { threads: 0 });
  await lab.reopen({ pathFields: "{unit}.csv" });
  const said = [];
  const report = ({ message }) => message && said.push(message);
  const runs = await retryRoutine(lab.service, "bench", { stopsEarly: true, report });
  expect(runs.map(({ status }) => status)).toEqual([...Array(20).fill("failed"), ...Array(25).fill("succeeded")]);
  expect(said).toEqual([expect.stringContaining("5 more files")]);
  expect(await retryFailed(lab.service)).toHaveLength(25);
});

test("a retry tells a table by the name that it has now", async () => {
  const lab = await station();
  const { id, tableIds } = await lab.ingest("a.csv", csv(1, 1));
  modifyTable(lab.service.store.catalog, tableIds[0], { name: "renamed" });
  const names = [];
  await retryRun(lab.service, id, { report: ({ landings = [] }) => names.push(...landings.map(({ name }) => name)) });
  expect(names).toEqual(["renamed"]);
});
