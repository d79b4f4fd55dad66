import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import type { Plan, Rig } from "./rig.ts";
import { Users } from "./users.ts";

const FILES_PER_KILL = 15;
const LONGEST_START_MS = 600;
const LONGEST_PAUSE_MS = 60;

/** Lets work begin, in most rounds, and returns at a random moment of it. */
async function untilSomeMoment(rig: Rig): Promise<void> {
  const chance = rig.random();
  if (chance < 0.1) return delay(rig.random() * LONGEST_START_MS);
  const { serve } = rig;
  await serve.says('"ready"');
  const from = serve.lines.length;
  rig.feed(FILES_PER_KILL / 3);
  rig.drop("each", 1);
  if (chance > 0.3) await serve.says('"finished"', from);
  for (let part = 1; part < 3; part++) {
    rig.feed(FILES_PER_KILL / 3);
    await delay(rig.random() * LONGEST_PAUSE_MS);
  }
}

/** `kill -9` of `serve` and of workers, while files arrive and grow and people read, export, undo and back up. */
export async function kills(rig: Rig, { kills: count, seed }: Plan): Promise<void> {
  await rig.start();
  const logs = ["each", "all", "keyed"].map((routine) => Object.assign(rig.drop(routine, 1), { grows: true }));
  rig.feed(FILES_PER_KILL);
  await rig.settle();
  const done = new AbortController();
  const users = new Users(rig, seed).keepBusy(done.signal);
  const killing = async (): Promise<void> => {
    for (let kill = 0; kill < count && !done.signal.aborted; kill++) {
      rig.grow(rig.pick(logs));
      await untilSomeMoment(rig);
      const at = kill % 2 === 0 || rig.workers.length === 0 ? -1 : Math.floor(rig.random() * rig.workers.length);
      const victim = at < 0 ? rig.serve : rig.workers[at];
      assert(!victim.hasEnded, "A process has ended by itself");
      await victim.stop("SIGKILL");
      rig.count(at < 0 ? "kills of serve" : "kills of a worker");
      rig.count("kills with runs under way", Number(rig.running > 0));
      if (at < 0) rig.launchServe();
      else rig.workers[at] = rig.launchWorker();
    }
  };
  await Promise.all([users, killing()].map((work) => work.finally(() => done.abort())));
}
