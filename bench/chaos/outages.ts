// Redis and workers that go away, and come back.
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import type { Health } from "../../service/serving/health.ts";
import { type RedisServer, until } from "../processes.ts";
import { LARGE_ROWS, type Plan, type Rig } from "./rig.ts";

const KILLS_PER_ROUND = 40;
const FILES_PER_ROUND = 40;
/** The longest outage outlasts `serve`'s patience with a silent Redis. */
const SHORTEST_SILENCE_MS = 1_000;
const FURTHER_SILENCE_MS = 1_500;

export async function healthOf(rig: Rig): Promise<Health> {
  return (await rig.fetch("/healthz")).json() as Promise<Health>;
}

export async function checkReadable(rig: Rig): Promise<void> {
  const { id } = rig.service.store.findTable("all");
  const response = await rig.fetch(`/nidataframe/v1/tables/${id}/data?take=5`);
  const text = await response.text();
  assert(response.ok && JSON.parse(text).frame.data.length > 0, `A read failed: ${text}`);
  rig.count("reads during a fault");
}

/** Returns when jobs are in Redis. */
async function startWork(rig: Rig): Promise<void> {
  rig.drop("each", LARGE_ROWS);
  rig.feed(FILES_PER_ROUND);
  await until("work to begin", () => rig.running > 0);
}

function roundsOf({ kills }: Plan): number {
  return Math.ceil(kills / KILLS_PER_ROUND);
}

export async function redisOutages(rig: Rig, plan: Plan): Promise<void> {
  await rig.start(1);
  const redis = rig.redis as RedisServer;
  rig.drop("all");
  await rig.settle();
  for (let round = 0; round < roundsOf(plan); round++) {
    await startWork(rig);
    await redis.daemon.stop("SIGKILL");
    await until("/healthz to say that Redis is away", async () => !(await healthOf(rig)).checks.redis);
    assert(await rig.upload(), "An upload was refused while Redis was away");
    await checkReadable(rig);
    await redis.start();
    await rig.settle();
    rig.count("Redis killed and restarted empty");

    await startWork(rig);
    redis.daemon.signal("SIGSTOP");
    await delay(SHORTEST_SILENCE_MS + round * FURTHER_SILENCE_MS);
    rig.feed(FILES_PER_ROUND);
    await checkReadable(rig);
    redis.daemon.signal("SIGCONT");
    await rig.settle();
    rig.count("Redis silent for a while");
  }
  await until("/healthz to say that all is well", async () => (await healthOf(rig)).status === "ok");
}

export async function frozenWorker(rig: Rig, plan: Plan): Promise<void> {
  await rig.start(1);
  const crashes = (): number =>
    rig.service.store.catalog.all<{ n: number }>("SELECT total(crashes) AS n FROM runs")[0].n;
  for (let round = 0; round < roundsOf(plan); ) {
    const [frozen] = rig.workers;
    const [before, from] = [crashes(), frozen.lines.length];
    // Small files end first, so the first to end shows that the large ones are under way.
    for (const routine of ["each", "all"]) rig.drop(routine, LARGE_ROWS * 3);
    await until("work to begin", () => rig.running > 0 || frozen.lines.length > from);
    rig.feed(FILES_PER_ROUND);
    await frozen.says("Read ", from);
    frozen.signal("SIGSTOP");
    rig.workers = [rig.launchWorker()];
    await rig.settle();
    frozen.signal("SIGCONT");
    const taken = crashes() - before;
    rig.count("jobs that ran elsewhere while their worker was frozen", taken);
    rig.count("workers frozen");
    if (taken > 0) round++;
    rig.feed(FILES_PER_ROUND);
    await rig.settle();
    assert.equal(await frozen.stop("SIGTERM"), 0);
    assert(rig.counts["workers frozen"] < roundsOf(plan) * 5, "No worker could be frozen in the middle of a job");
  }
}
