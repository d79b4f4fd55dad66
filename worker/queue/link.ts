import { Queue, QueueEvents } from "bullmq";
import type { Redis } from "ioredis";
import type { Capacity } from "../runs/dispatcher.ts";
import { cancelChannel, KEY_PREFIX, type Member, memberOf, memberPattern, queueName, SIZES } from "./names.ts";
import type { Answer, Order } from "./orders.ts";
import { addressOf, briefly, connect } from "./redis.ts";

/** A Redis that is cut off refuses nothing. It only stays silent. */
const ANSWER_MS = 5_000;
// The catalog counts the tries and keeps the history, so Redis does neither.
const JOB_OPTIONS = { attempts: 1, removeOnComplete: true, removeOnFail: true };

type Size = keyof Capacity;

export interface Listener {
  answered(jobId: string, answer: Answer): void;
  /** Its worker stopped renewing its lock. */
  stalled(jobId: string): void;
}

/** `serve`'s side of the queues in Redis. A call rejects when Redis is away. */
export class Link {
  readonly #id: string;
  readonly #closed = new AbortController();
  readonly #redis: Redis;
  readonly #events: QueueEvents<Answer>[];
  readonly #heard = new Map<Size, string>();
  #queues: Record<Size, Queue<Order>> | undefined;
  #connectionError: Error | undefined;

  constructor(url: string, id: string, listener: Listener) {
    this.#id = id;
    this.#redis = connect(url, this.#closed.signal, { commandTimeout: ANSWER_MS, enableOfflineQueue: false });
    this.#redis.on("error", (error) => (this.#connectionError = error));
    this.#redis.on("ready", () => (this.#connectionError = undefined));
    const listening = connect(url, this.#closed.signal);
    this.#events = SIZES.map((size) => {
      const options = { connection: listening, prefix: KEY_PREFIX, lastEventId: "0", skipVersionCheck: true };
      return new QueueEvents<Answer>(queueName(id, size), options)
        .on("error", () => {})
        .on("failed", ({ jobId }) => listener.stalled(jobId))
        .on("completed", ({ jobId, returnvalue }, eventId) => {
          this.#heard.set(size, eventId);
          listener.answered(jobId, returnvalue);
        });
    });
  }

  get address(): string {
    return addressOf(this.#redis);
  }

  /** Made at first need, when there is a connection: BullMQ does not recover from a first call that failed. */
  #open(id: string, size: Size): Queue<Order> {
    const options = { prefix: KEY_PREFIX, skipVersionCheck: true, skipWaitingForReady: true, skipMetasUpdate: true };
    return new Queue<Order>(queueName(id, size), { connection: this.#redis, ...options }).on("error", () => {});
  }

  #queue(size: Size): Queue<Order> {
    this.#queues ??= { small: this.#open(this.#id, "small"), large: this.#open(this.#id, "large") };
    return this.#queues[size];
  }

  /** Undefined while the first connection is being made. */
  async members(): Promise<Member[] | undefined> {
    if (this.#redis.status !== "ready") {
      if (this.#connectionError) throw this.#connectionError;
      return undefined;
    }
    return ((await this.#redis.pubsub("CHANNELS", memberPattern(this.#id))) as string[]).map(memberOf);
  }

  async send(size: Size, jobId: string, order: Order): Promise<void> {
    await this.#queue(size).add(order.routine, order, { ...JOB_OPTIONS, jobId });
  }

  async cancel(size: Size, jobId: string): Promise<void> {
    if ((await this.#queue(size).remove(jobId)) === 0) await this.#redis.publish(cancelChannel(this.#id), jobId);
  }

  async has(size: Size, jobId: string): Promise<boolean> {
    return (await this.#redis.exists(this.#queue(size).toKey(jobId))) === 1;
  }

  /** The jobs that workers have begun, each with its worker's name. */
  async begun(): Promise<Map<string | undefined, string | undefined>> {
    const jobs = await Promise.all(SIZES.map((size) => this.#queue(size).getActive()));
    return new Map(jobs.flat().map((job) => [job?.id, job?.processedBy]));
  }

  /** An answer can have megabytes, and BullMQ would keep thousands. */
  async forgetHeard(): Promise<void> {
    const heard = [...this.#heard];
    this.#heard.clear();
    for (const [size, eventId] of heard) await this.#redis.xtrim(this.#queue(size).toKey("events"), "MINID", eventId);
  }

  /** Deletes all that Redis holds for the `serve` with this id. */
  async erase(id: string): Promise<void> {
    for (const size of SIZES) {
      const queue = this.#open(id, size);
      await queue.obliterate({ force: true }).finally(() => queue.close());
    }
  }

  async close(): Promise<void> {
    const closing = [...this.#events, ...Object.values(this.#queues ?? {})].map((each) => each.close());
    await briefly(Promise.allSettled([...closing, this.erase(this.#id)]));
    this.#closed.abort();
  }
}
