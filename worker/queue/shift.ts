import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Config, Routine } from "../../config/config.ts";
import { quote } from "../../table/errors.ts";
import type { Report } from "../events.ts";
import type { Dispatcher } from "../runs/dispatcher.ts";
import { Setback } from "../runs/setback.ts";
import { cancelChannel, KEY_PREFIX, memberChannel, type Notice, queueName, SIZES, VERSION } from "./names.ts";
import { type Answer, answerOf, type Order, requestOf } from "./orders.ts";
import { briefly, connect } from "./redis.ts";

const NAME = `${hostname().replace(/[^\w.-]/g, "_")}-${process.pid}`;
const AFTER_ERROR_MS = 500;

export interface Workplace {
  config: Config;
  url: string;
  dispatcher: Dispatcher;
  stallMs: number;
  report: Report;
}

/** This worker's routine of that name, or how it differs from `serve`'s. */
function ownRoutine(
  { routines }: Config,
  { routine, revision, version }: Omit<Order, "request" | "resolved">,
): Routine | string {
  if (version !== VERSION) return `is Tabledrop ${VERSION}, and serve is ${version}`;
  const own = routines.find(({ name }) => name === routine);
  if (!own) return `has no routine ${quote(routine)} in its config`;
  return own.revision === revision ? own : `has a config that differs from serve's in the routine ${quote(routine)}`;
}

/**
 * Takes jobs from the queues of one `serve`. When that restarts, it has new queues, and the worker begins a new shift.
 * The jobs run on the dispatcher's threads, so this thread is free to renew their locks.
 */
export class Shift {
  readonly id: string;
  readonly #place: Workplace;
  readonly #closed = new AbortController();
  readonly #redis: Redis;
  readonly #listening: Redis;
  readonly #workers: Worker<Order, Answer>[];
  readonly #jobs = new Map<string | undefined, AbortController>();

  constructor(place: Workplace, { id, version, revisions }: Notice) {
    const { config, url, dispatcher, stallMs, report } = place;
    const { capacity } = dispatcher;
    this.id = id;
    this.#place = place;
    const differences = revisions.map(([routine, revision]) => ownRoutine(config, { routine, revision, version }));
    for (const how of new Set(differences.filter((each) => typeof each === "string"))) {
      report({ kind: "trouble", message: `This worker ${how}, and hands those jobs back. Restart both alike.` });
    }
    this.#redis = connect(url, this.#closed.signal);
    this.#listening = connect(url, this.#closed.signal).on("message", (_, jobId) => this.#cancel(jobId));
    // On every connection, because one that ends during its first subscription is not subscribed again.
    this.#listening.on("ready", () => {
      this.#listening.subscribe(cancelChannel(id), memberChannel(id, { name: NAME, capacity })).catch(() => {});
    });
    this.#workers = SIZES.map((size) =>
      new Worker<Order, Answer>(queueName(id, size), (job) => this.#answer(job), {
        connection: this.#redis,
        prefix: KEY_PREFIX,
        name: NAME,
        concurrency: capacity[size],
        lockDuration: stallMs,
        lockRenewTime: stallMs / 4,
        stalledInterval: Math.ceil(stallMs / 4),
        // A stalled job goes back to `serve`, which counts its tries.
        maxStalledCount: 0,
        runRetryDelay: AFTER_ERROR_MS,
        skipVersionCheck: true,
      })
        .on("error", () => {})
        .on("lockRenewalFailed", (jobIds) => jobIds.map((jobId) => this.#cancel(jobId))),
    );
  }

  /** For news of the connection. */
  get redis(): Redis {
    return this.#listening;
  }

  #cancel(jobId: string | undefined): void {
    this.#jobs.get(jobId)?.abort(new Setback("held-up", `The worker ${NAME} gave the job back`));
  }

  async #answer({ id, data: order }: Job<Order>): Promise<Answer> {
    const { config, dispatcher, report } = this.#place;
    const stop = new AbortController();
    const started = performance.now();
    this.#jobs.set(id, stop);
    try {
      const routine = ownRoutine(config, order);
      if (typeof routine === "string") throw new Setback("held-up", `The worker ${NAME} ${routine}`);
      const request = requestOf(config.dataDir, routine, order);
      if (!existsSync(request.file.path)) {
        throw new Setback("held-up", `The worker ${NAME} does not find the stored file in ${config.dataDir}`);
      }
      const result = await dispatcher.run(routine, request, { signal: stop.signal });
      report({
        kind: "notice",
        message: `Read ${request.file.name} in ${Math.round(performance.now() - started)} ms.`,
      });
      return { result };
    } catch (error) {
      const answer = answerOf(error);
      const why = "message" in answer ? answer.message : "It has a fault, which serve reports";
      report({ kind: "trouble", message: `${order.request?.file?.name}: ${why}.` });
      return answer;
    } finally {
      this.#jobs.delete(id);
    }
  }

  /** Takes no more jobs, and gives back those that have not ended in `graceMs`. */
  async end(graceMs: number): Promise<void> {
    const closed = Promise.allSettled(this.#workers.map((worker) => worker.close()));
    for (const until = performance.now() + graceMs; this.#jobs.size > 0 && performance.now() < until; ) await delay(20);
    for (const jobId of this.#jobs.keys()) this.#cancel(jobId);
    await briefly(closed);
    for (const worker of this.#workers) worker.disconnect().catch(() => {});
    this.#closed.abort();
  }
}
