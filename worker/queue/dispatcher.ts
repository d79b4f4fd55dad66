import { statSync } from "node:fs";
import { join } from "node:path";
import type { Routine } from "../../config/config.ts";
import type { JobControl, JobRequest, JobResult } from "../../jobs/job.ts";
import { removeScratch } from "../../jobs/run/runner.ts";
import { codeOf, messageOf } from "../../runtime/system-error.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import type { Store } from "../../storage/store.ts";
import { counted } from "../../table/errors.ts";
import type { Report } from "../events.ts";
import { repeat } from "../repeat.ts";
import type { Capacity, Dispatcher } from "../runs/dispatcher.ts";
import { Setback } from "../runs/setback.ts";
import type { Link } from "./link.ts";
import { type Member, postNotice, readNotice } from "./names.ts";
import { type Answer, orderOf, resultOf } from "./orders.ts";

const POLL_MS = 250;
/** An answer may still be on its way when its job has left Redis. */
const POLLS_UNTIL_LOST = 4;
/** Workers need a moment to find a `serve` that has just started. */
const POLLS_UNTIL_ALONE = 8;

interface Sent {
  size: keyof Capacity;
  polls: number;
  missedPolls: number;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** A worker that has mounted another folder would have written its segments there. */
function checkSegments({ output }: JobRequest, { tables }: JobResult): void {
  if (output.kind !== "segments") return;
  for (const { name, bytes } of tables.flatMap(({ segments }) => segments)) {
    if (statSync(join(output.directory, name), { throwIfNoEntry: false })?.size === bytes) continue;
    throw new Setback("held-up", "What a worker wrote is not in this data folder. Check the worker's --data");
  }
}

/** Sends jobs through BullMQ to `tabledrop worker` processes. A job that gets lost fails with a `Setback`. */
export class QueueDispatcher implements Dispatcher {
  capacity: Capacity = { small: 0, large: 0 };
  readonly #store: Store;
  readonly #report: Report;
  readonly #sent = new Map<string, Sent>();
  readonly #stop = new AbortController();
  readonly #link: Promise<Link>;
  readonly #polling: Promise<void>;
  /** Undefined while Redis is away. */
  #members: Member[] | undefined;
  #earlierId: string | undefined;
  #isPosted = false;
  #count = 0;
  #pollsAlone = 0;
  #lastSaid = "";

  constructor(url: string, store: Store, routines: readonly Routine[], report: Report) {
    this.#store = store;
    this.#report = report;
    this.#link = import("./link.ts").then(
      ({ Link }) =>
        new Link(url, store.presence.id, {
          answered: (jobId, answer) => this.#sent.get(jobId)?.resolve(answer),
          stalled: (jobId) => this.#sent.get(jobId)?.reject(new Setback("crashed", "Its worker stopped answering")),
        }),
    );
    const poll = async (): Promise<number> => {
      if (!this.#isPosted) await this.#post(routines);
      await this.#poll(await this.#link);
      return POLL_MS;
    };
    this.#polling = repeat(poll, 0, this.#stop.signal);
  }

  /** How many workers there are. Undefined while Redis is away. */
  get workerCount(): number | undefined {
    return this.#members?.length;
  }

  async run(routine: Routine, request: JobRequest, { signal }: JobControl = {}): Promise<JobResult> {
    const link = await this.#link;
    signal?.throwIfAborted();
    const order = orderOf(this.#store.directory, routine, request);
    const size = statSync(request.file.path).size > SMALL_FILE_BYTES ? "large" : "small";
    const jobId = `job-${this.#count++}`;
    const abort = (): void => this.#sent.get(jobId)?.reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    const answer = await new Promise<Answer>((resolve, reject) => {
      this.#sent.set(jobId, { size, polls: 0, missedPolls: 0, resolve, reject });
      link.send(size, jobId, order).catch((error) => {
        reject(new Setback("held-up", `Redis did not take the job (${messageOf(error)})`));
      });
    })
      .catch((error) => {
        link.cancel(size, jobId).catch(() => {});
        throw error;
      })
      .finally(() => {
        this.#sent.delete(jobId);
        signal?.removeEventListener("abort", abort);
        // A worker that was lost has left its temporary files. One that is still at work may be adding to them.
        return removeScratch(request).catch(() => {});
      });
    const result = resultOf(answer);
    checkSegments(request, result);
    return result;
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await (await this.#link).close();
    await this.#polling;
  }

  #say(kind: "notice" | "trouble", message: string): void {
    if (message !== this.#lastSaid && !this.#stop.signal.aborted) this.#report({ kind, message });
    this.#lastSaid = message;
  }

  async #post(routines: readonly Routine[]): Promise<void> {
    const { directory, presence } = this.#store;
    try {
      this.#earlierId = (await readNotice(directory))?.id;
      postNotice(directory, presence.id, routines);
      this.#isPosted = true;
    } catch (error) {
      this.#say("trouble", `Workers cannot find this store's queue yet: ${messageOf(error)}`);
      this.#pollsAlone = 0;
    }
  }

  async #poll(link: Link): Promise<void> {
    try {
      const members = await link.members();
      if (members) await this.#takeBackFromGone(link, members);
      this.#setMembers(members);
      if (!members) return;
      this.#pollsAlone = members.length > 0 ? 0 : this.#pollsAlone + 1;
      if (members.length > 0) this.#say("notice", `${counted(members.length, "worker")} on Redis at ${link.address}.`);
      if (this.#pollsAlone >= POLLS_UNTIL_ALONE) {
        this.#say("trouble", `No worker is on Redis at ${link.address}, so runs wait. Start \`tabledrop worker\`.`);
      }
      await this.#takeBackLost(link);
      await link.forgetHeard();
      if (this.#earlierId) await link.erase(this.#earlierId);
      this.#earlierId = undefined;
    } catch (error) {
      this.#setMembers(undefined);
      const why = codeOf(error) ?? messageOf(error);
      this.#say("trouble", `Redis at ${link.address} cannot be used (${why}). Runs wait until it is back.`);
    }
  }

  #setMembers(members: Member[] | undefined): void {
    const total = (size: keyof Capacity): number => members?.reduce((sum, each) => sum + each.capacity[size], 0) ?? 0;
    this.#members = members;
    this.capacity = { small: total("small"), large: total("large") };
  }

  /** BullMQ would notice a dead worker too, but only when its locks have run out. */
  async #takeBackFromGone(link: Link, members: Member[]): Promise<void> {
    const names = new Set<string | undefined>(members.map(({ name }) => name));
    const gone = new Set(this.#members?.map(({ name }) => name).filter((name) => !names.has(name)));
    if (this.#sent.size === 0 || (gone.size === 0 && names.size > 0)) return;
    const begun = await link.begun();
    for (const [jobId, { reject }] of this.#sent) {
      const name = begun.get(jobId);
      if (name !== undefined && gone.has(name)) reject(new Setback("crashed", `Its worker ${name} was lost`));
      else if (name === undefined && names.size === 0) reject(new Setback("held-up", "No worker is connected"));
    }
  }

  async #takeBackLost(link: Link): Promise<void> {
    const polls = [...this.#sent].map(async ([jobId, sent]) => {
      if (sent.polls++ === 0 || (await link.has(sent.size, jobId))) return;
      if (++sent.missedPolls >= POLLS_UNTIL_LOST) sent.reject(new Setback("held-up", "Redis has lost the job"));
    });
    await Promise.all(polls);
  }
}
