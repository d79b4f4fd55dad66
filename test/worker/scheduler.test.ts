import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { undoRun } from "../../service/runs/undo.ts";
import { watchersOf } from "../../worker/match.ts";
import { openPipeline } from "../../worker/pipeline.ts";
import { localDispatcher } from "../../worker/runs/dispatcher.ts";
import { csv, eventually, station } from "../support/station.ts";

/** A pipeline whose jobs first go through `before`. */
function pipelineOf(lab, before) {
  const { store, config } = lab.service;
  const local = localDispatcher(0);
  const run = async (routine, request, control) => {
    await before(request, control);
    return local.run(routine, request, control);
  };
  const pipeline = openPipeline(store, config, { ...local, run }, null, () => {});
  lab.service.onClose(pipeline.close);
  return (name, content, stillness = "final") => {
    lab.write(name, content);
    const path = lab.path(name);
    return pipeline.intake.take({ path, matches: watchersOf(config.routines, path), stillness, suspect: true }, 0);
  };
}

const untilAborted = (_, { signal }) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

test("a passing fault is tried again, and a fault in the file is not", async () => {
  const lab = await station({ table: { index: "n" } });
  const tries = [];
  const take = pipelineOf(lab, ({ file }) => {
    tries.push(file.name);
    if (file.name === "a.csv" && tries.length === 1) throw new Error("EIO");
  });
  await take("a.csv", csv(1, 2));
  await take("bad.csv", "n,v\n1,x\n1,y\n");
  await lab.holds(2);
  expect(tries.sort()).toEqual(["a.csv", "a.csv", "bad.csv"]);
  expect(lab.runs()[0]).not.toHaveProperty("error");
});

test("a job that hangs blocks no other file, and its run is queued again at a stop", async () => {
  const lab = await station();
  const take = pipelineOf(
    lab,
    (request, control) => request.file.name === "slow.csv" && untilAborted(request, control),
  );
  await take("slow.csv", csv(1, 2));
  await take("a.csv", csv(1, 3));
  await eventually(() => expect(lab.runs().map(({ status }) => status)).toEqual(["running", "succeeded"]));
  await lab.reopen();
  expect(lab.runs()[0].status).toBe("queued");
  await (await lab.serve()).holds(3, 2);
});

test("a cut gzip file waits, also beside a file that has become large since it was seen", async () => {
  const take = pipelineOf(await station(), () => {});
  const outcomes = await Promise.all([
    take("large.csv", csv(1, 200_000), "stopped"),
    take("cut.csv.gz", gzipSync(csv(1, 300)).subarray(0, -50), "stopped"),
  ]);
  expect(outcomes.map(({ kind }) => kind)).toEqual(["taken", "unfinished"]);
});

test("a stop does not wait for the job that shows whether a large gzip file is whole", async () => {
  const lab = await station();
  const begun = [];
  const take = pipelineOf(lab, (request, control) => begun.push(request) && untilAborted(request, control));
  const taking = take("a.csv.gz", gzipSync(csv(1, 200_000), { level: 0 }), "stopped");
  await eventually(() => expect(begun).toHaveLength(1));
  await lab.idle();
  await lab.reopen();
  expect([await taking, lab.runs(), lab.stored("files")]).toEqual([{ kind: "changed" }, [], []]);
});

test("versions that come during a run share one later run, and an undo meanwhile keeps them out", async () => {
  const lab = await station();
  await lab.ingest("a.csv", csv(1, 1));
  let letGo = () => {};
  const held = new Promise((resolve) => (letGo = resolve));
  const take = pipelineOf(lab, () => held);
  for (const count of [2, 3, 4]) await take("a.csv", csv(1, count));
  expect(lab.runs().map(({ status }) => status)).toEqual(["succeeded", "running", "queued"]);
  await undoRun(lab.service, "1");
  letGo();
  await lab.holds();
});

test("a run that was in many crashes waits until the process has lived a while, and holds up no other", async () => {
  const lab = await station();
  const take = pipelineOf(lab, untilAborted);
  await take("unlucky.csv", csv(1, 2));
  await take("a.csv", csv(1, 3));
  await lab.reopen();
  lab.service.store.catalog.run("UPDATE runs SET crashes = 4 WHERE id = 1");
  await lab.serve();
  await eventually(() => expect(lab.tables()).toHaveLength(2));
  const [unlucky, other] = lab.runs();
  expect(unlucky.startedAt > other.startedAt).toBe(true);
});

test("a file that keeps crashing the process fails in the end, and the others go on", async () => {
  const lab = await station();
  const take = pipelineOf(lab, untilAborted);
  await take("crash.csv", csv(1, 2));
  await take("a.csv", csv(1, 3));
  await lab.reopen();
  const crashed = "UPDATE runs SET status = 'running', owner = '000000000000', crashes = ? WHERE id = ?";
  lab.service.store.catalog.run(crashed, 9, 1);
  lab.service.store.catalog.run(crashed, 3, 2);
  await (await lab.serve()).holds(3);
  expect(lab.runs()[0].error).toContain("crashed 10 times");
});
