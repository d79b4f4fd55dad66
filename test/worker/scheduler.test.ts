import { expect, test } from "vitest";
import { undoRun } from "../../service/runs/undo.ts";
import { takeNow } from "../../worker/intake/take-now.ts";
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
  return (name, content) => {
    lab.write(name, content);
    return takeNow({ store, pipeline }, lab.path(name), watchersOf(config.routines, lab.path(name)));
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

test("a file that keeps crashing the process fails in the end, and the others go on", { tags: ["slow"] }, async () => {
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
