import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../bench/processes.ts";
import { ConfigFiles } from "../../config/follow.ts";
import { listDatasets, modifyDataset } from "../../service/datasets/datasets.ts";
import { listLessons, teach } from "../../service/datasets/teach.ts";
import { retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { checkChange, holdBackRepeats } from "../../service/serving/config-change.ts";
import { site } from "../support/site.ts";
import { csv, eventually, station } from "../support/station.ts";

test("a change to a file that the config refers to counts, and an emptied or deleted config is a mistake", async () => {
  const lab = await station();
  const layout = join(lab.root, "layout.yaml");
  writeFileSync(layout, "n: INT32");
  await lab.reopen({ steps: [{ "stream-to-table": { schema: { file: "layout.yaml" } } }] });
  const files = new ConfigFiles({ config: lab.config });
  const first = await files.load();
  const changes = files.changes(new AbortController().signal);
  writeFileSync(layout, "n: STRING");
  expect((await changes.next()).value.routines[0].revision).not.toBe(first.routines[0].revision);
  writeFileSync(lab.config, "");
  expect((await changes.next()).value.message).toContain("The file is empty");
  rmSync(lab.config);
  expect((await changes.next()).value.message).toContain("There is no such file");
});

test.each([
  { why: "a new name", routines: [{ name: "rig" }], says: 'renamedFrom: "bench"' },
  { why: "a wrong earlier name", routines: [{ name: "rig", renamedFrom: "bnch" }], says: 'renamedFrom: "bench"' },
  { why: "a second routine", routines: [{}, { name: "rig" }], says: "Narrow its `files`" },
  { why: "one for a subfolder", routines: [{}, { name: "rig", watch: "inbox/A" }], says: "1 file in" },
  { why: "one for other files", routines: [{}, { name: "rig", files: "*.tdms" }] },
  { why: "one that is meant to", routines: [{}, { name: "rig", storeAgain: true }] },
  { why: "a rename that is declared", routines: [{ name: "rig", renamedFrom: "bench" }] },
])("at a start, files are not stored again unasked: $why", async ({ routines, says }) => {
  const lab = await station();
  await lab.ingest("A/a.csv", csv(1, 2));
  await lab.reopen(...routines);
  expect(await holdBackRepeats(lab.service)).toEqual(says && expect.stringContaining(says));
  expect(lab.service.config.routines.at(-1).watch === undefined).toBe(says !== undefined);
});

test("wider files, and another data folder, are not taken in passing", async () => {
  const lab = await (await station({}, { name: "rig", files: "*.tdms" })).serve();
  lab.save("a.csv", csv(1, 2));
  await lab.holds(2);
  const { config } = lab.service;
  const wider = { ...config, routines: config.routines.map((each) => ({ ...each, files: ["*"] })) };
  await expect(checkChange(lab.service, wider)).rejects.toThrow('"rig" would store 1 file');
  await expect(checkChange(lab.service, { ...config, dataDir: "x" })).rejects.toThrow("dataDir has changed");
});

test("a file that is still being read counts as one that would be stored again", async () => {
  const lab = await (await station({ command: [process.execPath, "-e", "setTimeout(() => {}, 60_000)"] })).serve();
  lab.save("a.csv", csv(1, 2));
  await eventually(() => expect(lab.runs()).toHaveLength(1));
  const { config } = lab.service;
  const renamed = { ...config, routines: [{ ...config.routines[0], name: "rig" }] };
  await expect(checkChange(lab.service, renamed)).rejects.toThrow(/store 1 file in .* again, which "bench" has taken/);
});

test("a renamed routine keeps its files, its dataset and its lessons, and frees the old name", async () => {
  const lab = await station();
  await teach(lab.service, { run: (await lab.ingest("a.csv", csv(1, 2))).id, options: { nulls: ["a1"] } });
  const undone = await lab.ingest("undone.csv", csv(1, 4));
  await undoRun(lab.service, undone.id);
  modifyDataset(lab.service, listDatasets(lab.service)[0].id, { name: "mine" });
  await lab.reopen({ name: "rig" });
  await expect(lab.ingest("a.csv")).rejects.toThrow("would store 1 file");
  await lab.reopen({ name: "rig", renamedFrom: "bench" });
  await lab.ingest("a.csv");
  await lab.ingest("b.csv", csv(1, 3));
  await retryRun(lab.service, undone.id);
  expect(listDatasets(lab.service)).toMatchObject([{ name: "mine", routine: "rig", tableCount: 3, rowCount: 9 }]);
  expect(lab.service.store.listTables({ routine: "rig" })).toHaveLength(3);
  expect((await lab.rows("b"))[0]).toBe("1,");
  expect(listLessons(lab.service)).toMatchObject([{ routine: "rig" }]);
  await lab.reopen({ name: "rig", files: "!new*" }, { files: "new*" });
  await lab.ingest("new.csv", csv(1, 1));
  expect(
    listDatasets(lab.service)
      .map(({ routine }) => routine)
      .sort(),
  ).toEqual(["bench", "rig"]);
});

test("a renamed routine goes on in its appending table", async () => {
  const lab = await station({ table: { append: true } });
  await lab.ingest("a.csv", csv(1, 2));
  await (await lab.reopen({ name: "rig", renamedFrom: "bench", table: { append: true } })).serve();
  appendFileSync(lab.path("a.csv"), "3,a3\n");
  lab.save("b.csv", csv(4, 5));
  await lab.holds(5);
});

test("a new key is in force at once, and a port that is in use leaves the old one", { tags: ["slow"] }, async () => {
  const lab = await site(undefined);
  const [port, taken] = [await freePort(), await freePort()];
  lab.configure({ http: { port } });
  const serve = await lab.startServe();
  lab.configure({ http: { port, apiKey: "a long random text", readKey: "another" } });
  await serve.says("config-changed");
  expect((await serve.get("/api/v1/routines")).status).toBe(401);
  const other = createServer().listen(taken, "127.0.0.1");
  onTestFinished(() => void other.close());
  lab.configure({ http: { port: taken } });
  expect(await serve.says("config-error")).toContain("is in use");
  const { configError } = await (await serve.get("/api/v1/routines?key=another")).json();
  expect(configError).toMatch(/^(?!.*in use).*The log of serve says why/s);
  expect((await serve.get("/api/v1/routines")).status).toBe(401);
  lab.save("a.csv", csv(1, 2));
  await lab.holds(2);
});
