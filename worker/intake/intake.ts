import { Gate } from "../../runtime/gate.ts";
import { codeOf, messageOf } from "../../runtime/system-error.ts";
import { newId } from "../../storage/catalog/catalog.ts";
import { insertFile, type StoredFile } from "../../storage/catalog/files.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import { syncFolder } from "../../storage/disk/sync-folder.ts";
import type { Store } from "../../storage/store.ts";
import type { FileCopy } from "../../storage/stored-files.ts";
import { folderInode } from "../capture/sighting.ts";
import type { Original } from "../runs/execute.ts";
import type { HeadStart } from "../runs/head-start.ts";
import type { Scheduler } from "../runs/scheduler.ts";
import type { Arrival, Outcome } from "./arrival.ts";
import { type ExamineContext, type Examined, examine } from "./examine.ts";
import { isCutGzip } from "./unfinished.ts";
import { type Candidates, candidatesFor, continuedSource, recordVersion } from "./versions.ts";

const GROUP_FILES = 64;
const GROUP_BYTES = 4 << 20;
/** While one group waits for the disk, the next is read. */
const GROUPS_AT_ONCE = 2;

interface Request {
  arrival: Arrival;
  size: number;
  resolve(outcome: Outcome): void;
}

function outcomeOf(error: unknown, arrival: Arrival): Outcome {
  const isOwnPath = (error as NodeJS.ErrnoException).path === arrival.path;
  const code = codeOf(error) ?? "";
  if (isOwnPath && ["ENOENT", "ENOTDIR", "ELOOP"].includes(code)) return { kind: "missing" };
  if (isOwnPath && ["EACCES", "EPERM", "EBUSY"].includes(code)) {
    return { kind: "trouble", reason: `it may not be read, or another program has locked it (${code})` };
  }
  return { kind: "trouble", reason: `it could not be stored (${messageOf(error)})` };
}

function isSame(a: Candidates, b: Candidates): boolean {
  const keyOf = ({ atPath, renamed }: Candidates): string =>
    [atPath?.id, atPath?.version, renamed?.id, renamed?.version].join();
  return keyOf(a) === keyOf(b);
}

/** Copies files into the store and records their runs. Small files share one round of syncs and one transaction. */
export class Intake {
  readonly #store: Store;
  readonly #scheduler: Scheduler;
  readonly #stop = new AbortController();
  readonly #large = new Gate(1);
  readonly #pending = new Set<Promise<unknown>>();
  #small: Request[] = [];
  #groups = 0;
  #isDue = false;

  constructor(store: Store, scheduler: Scheduler) {
    this.#store = store;
    this.#scheduler = scheduler;
  }

  /** Never rejects. When it says `taken`, the copy is durable and any run is queued. `size` is only a guide. */
  take(arrival: Arrival, size: number): Promise<Outcome> {
    return new Promise((resolve) => {
      const request = { arrival, size, resolve };
      if (size > SMALL_FILE_BYTES) this.#track(this.#large.pass(() => this.#takeGroup([request])));
      else this.#small.push(request);
      this.#nextGroupSoon();
    });
  }

