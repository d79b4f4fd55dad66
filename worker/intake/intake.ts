import type { Routine } from "../../config/config.ts";
import { newId } from "../../storage/catalog/catalog.ts";
import { insertFile, type StoredFile } from "../../storage/catalog/files.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import { digestFile } from "../../storage/disk/digest.ts";
import { DurableFile } from "../../storage/disk/durable-file.ts";
import { syncFolder } from "../../storage/disk/sync-folder.ts";
import type { Store } from "../../storage/store.ts";
import { storedPath } from "../../storage/stored-files.ts";
import { notStored } from "../capture/capture.ts";
import type { Match } from "../match.ts";
import type { Scheduler } from "../runs/scheduler.ts";
import type { Arrival, NamedMatch, Obstacle, Taken } from "./arrival.ts";
import { type Candidates, candidatesFor, checksumOf, continuedSource, recordVersion } from "./versions.ts";

const GROUP_FILES = 64;
/** While one group waits for the disk, the next is prepared. */
const GROUPS_AT_ONCE = 2;

type Outcome = Taken | Obstacle;

interface Request {
  arrival: Arrival;
  resolve(outcome: Outcome): void;
}

/** An arrival that only has to be written to the catalog. */
interface Prepared {
  kind: "prepared";
  arrival: Arrival;
  matches: Match[];
  /** For each match. */
  candidates: Candidates[];
  /** Whether its copy holds anything new. If so, the copy's bytes are durable. */
  keepsCopy: boolean;
}

function keyOf({ atPath, elsewhere }: Candidates): string {
  return [atPath?.id, atPath?.version, elsewhere?.id, elsewhere?.version].join();
}

/** Records captured files and queues their runs. Small files share one round of syncs and one transaction. */
export class Intake {
  readonly #store: Store;
  readonly #routines: ReadonlyMap<string, Routine>;
  readonly #scheduler: Scheduler;
  readonly #pending = new Set<Promise<unknown>>();
  readonly #urgent: Request[] = [];
  readonly #backlog: Request[] = [];
  #groups = 0;
  #isDue = false;

  constructor(store: Store, routines: ReadonlyMap<string, Routine>, scheduler: Scheduler) {
    this.#store = store;
    this.#routines = routines;
    this.#scheduler = scheduler;
  }

  matchesOf(matches: readonly NamedMatch[]): Match[] {
    return matches.map(({ routine, name, key }) => ({ routine: this.#routines.get(routine) as Routine, name, key }));
  }

  /** Never rejects. When it says `taken`, the copy is durable and any run is queued. */
  take(arrival: Arrival): Promise<Outcome> {
    const taking = new Promise<Outcome>((resolve) => {
      const request = { arrival, resolve };
      if ((arrival.content?.size ?? 0) > SMALL_FILE_BYTES) void this.#takeGroup([request]);
      else (arrival.isUrgent ? this.#urgent : this.#backlog).push(request);
      this.#nextGroupSoon();
    });
    this.#pending.add(taking);
    return taking.finally(() => this.#pending.delete(taking));
  }

  /** Waits for what it has been given, since a capture may be all that is left of a file. */
  async close(): Promise<void> {
    await Promise.all(this.#pending);
  }

  #nextGroupSoon(): void {
    if (this.#isDue || this.#urgent.length + this.#backlog.length === 0 || this.#groups >= GROUPS_AT_ONCE) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      const requests = this.#urgent.splice(0, GROUP_FILES);
      requests.push(...this.#backlog.splice(0, GROUP_FILES - requests.length));
      this.#groups++;
      void this.#takeGroup(requests).then(() => {
        this.#groups--;
        this.#nextGroupSoon();
      });
      this.#nextGroupSoon();
    });
  }

  async #takeGroup(requests: Request[]): Promise<void> {
    const prepared = await Promise.all(requests.map(({ arrival }) => this.#prepare(arrival).catch(notStored)));
    const outcomes = this.#recordAll(prepared);
    this.#scheduler.dispatch();
    for (const [at, { resolve }] of requests.entries()) resolve(outcomes[at]);
  }

  async #prepare(arrival: Arrival): Promise<Prepared | Obstacle> {
    const { content, isMoved } = arrival;
    const matches = this.matchesOf(arrival.matches);
    const candidates = matches.map((match) => candidatesFor(this.#store.catalog, match, arrival));
    if (isMoved && candidates.some(({ elsewhere }) => !elsewhere)) return { kind: "missing" };
    const isNew = (each: Candidates): boolean => {
      const source = continuedSource(each, arrival);
      return !source || source.size < (content?.size ?? 0);
    };
    if (!content) {
      return candidates.some(isNew)
        ? { kind: "changed" }
        : { kind: "prepared", arrival, matches, candidates, keepsCopy: false };
    }
    const path = storedPath(this.#store, content);
    const sizes = candidates.flatMap(({ atPath, elsewhere }) => [atPath?.size ?? [], elsewhere?.size ?? []].flat());
    const prefixes = sizes.filter((size) => size < content.size && !content.checksums.has(size));
    if (prefixes.length > 0) {
      const checksums = await digestFile(path, Math.max(...prefixes), { prefixes });
      for (const [size, checksum] of checksums) content.checksums.set(size, checksum);
    }
    const keepsCopy = candidates.some(isNew);
    if (keepsCopy) await new DurableFile(path, "r+").finish();
    return { kind: "prepared", arrival, matches, candidates, keepsCopy };
  }

  #recordAll(prepared: (Prepared | Obstacle)[]): Outcome[] {
    try {
      if (prepared.some((item) => item.kind === "prepared" && item.keepsCopy)) syncFolder(this.#store.filesDirectory);
      return this.#store.catalog.write(() =>
        prepared.map((item) => (item.kind === "prepared" ? this.#record(item) : item)),
      );
    } catch (error) {
      return prepared.map((item) => (item.kind === "prepared" ? notStored(error) : item));
    }
  }

  #record({ arrival, matches, candidates: assumed, keepsCopy }: Prepared): Outcome {
    const { catalog } = this.#store;
    const { content } = arrival;
    const candidates = matches.map((match) => candidatesFor(catalog, match, arrival));
    if (candidates.some((now, at) => keyOf(now) !== keyOf(assumed[at]))) return { kind: "changed" };
    let file: StoredFile | undefined;
    if (content && keepsCopy) {
      const { storedName, size } = content;
      file = { id: newId(), name: matches[0].name, storedName, size, checksum: checksumOf(content) };
      insertFile(catalog, file);
    }
    const { owner } = this.#scheduler;
    const sources = matches.map((match, at) =>
      recordVersion({ catalog, match, arrival, candidates: candidates[at], file, owner }),
    );
    return { kind: "taken", keepsCopy, growing: sources.some(({ growing }) => growing), sources };
  }
}
