import { Queue, QueueEvents } from "bullmq";
import type { Redis } from "ioredis";
import { POOLS, type Pool } from "../runs/dispatcher.ts";
import { cancelChannel, KEY_PREFIX, type Member, memberOf, memberPattern, queueName } from "./names.ts";
import type { Answer, Order } from "./orders.ts";
import { addressOf, briefly, connect, databaseOf, describeRefusal, probe } from "./redis.ts";

/** A Redis that is cut off refuses nothing. It only stays silent. */
const ANSWER_MS = 5_000;
// The catalog counts the tries and keeps the history, so Redis does neither.
const JOB_OPTIONS = { attempts: 1, removeOnComplete: true, removeOnFail: true };

export interface Listener {
  answered(jobId: string, answer: Answer): void;
  /** Its worker stopped renewing its lock. */
  stalled(jobId: string): void;
}

/** `serve`'s side of the queues in Redis. A call rejects when Redis is away. */
export class Link {
  readonly address: string;
  readonly database: number;
  readonly #id: string;
  readonly #closed = new AbortController();
  readonly #redis: Redis;
  readonly #events: QueueEvents<Answer>[];
  readonly #heard = new Map<Pool, string>();
  readonly #queues = new Map<Pool, Queue<Order>>();
  #connectionError: Error | undefined;

  constructor(url: string, id: string, listener: Listener) {
    this.#id = id;
    this.#redis = connect(url, this.#closed.signal, { commandTimeout: ANSWER_MS, enableOfflineQueue: false });
    this.address = addressOf(this.#redis);
    this.database = databaseOf(this.#redis);
    this.#redis.on("error", (error) => (this.#connectionError = error));
    this.#redis.on("ready", () => (this.#connectionError = undefined));
    const listening = connect(url, this.#closed.signal);
    this.#events = POOLS.map((pool) => {
      const options = { connection: listening, prefix: KEY_PREFIX, lastEventId: "0", skipVersionCheck: true };
      return new QueueEvents<Answer>(queueName(id, pool), options)
        .on("error", () => {})
        .on("failed", ({ jobId }) => listener.stalled(jobId))
        .on("completed", ({ jobId, returnvalue }, eventId) => {
          this.#heard.set(pool, eventId);
          listener.answered(jobId, returnvalue);
        });
    });
  }

  describeRefusal(error: unknown): string {
    return describeRefusal(this.#redis, error);
  }

  /** Rejects unless jobs can be sent and cancelled. */
  async probe(): Promise<void> {
    await probe(this.#redis, this.#id);
    await this.#redis.publish(cancelChannel(this.#id), "");
  }

  /** Undefined if Redis does not tell. */
  async evictionPolicy(): Promise<string | undefined> {
    return /^maxmemory_policy:(\S+)/m.exec(await this.#redis.info("memory").catch(() => ""))?.[1];
  }

  /** Made at first need, when there is a connection: BullMQ does not recover from a first call that failed. */
  #open(id: string, pool: Pool): Queue<Order> {
    const options = { prefix: KEY_PREFIX, skipVersionCheck: true, skipWaitingForReady: true, skipMetasUpdate: true };
    return new Queue<Order>(queueName(id, pool), { connection: this.#redis, ...options }).on("error", () => {});
  }

  #queue(pool: Pool): Queue<Order> {
    const queue = this.#queues.get(pool) ?? this.#open(this.#id, pool);
    this.#queues.set(pool, queue);
    return queue;
  }

  /** Undefined while the first connection is being made. */
  async members(): Promise<Member[] | undefined> {
    if (this.#redis.status !== "ready") {
      if (this.#connectionError) throw this.#connectionError;
      return undefined;
    }
    return ((await this.#redis.pubsub("CHANNELS", memberPattern(this.#id))) as string[]).map(memberOf);
  }

  async send(pool: Pool, jobId: string, order: Order): Promise<void> {
    await this.#queue(pool).add(order.routine, order, { ...JOB_OPTIONS, jobId });
  }

  async cancel(pool: Pool, jobId: string): Promise<void> {
    if ((await this.#queue(pool).remove(jobId)) === 0) await this.#redis.publish(cancelChannel(this.#id), jobId);
  }

  /** The ids on a queue's two lists, at one moment. A job that is on neither will never be answered. */
  async listed(pool: Pool): Promise<{ waiting: string[]; active: string[] }> {
    const keys = ["wait", "active"].map((list) => this.#queue(pool).toKey(list));
    const script = "return {redis.call('LRANGE', KEYS[1], 0, -1), redis.call('LRANGE', KEYS[2], 0, -1)}";
    const [waiting, active] = (await this.#redis.eval(script, keys.length, ...keys)) as string[][];
    return { waiting, active };
  }

  /** The jobs that workers have begun, each with its worker's name. */
  async begun(): Promise<Map<string | undefined, string | undefined>> {
    const jobs = await Promise.all(POOLS.map((pool) => this.#queue(pool).getActive()));
    return new Map(jobs.flat().map((job) => [job?.id, job?.processedBy]));
  }

  /** An answer can have megabytes, and BullMQ would keep thousands. */
  async forgetHeard(): Promise<void> {
    const heard = [...this.#heard];
    this.#heard.clear();
    for (const [pool, eventId] of heard) await this.#redis.xtrim(this.#queue(pool).toKey("events"), "MINID", eventId);
  }

  /** Deletes all that Redis holds for the `serve` with this id. */
  async erase(id: string): Promise<void> {
    for (const pool of POOLS) {
      const queue = this.#open(id, pool);
      await queue.obliterate({ force: true }).finally(() => queue.close());
    }
  }

  async close(): Promise<void> {
    const closing = [...this.#events, ...this.#queues.values()].map((each) => each.close());
    await briefly(Promise.allSettled([...closing, this.erase(this.#id)]));
    this.#closed.abort();
  }
}
