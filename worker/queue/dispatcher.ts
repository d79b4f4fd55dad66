import { statSync } from "node:fs";
import { join } from "node:path";
import type { Routine } from "../../config/config.ts";
import type { JobControl, JobRequest, JobResult } from "../../jobs/job.ts";
import { removeScratch } from "../../jobs/run/runner.ts";
import { onAbort } from "../../runtime/aborting.ts";
import { messageOf } from "../../runtime/system-error.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import type { Store } from "../../storage/store.ts";
import { counted } from "../../table/errors.ts";
import type { Report } from "../events.ts";
import { repeat } from "../repeat.ts";
import { type Capacity, type Dispatcher, POOLS, type Pool, poolOf } from "../runs/dispatcher.ts";
import { Setback } from "../runs/setback.ts";
import type { Link } from "./link.ts";
import { type Member, postNotice, readNotice } from "./names.ts";
import { type Answer, orderOf, resultOf } from "./orders.ts";

const POLL_MS = 250;
/** An answer may still be on its way when its job has left Redis. */
const POLLS_UNTIL_LOST = 4;
/** Workers need a moment to find a `serve` that has just started. */
const POLLS_UNTIL_ALONE = 8;
/** An idle worker that has missed the news of a job looks for one every 5 s. */
const POLLS_UNTIL_IGNORED = 40;
const POLLS_BETWEEN_POLICY_CHECKS = 40;

interface Sent {
  pool: Pool;
  /** Whether Redis has confirmed that it took the job. */
  isTaken: boolean;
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
  capacity: Capacity = { small: 0, large: 0, slow: 0 };
  readonly #store: Store;
  readonly #report: Report;
  readonly #sent = new Map<string, Sent>();
  readonly #stop = new AbortController();
  readonly #link: Promise<Link>;
  readonly #polling: Promise<void>;
  /** Undefined while Redis is away. */
  #members: Member[] | undefined;
  #earlierId: string | undefined;
  #routines: readonly Routine[];
  #posted: readonly Routine[] | undefined;
  #polls = 0;
  #policy: string | undefined;
  /** For each pool, the polls in a row at which jobs waited and no worker had one. */
  readonly #pollsIgnored = new Map<Pool, number>();
  #count = 0;
  #pollsAlone = 0;
  #lastSaid = "";

  constructor(url: string, store: Store, routines: readonly Routine[], report: Report) {
    this.#store = store;
    this.#report = report;
    this.#routines = routines;
    this.#link = import("./link.ts").then(
      ({ Link }) =>
        new Link(url, store.presence.id, {
          answered: (jobId, answer) => this.#sent.get(jobId)?.resolve(answer),
          stalled: (jobId) => this.#sent.get(jobId)?.reject(new Setback("crashed", "Its worker stopped answering")),
        }),
    );
    const poll = async (): Promise<number> => {
      const link = await this.#link;
      if (this.#posted !== this.#routines) await this.#post(link, this.#routines);
      await this.#poll(link);
      return POLL_MS;
    };
    this.#polling = repeat(poll, 0, this.#stop.signal);
  }

  /** How many workers there are. Undefined while Redis is away. */
  get workerCount(): number | undefined {
    return this.#members?.length;
  }

