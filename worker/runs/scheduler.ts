import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Routine } from "../../config/config.ts";
import { messageOf } from "../../runtime/system-error.ts";
import {
  claimRuns,
  type Owner,
  ownersOfOpenRuns,
  postponeRun,
  queuedLines,
  readyRuns,
  releaseRuns,
  requeueRun,
  runningIn,
} from "../../storage/catalog/queue.ts";
import { type RunRow, runOf } from "../../storage/catalog/runs.ts";
import type { Store } from "../../storage/store.ts";
import { copyOf } from "../../storage/stored-files.ts";
import { describeFault, quote, UserError } from "../../table/errors.ts";
import type { Published } from "../commit/close-run.ts";
import type { Report } from "../events.ts";
import { notify } from "../notify.ts";
import type { Attempts } from "./attempts.ts";
import { type Dispatcher, isSlow } from "./dispatcher.ts";
import { Executor } from "./execute.ts";
import { failRun, isSuspect, refuseCrasher, setbackLimit, verdictOn } from "./failure.ts";
import { canReadInPlace, type EarlyFile, HeadStart } from "./head-start.ts";
import { Setback } from "./setback.ts";
import { Turns } from "./turns.ts";

/** For runs that other processes queue or leave behind, and those that wait out a backoff. */
const POLL_MS = 250;
const REPEAT_AFTER_MS = 60_000;
/** How long running jobs, and then `onFailure` commands, may go on after a stop. */
const GRACE_MS = 500;

interface ActiveRun {
  run: RunRow;
  stop: AbortController;
  done: Promise<void>;
}

/** Claims queued runs from the catalog, keeps the dispatcher supplied, and decides what follows when one fails. */
export class Scheduler {
  /** Whose runs it takes. */
  readonly owner: Owner;
  readonly #store: Store;
  readonly #routines: ReadonlyMap<string, Routine>;
  readonly #attempts: Attempts;
  readonly #dispatcher: Dispatcher;
  readonly #executor: Executor;
  readonly #report: Report;
  readonly #active = new Map<number, ActiveRun>();
  /** The ids of the runs that the executor has. */
  readonly #executing = new Set<number>();
  readonly #turns = new Turns((routine) => this.#dispatcher.batchRoom?.(routine) ?? 0);
  readonly #notifying = new Set<Promise<void>>();
  /** Stops the jobs, but for one that had a head start. */
  readonly #stop = new AbortController();
  readonly #closed = new AbortController();
  readonly #poll: NodeJS.Timeout;
  #headStart: HeadStart | undefined;
  readonly #startedAt = performance.now();
  #dispatching: NodeJS.Immediate | undefined;
  #isClosing = false;
  #lastTrouble = "";
  #lastSetback = { problem: "", quietUntil: 0 };

  constructor(
    store: Store,
    routines: ReadonlyMap<string, Routine>,
    attempts: Attempts,
    owner: Owner,
    report: Report,
    apiKey?: string,
  ) {
    store.presence.enter();
    setMaxListeners(0, this.#stop.signal);
    this.owner = owner;
    this.#store = store;
    this.#routines = routines;
    this.#attempts = attempts;
    this.#dispatcher = attempts.dispatcher;
    this.#report = report;
    this.#executor = new Executor(store, attempts, owner, apiKey);
    this.#poll = setInterval(() => this.resume(), POLL_MS).unref();
  }

  /** Queues again the runs of processes that died, and its own whose end could not be recorded. Then dispatches. */
  resume(): void {
    const { catalog, presence } = this.#store;
    this.#guarded(() => {
      // A job that runs on a worker cannot be what killed `serve`.
      const mayBeCause = this.#dispatcher.isLocal === true;
      for (const owner of ownersOfOpenRuns(catalog))
        if (!presence.isAlive(owner)) releaseRuns(catalog, owner, mayBeCause);
      for (const id of runningIn(catalog, presence.id)) if (!this.#active.has(id)) requeueRun(catalog, id, this.owner);
    });
    this.dispatch();
  }

