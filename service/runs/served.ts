import { onAbort } from "../../runtime/aborting.ts";
import { latestRunOf, type Run, runOf } from "../../storage/catalog/runs.ts";
import { perService } from "../per-service.ts";
import type { Service } from "../service.ts";
import { servingOf } from "../serving/state.ts";

const POLL_MS = 4;

interface Waiter {
  sourceId: number;
  resolve(): void;
  reject(reason: unknown): void;
}

/** Attends to all the callers that have left runs in the queue with one timer and one statement, however many. */
class QueueWatch {
  readonly #service: Service;
  readonly #waiters = new Set<Waiter>();
  #timer: NodeJS.Timeout | undefined;
  #dispatching: NodeJS.Immediate | undefined;

  constructor(service: Service) {
    this.#service = service;
  }

  dispatchSoon(): void {
    this.#dispatching ??= setImmediate(() => {
      this.#dispatching = undefined;
      servingOf(this.#service)?.scheduler.dispatch();
    });
  }

  /** Resolves when the source has no open run. */
  async idle(sourceId: number, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    let waiter!: Waiter;
    const ended = new Promise<void>((resolve, reject) => {
      waiter = { sourceId, resolve, reject };
    });
    using _listener = onAbort(signal, () => waiter.reject(signal?.reason));
    this.#waiters.add(waiter);
    this.#timer ??= setTimeout(() => this.#look(), POLL_MS);
    await ended.finally(() => this.#waiters.delete(waiter));
  }

  #look(): void {
    const waiters = [...this.#waiters];
    this.#timer = waiters.length > 0 ? this.#timer?.refresh() : undefined;
    const sql = `SELECT key FROM json_each(?)
      WHERE NOT EXISTS (SELECT 1 FROM runs WHERE source_id = value AND +finished_at IS NULL)`;
    try {
      const sourceIds = JSON.stringify(waiters.map(({ sourceId }) => sourceId));
      for (const { key } of this.#service.store.catalog.all<{ key: number }>(sql, sourceIds)) waiters[key].resolve();
    } catch (error) {
      for (const { reject } of waiters) reject(error);
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#dispatching);
    for (const { reject } of this.#waiters) reject(new DOMException("The service has stopped.", "AbortError"));
  }
}

const watchOf = perService((service) => new QueueWatch(service));

/** Has runs that were just queued start without waiting for the next poll, if this process serves the store. */
export function dispatchSoon(service: Service): void {
  watchOf(service).dispatchSoon();
}

/** The latest run of each source, once whichever process serves the store has ended it. */
export async function servedRuns(service: Service, sourceIds: readonly number[], signal?: AbortSignal): Promise<Run[]> {
  dispatchSoon(service);
  for (const id of sourceIds) await watchOf(service).idle(id, signal);
  return sourceIds.flatMap((id) => latestRunOf(service.store.catalog, id) ?? []).map(runOf);
}