  async close(): Promise<void> {
    this.#stop.abort();
    for (const { resolve } of this.#small.splice(0)) resolve({ kind: "changed" });
    await Promise.all(this.#pending);
  }

  #track(work: Promise<unknown>): void {
    this.#pending.add(work);
    void work.then(() => this.#pending.delete(work));
  }

  #nextGroupSoon(): void {
    if (this.#isDue || this.#small.length === 0 || this.#groups >= GROUPS_AT_ONCE) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      let count = 0;
      for (let bytes = 0; count < Math.min(GROUP_FILES, this.#small.length) && bytes < GROUP_BYTES; count++) {
        bytes += this.#small[count].size;
      }
      if (count === 0) return;
      this.#groups++;
      const group = this.#takeGroup(this.#small.splice(0, count)).then(() => {
        this.#groups--;
        this.#nextGroupSoon();
      });
      this.#track(group);
      this.#nextGroupSoon();
    });
  }

  async #takeGroup(requests: Request[]): Promise<void> {
    const inodes = new Map<string, bigint | undefined>();
    const inodeOf = (folder: string): bigint | undefined =>
      inodes.get(folder) ?? inodes.set(folder, folderInode(folder)).get(folder);
    const context: ExamineContext = { store: this.#store, inodeOf, signal: this.#stop.signal };
    const headStarts: HeadStart[] = [];
    const prepared = await Promise.all(requests.map(({ arrival }) => this.#prepare(context, arrival, headStarts)));
    const outcomes = this.#recordAll(requests, prepared);
    this.#scheduler.dispatch();
    for (const headStart of headStarts) headStart.dropUnlessClaimed();
    for (const [at, item] of prepared.entries()) {
      const outcome = outcomes[at];
      if (item.kind !== "examined") continue;
      if (outcome.kind === "taken" && this.#needsCopy(item)) item.copy?.keep();
      else await item.copy?.discard();
    }
    for (const [at, { resolve }] of requests.entries()) resolve(outcomes[at]);
  }

  /** Examines a file and makes its copy's bytes durable. */
  async #prepare(context: ExamineContext, arrival: Arrival, headStarts: HeadStart[]): Promise<Examined | Outcome> {
    let examined: Examined | Outcome | undefined;
    try {
      context.signal.throwIfAborted();
      const { routine, name } = arrival.matches[0];
      let headStart: HeadStart | undefined;
      const begin = (copy: FileCopy, original?: Original): void => {
        if (headStart) return;
        const file = { path: copy.path, name, growing: arrival.stillness === "writing" };
        headStart = this.#scheduler.headStart(routine, file, original);
        if (headStart) headStarts.push(headStart);
        if (headStart && original) copy.bypassCache();
      };
      examined = await examine({ onNewFile: begin, ...context }, arrival);
      if (examined.kind !== "examined" || !examined.copy) return examined;
      const { copy, content, candidates, stillness } = examined;
      if (content.size > SMALL_FILE_BYTES && !candidates[0].atPath && !candidates[0].renamed) begin(copy);
      // From here on, `#isCut` hears of a stop.
      context.signal.throwIfAborted();
      const checksGzip = examined.isGzip && stillness !== "final";
      const [isCut] = await Promise.all([checksGzip && this.#isCut(copy, content.size, headStart), copy.finish()]);
      context.signal.throwIfAborted();
      if (!isCut) return examined;
      await copy.discard();
      return { kind: "unfinished", reason: "its gzip stream has not ended" };
    } catch (error) {
      if (examined?.kind === "examined") await examined.copy?.discard();
      return context.signal.aborted ? { kind: "changed" } : outcomeOf(error, arrival);
    }
  }

  /** A job that has read a gzip file has unpacked it, which then need not be done twice. */
  async #isCut(copy: FileCopy, size: number, headStart: HeadStart | undefined): Promise<boolean> {
    const { signal } = this.#stop;
    const drop = (): void => headStart?.dropUnlessClaimed();
    signal.addEventListener("abort", drop);
    const isWhole = await headStart?.hasReadAll();
    signal.removeEventListener("abort", drop);
    return !isWhole && isCutGzip(copy.path, size, signal);
  }

  #needsCopy({ candidates, content }: Examined): boolean {
    return candidates.some((each) => continuedSource(each, content)?.size !== content.size);
  }

  #recordAll(requests: Request[], prepared: (Examined | Outcome)[]): Outcome[] {
    const record = (): Outcome[] =>
      prepared.map((item, at) => (item.kind === "examined" ? this.#record(requests[at].arrival, item) : item));
    try {
      if (prepared.every(({ kind }) => kind !== "examined")) return record();
      if (prepared.some((item) => item.kind === "examined" && item.copy)) syncFolder(this.#store.filesDirectory);
      return this.#store.catalog.write(record);
    } catch (error) {
      return prepared.map((item, at) => (item.kind === "examined" ? outcomeOf(error, requests[at].arrival) : item));
    }
  }

  #record({ matches }: Arrival, examined: Examined): Outcome {
    const { catalog } = this.#store;
    const { content, stillness, copy } = examined;
    const candidates = matches.map((match) => candidatesFor(catalog, match, content.identity));
    if (!candidates.every((now, at) => isSame(now, examined.candidates[at]))) return { kind: "changed" };
    let file: StoredFile | undefined;
    if (this.#needsCopy(examined)) {
      if (!copy) return { kind: "changed" };
      const checksum = content.checksums.get(content.size) as string;
      file = { id: newId(), name: matches[0].name, storedName: copy.storedName, size: content.size, checksum };
      insertFile(catalog, file);
    }
    const reading = { content, stillness, file };
    const sources = matches.map((match, at) =>
      recordVersion(catalog, match, candidates[at], reading, this.#scheduler.owner),
    );
    const { stamp, identity, place } = content;
    return { kind: "taken", stamp, identity, place, growing: sources.some(({ growing }) => growing), sources };
  }
}