  /** Whether there are workers, and they take the jobs that are sent. */
  get hasWorkers(): boolean {
    return Boolean(this.workerCount) && [...this.#pollsIgnored.values()].every((polls) => polls < POLLS_UNTIL_IGNORED);
  }

  /** Tells the workers which routines are in force from now on. */
  setRoutines(routines: readonly Routine[]): void {
    this.#routines = routines;
  }

  async run(routine: Routine, request: JobRequest, { signal }: JobControl = {}): Promise<JobResult> {
    const link = await this.#link;
    signal?.throwIfAborted();
    const order = orderOf(this.#store.directory, routine, request);
    const pool = poolOf(routine, statSync(request.file.path).size > SMALL_FILE_BYTES);
    const jobId = `job-${this.#count++}`;
    using _listener = onAbort(signal, () => this.#sent.get(jobId)?.reject(signal?.reason));
    const answer = await new Promise<Answer>((resolve, reject) => {
      const sent = { pool, isTaken: false, missedPolls: 0, resolve, reject };
      this.#sent.set(jobId, sent);
      link.send(pool, jobId, order).then(
        () => (sent.isTaken = true),
        (error) => reject(new Setback("held-up", `Redis did not take the job (${messageOf(error)})`)),
      );
    })
      .catch((error) => {
        link.cancel(pool, jobId).catch(() => {});
        throw error;
      })
      .finally(() => {
        this.#sent.delete(jobId);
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

  async #post(link: Link, routines: readonly Routine[]): Promise<void> {
    const { directory, presence } = this.#store;
    try {
      if (!this.#posted) this.#earlierId = (await readNotice(directory))?.id;
      postNotice(directory, presence.id, link.database, routines);
      this.#posted = routines;
    } catch (error) {
      this.#say("trouble", `Workers cannot find this store's queue yet: ${messageOf(error)}`);
      this.#pollsAlone = 0;
    }
  }

  async #poll(link: Link): Promise<void> {
    try {
      const all = await link.members();
      if (!all) return this.#setMembers(undefined);
      const members = all.filter(({ database }) => database === link.database);
      await this.#takeBackFromGone(link, members);
      await this.#takeBackLost(link);
      // This comes before the probe, because it is what can make room in a Redis that is full.
      await link.forgetHeard();
      await link.probe();
      this.#setMembers(members);
      this.#sayWho(
        link,
        members.length,
        all.find((each) => !members.includes(each)),
      );
      if (this.#polls++ % POLLS_BETWEEN_POLICY_CHECKS === 0) await this.#checkPolicy(link);
      if (this.#earlierId) await link.erase(this.#earlierId);
      this.#earlierId = undefined;
    } catch (error) {
      this.#setMembers(undefined);
      this.#say("trouble", link.describeRefusal(error));
    }
  }

  /** `stray` is a worker on another database. */
  #sayWho({ address, database }: Link, count: number, stray: Member | undefined): void {
    this.#pollsAlone = count > 0 ? 0 : this.#pollsAlone + 1;
    const workers = `${counted(count, "worker")} on Redis at ${address}`;
    if (stray) {
      const where = `${stray.name} uses database ${stray.database}, and serve uses ${database}`;
      this.#say("trouble", `${workers}. The worker ${where}, so it gets no jobs. Give both the same URL.`);
    } else if (this.hasWorkers) this.#say("notice", `${workers}.`);
    else if (count > 0) this.#say("trouble", `${workers}, but jobs are not taken. The workers' logs may say why.`);
    else if (this.#pollsAlone >= POLLS_UNTIL_ALONE) {
      this.#say("trouble", `No worker is on Redis at ${address}, so runs wait. Start \`tabledrop worker\`.`);
    }
  }

  async #checkPolicy(link: Link): Promise<void> {
    const policy = (await link.evictionPolicy()) ?? this.#policy;
    if (policy !== this.#policy && policy !== "noeviction") {
      const problem = `Redis at ${link.address} has the maxmemory-policy ${policy}, so it drops jobs when it is full`;
      this.#report({ kind: "trouble", message: `${problem}. They are sent again, but late. Set it to noeviction.` });
    }
    this.#policy = policy;
  }

  #setMembers(members: Member[] | undefined): void {
    const total = (pool: Pool): number => members?.reduce((sum, each) => sum + each.capacity[pool], 0) ?? 0;
    this.#members = members;
    this.capacity = { small: total("small"), large: total("large"), slow: total("slow") };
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

  /** A Redis that is short of memory may drop any key: a job, or a list with many. */
  async #takeBackLost(link: Link): Promise<void> {
    for (const pool of POOLS) {
      const own = [...this.#sent].filter(([, sent]) => sent.pool === pool && sent.isTaken);
      const { waiting, active } = own.length === 0 ? { waiting: [], active: [] } : await link.listed(pool);
      const isIgnored = waiting.length > 0 && active.length === 0;
      this.#pollsIgnored.set(pool, isIgnored ? (this.#pollsIgnored.get(pool) ?? 0) + 1 : 0);
      const listed = new Set([...waiting, ...active]);
      for (const [jobId, sent] of own) {
        if (listed.has(jobId) || ++sent.missedPolls < POLLS_UNTIL_LOST) continue;
        sent.reject(new Setback("held-up", "Redis has lost the job"));
      }
    }
  }
}
