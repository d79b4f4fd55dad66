import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { localDispatcher } from "../../worker/runs/dispatcher.ts";
import { eventually } from "../support/station.ts";

/** A file's `turns` says how long its query runs. */
const SQL =
  "SELECT sum(v::INT) AS v, (SELECT count(*) FROM range(getvariable('turns')::BIGINT) WHERE hash(range) = 7) AS n FROM input";

/** A routine with a `sql` step that has shown itself to be quick. `run` gives the sum of a file's values. */
async function quickRoutine() {
  const folder = mkdtempSync(join(tmpdir(), "tabledrop-"));
  const dispatcher = localDispatcher(1);
  onTestFinished(() => dispatcher.close().then(() => rmSync(folder, { recursive: true })));
  const routine = { name: "r", recipe: { steps: [{ sql: { query: SQL } }] } };
  let count = 0;
  async function run(value: unknown, turns = 0, signal = undefined) {
    const path = join(folder, `${count++}.csv`);
    writeFileSync(path, `k,v\n1,${value}\n2,${value}\n`);
    const request = {
      file: { path, name: "a.csv" },
      recipe: routine.recipe,
      pathFields: { turns: String(turns) },
      output: { kind: "preview", rows: 1 },
      scratchDirectory: `${path}.scratch`,
    };
    return Number((await dispatcher.run(routine, request, { signal })).tables[0].data[0][0]);
  }
  const isBatched = () => dispatcher.batchRoom(routine) > 0;
  expect(isBatched()).toBe(false);
  await eventually(async () => expect([await run(1), isBatched()]).toEqual([2, true]));
  return { run, isBatched };
}

const NUMBERS = Array.from({ length: 40 }, (_, at) => at);

test("in batches, each file gets its own result, and a fault stays with its file", async () => {
  const { run, isBatched } = await quickRoutine();
  const results = await Promise.all(NUMBERS.map((at) => run(at === 7 ? "x" : at).catch(String)));
  expect(results).toEqual(NUMBERS.map((at) => (at === 7 ? expect.stringContaining("convert string 'x'") : at * 2)));
  expect(isBatched()).toBe(true);
});

test("a file that hangs its batch costs the others only time", { tags: ["slow"] }, async () => {
  const { run, isBatched } = await quickRoutine();
  const stop = new AbortController();
  const hung = run(1, 1e13, stop.signal).catch((error) => error);
  expect(await Promise.all(NUMBERS.map((at) => run(at)))).toEqual(NUMBERS.map((at) => at * 2));
  expect(isBatched()).toBe(false);
  stop.abort("stopped");
  expect(await hung).toBe("stopped");
});