  /** Starts as many queued runs as there is room for. */
  dispatch(): void {
    if (this.#isClosing) return;
    const { catalog, presence } = this.#store;
    this.#guarded(() => {
      const ready = this.#ready();
      if (ready.length > 0) for (const run of claimRuns(catalog, ready, presence.id)) this.#start(run);
    });
  }

  #ready(): RunRow[] {
    const { catalog } = this.#store;
    const uptime = performance.now() - this.#startedAt;
    // The sizes of file, 1 for large and 0 for small, of which a suspect is running.
    const suspected = new Set([...this.#active.values()].flatMap(({ run }) => (isSuspect(run) ? run.large : [])));
    const lines = queuedLines(catalog, this.owner);
    const runs = this.#turns.choose(this.#routines, this.#dispatcher.capacity, lines, (line, most) =>
      readyRuns(catalog, this.owner, line, most, setbackLimit(uptime, suspected.has(line.large))),
    );
    const suspects = [0, 1].map((large) => runs.find((run) => run.large === large && isSuspect(run)));
    const chosen = runs.filter((run) => !isSuspect(run) || suspects.includes(run));
    if (chosen.length < runs.length) this.#dispatchSoon();
    return chosen;
  }

  #dispatchSoon(): void {
    this.#dispatching ??= setImmediate(() => {
      this.#dispatching = undefined;
      this.dispatch();
    });
  }

  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      const message = `The catalog cannot be written: ${messageOf(error)}`;
      if (message !== this.#lastTrouble) this.#report({ kind: "trouble", message });
      this.#lastTrouble = message;
    }
  }

  /** Begins the job for a new, large file, if nothing else is in its way. Its run, or `dropHeadStart`, must follow. */
  headStart(routine: Routine, file: EarlyFile): boolean {
    const { capacity, isLocal } = this.#dispatcher;
    const isBusy = this.#isClosing || this.#headStart || this.#turns.hasLargeJobs || capacity.large === 0;
    if (isBusy || routine.recipe.command || routine.run) return false;
    if (file.original && !(isLocal && canReadInPlace(file.original.path, file.path))) return false;
    if (file.inflow && (!isLocal || isSlow(routine))) return false;
    this.#headStart = new HeadStart(this.#attempts, routine, file);
    return true;
  }

  /** Stops the job for this copy, unless a run has taken it over. */
  dropHeadStart(copyPath: string | undefined): void {
    const headStart = this.#headStart;
    if (!headStart || headStart.file.path !== copyPath) return;
    this.#headStart = undefined;
    headStart.stop.abort();
    void headStart.discardIfUnused();
  }

  #claimHeadStart(run: RunRow): HeadStart | undefined {
    const headStart = this.#headStart;
    if (headStart?.routine.name !== run.routine || run.growing) return undefined;
    if (headStart.file.path !== copyOf(this.#store, run.file_id)?.path) return undefined;
    this.#headStart = undefined;
    return headStart;
  }

  #start(run: RunRow): void {
    const turn = this.#turns.begin(this.#routines.get(run.routine), run);
    const headStart = this.#claimHeadStart(run);
    const stop = headStart?.stop ?? this.#stop;
    const onJobDone = (): void => {
      turn.endJob();
      this.#dispatchSoon();
    };
    const execute = async (): Promise<Published | undefined> =>
      this.#executor.execute({ run, routine: this.#routineOf(run), signal: stop.signal, headStart, onJobDone });
    this.#executing.add(run.id);
    const done = execute()
      .finally(() => this.#executing.delete(run.id))
      .catch((error) => (stop.signal.aborted ? undefined : this.#failed(run, error)))
      .then((published) => published && this.#announce(published))
      .catch((error) => this.#report({ kind: "trouble", message: `${run.file}: ${messageOf(error)}` }))
      .finally(() => {
        this.#active.delete(run.id);
        turn.end();
        this.#dispatchSoon();
      });
    this.#active.set(run.id, { run, stop, done });
  }

  #routineOf(run: RunRow): Routine {
    refuseCrasher(run);
    const routine = this.#routines.get(run.routine);
    if (routine) return routine;
    throw new UserError({
      problem: `The config has no routine ${quote(run.routine)}`,
      fix: "Retry the run with the config that has it.",
    });
  }

  async #failed(run: RunRow, error: unknown): Promise<Published | undefined> {
    const { catalog } = this.#store;
    const { fault, again } = verdictOn(run, error, this.owner === null);
    if (again) {
      // Whatever holds up one run usually holds up thousands.
      const isNews = fault.problem !== this.#lastSetback.problem || performance.now() > this.#lastSetback.quietUntil;
      if (isNews && !(error instanceof Setback && error.kind === "waiting")) {
        this.#report({ kind: "trouble", message: `${run.file}: ${fault.problem}. Trying again.` });
        this.#lastSetback = { problem: fault.problem, quietUntil: performance.now() + REPEAT_AFTER_MS };
      }
      catalog.writeLazily(() => postponeRun(catalog, run.id, this.owner, again, fault));
      return undefined;
    }
    return this.#store.commit(() => failRun(catalog, run, fault, this.owner));
  }

  #announce({ run: row, landings, alarm, rereads = [] }: Published): void {
    const run = runOf(row);
    this.#report({ kind: "finished", run, landings });
    for (const each of rereads) this.#announce(each);
    const command = this.#routines.get(run.routine)?.onFailure;
    if (!command || !alarm) return;
    const input = { ...run, error: describeFault(alarm), fault: alarm };
    const notifying = notify(command, { option: "onFailure", about: `run ${run.id}`, input }, this.#closed.signal)
      .catch(messageOf)
      .then((message) => {
        this.#notifying.delete(notifying);
        if (message !== undefined) this.#report({ kind: "trouble", message });
      });
    this.#notifying.add(notifying);
  }

  /** A run that has ended may still be having its table's earlier files read again. */
  isExecuting(runId: number): boolean {
    return this.#executing.has(runId);
  }

  /** Resolves when the `onFailure` commands that have been set off have ended. */
  async notified(): Promise<void> {
    await Promise.all(this.#notifying);
  }

  /** Lets short jobs end, stops the rest, and gives their runs back to the queue. */
  async close(): Promise<void> {
    this.#isClosing = true;
    clearInterval(this.#poll);
    this.dropHeadStart(this.#headStart?.file.path);
    const ended = Promise.all([...this.#active.values()].map(({ done }) => done));
    await Promise.race([ended, delay(GRACE_MS, undefined, { ref: false })]);
    for (const { stop } of this.#active.values()) stop.abort();
    await ended;
    await Promise.race([this.notified(), delay(GRACE_MS, undefined, { ref: false })]);
    this.#closed.abort();
    const { catalog, presence } = this.#store;
    this.#guarded(() => releaseRuns(catalog, presence.id, false));
  }
}
