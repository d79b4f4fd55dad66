import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Routine } from "../../config/config.ts";
import { quote } from "../../table/errors.ts";
import type { Report } from "../events.ts";
import { repeat } from "../repeat.ts";
import { type Dispatcher, isSlow, POOLS } from "../runs/dispatcher.ts";
import { Setback } from "../runs/setback.ts";
import { cancelChannel, KEY_PREFIX, memberChannel, type Notice, queueName, VERSION } from "./names.ts";
import { type Answer, answerOf, type Order, requestOf } from "./orders.ts";
import { addressOf, briefly, connect, databaseOf, describeRefusal, probe } from "./redis.ts";

const NAME = `${hostname().replace(/[^\w.-]/g, "_")}-${process.pid}`;
const AFTER_ERROR_MS = 500;
/** `serve` and its workers do not take a changed config at quite the same moment. */
const DIFFERENCE_PATIENCE_MS = 2_000;

export interface Workplace {
  dataDir: string;
  url: string;
  dispatcher: Dispatcher;
  stallMs: number;
  report: Report;
}

/** This worker's routine of that name, or how it differs from `serve`'s. */
function ownRoutine(
  routines: readonly Routine[],
  { routine, revision, version }: Omit<Order, "request" | "resolved">,
): Routine | string {
  if (version !== VERSION) return `is Tabledrop ${VERSION}, and serve is ${version}`;
  const namesakes = routines.filter(({ name }) => name === routine);
  if (namesakes.length === 0) return `has no routine ${quote(routine)} in its config`;
  const own = namesakes.find((each) => each.revision === revision);
  return own ?? `has a config that differs from serve's in the routine ${quote(routine)}`;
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
  #routines: readonly Routine[];
  #isSubscribed = false;
  #isEnding = false;
  #agreedAt = performance.now();
  #differences = new Set<string>();
  #lastSaid = "";

  constructor(place: Workplace, routines: readonly Routine[], { id, database }: Notice) {
    const { url, dispatcher, stallMs } = place;
    const { capacity } = dispatcher;
    this.id = id;
    this.#place = place;
    this.#routines = routines;
    this.#redis = connect(url, this.#closed.signal);
    this.#listening = connect(url, this.#closed.signal)
      .on("message", (_, jobId) => this.#cancel(jobId))
      .on("error", (error) => this.#say("trouble", describeRefusal(this.#redis, error)))
      .on("close", () => (this.#isSubscribed = false));
    void repeat(() => this.#subscribe(database).then(() => AFTER_ERROR_MS), 0, this.#closed.signal);
    this.#workers = POOLS.map((pool) =>
      new Worker<Order, Answer>(queueName(id, pool), (job) => this.#answer(job), {
        connection: this.#redis,
        prefix: KEY_PREFIX,
        name: NAME,
        concurrency: capacity[pool],
        lockDuration: stallMs,
        lockRenewTime: stallMs / 4,
        stalledInterval: Math.ceil(stallMs / 4),
        // A stalled job goes back to `serve`, which counts its tries.
        maxStalledCount: 0,
        runRetryDelay: AFTER_ERROR_MS,
        skipVersionCheck: true,
      })
        .on(
          "error",
          (error) => error.name === "ReplyError" && this.#say("trouble", describeRefusal(this.#redis, error)),
        )
        .on("lockRenewalFailed", (jobIds) => jobIds.map((jobId) => this.#cancel(jobId))),
    );
  }

  /** Takes this worker's routines as they are now, and compares them with those in `serve`'s notice. */
  update(routines: readonly Routine[], { version, revisions }: Notice): void {
    const { dispatcher, report } = this.#place;
    // `serve` may have refused a config that this worker has taken, and then goes on with the routines before it.
    const isInForce = ({ name, revision }: Routine): boolean =>
      revisions.some(([routine, theirs]) => routine === name && theirs === revision) &&
      !routines.some((own) => own.name === name && own.revision === revision);
    this.#routines = [...routines, ...this.#routines.filter(isInForce)];
    // Each slow routine may have one job beyond the pool's room.
    const furtherSlowJobs = Math.max(0, this.#routines.filter(isSlow).length - 1);
    this.#workers[POOLS.indexOf("slow")].concurrency = dispatcher.capacity.slow + furtherSlowJobs;

    const own = revisions.map(([routine, revision]) => ownRoutine(this.#routines, { routine, revision, version }));
    const differences = new Set(own.filter((each) => typeof each === "string"));
    if (differences.size === 0) this.#agreedAt = performance.now();
    else if (performance.now() - this.#agreedAt < DIFFERENCE_PATIENCE_MS) return;
    for (const how of [...differences].filter((each) => !this.#differences.has(each))) {
      report({ kind: "trouble", message: `This worker ${how}, and hands those jobs back. Make the two alike.` });
    }
    this.#differences = differences;
  }

  /** Shows `serve` that this worker is there, once it is sure that Redis lets it do jobs. Never rejects. */
  async #subscribe(servedDatabase: number): Promise<void> {
    if (this.#isSubscribed) return;
    const { dataDir, dispatcher } = this.#place;
    const database = databaseOf(this.#redis);
    try {
      await probe(this.#redis, this.id);
      const member = { name: NAME, database, capacity: dispatcher.capacity };
      await this.#listening.subscribe(cancelChannel(this.id), memberChannel(this.id, member));
      this.#isSubscribed = true;
      const mismatch = `This worker uses Redis's database ${database}, and serve uses ${servedDatabase}`;
      if (database !== servedDatabase) this.#say("trouble", `${mismatch}, so it gets no jobs. Give both the same URL.`);
      else this.#say("notice", `Taking jobs for ${dataDir} from Redis at ${addressOf(this.#redis)}.`);
    } catch (error) {
      this.#say("trouble", describeRefusal(this.#redis, error));
    }
  }

  #say(kind: "notice" | "trouble", message: string): void {
    if (message !== this.#lastSaid && !this.#isEnding) this.#place.report({ kind, message });
    this.#lastSaid = message;
  }

  #cancel(jobId: string | undefined): void {
    this.#jobs.get(jobId)?.abort(new Setback("held-up", `The worker ${NAME} gave the job back`));
  }

  async #answer({ id, data: order }: Job<Order>): Promise<Answer> {
    const { dataDir, dispatcher, report } = this.#place;
    // Redis has dropped the job, and kept its id.
    if (!order.request) return answerOf(new Setback("held-up", "Redis has lost the job"));
    const stop = new AbortController();
    const started = performance.now();
    this.#jobs.set(id, stop);
    try {
      const routine = ownRoutine(this.#routines, order);
      if (typeof routine === "string") throw new Setback("held-up", `The worker ${NAME} ${routine}`);
      const request = requestOf(dataDir, routine, order);
      if (!existsSync(request.file.path)) {
        throw new Setback("held-up", `The worker ${NAME} does not find the stored file in ${dataDir}`);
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
      report({ kind: "trouble", message: `${order.request.file?.name}: ${why}.` });
      return answer;
    } finally {
      this.#jobs.delete(id);
    }
  }

  /** Takes no more jobs, and gives back those that have not ended in `graceMs`. */
  async end(graceMs: number): Promise<void> {
    this.#isEnding = true;
    const closed = Promise.allSettled(this.#workers.map((worker) => worker.close()));
    for (const until = performance.now() + graceMs; this.#jobs.size > 0 && performance.now() < until; ) await delay(20);
    for (const jobId of this.#jobs.keys()) this.#cancel(jobId);
    await briefly(closed);
    for (const worker of this.#workers) worker.disconnect().catch(() => {});
    this.#closed.abort();
  }
}
