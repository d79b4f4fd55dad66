import type { Routine } from "../../config/config.ts";
import { type Arrived, arrivalsAfter, hasUnreadArrival, lastRowsOfKind } from "../../storage/catalog/arrivals.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { changeMark } from "../../storage/catalog/changes.ts";
import { type DatasetGroup, datasetGroups } from "../../storage/catalog/datasets.ts";
import { isoTime } from "../../storage/catalog/fields.ts";
import type { Age } from "../events.ts";
import { longestNormalSilence, usualGap } from "./rhythm.ts";
import { type Sender, Senders } from "./senders.ts";

/** A file that never rests is read only once in 5 × `settleMs`, so a shorter silence may be none. */
const LEAST_SILENCE_IN_SETTLES = 10;
const LEAST_SILENCE_MS = 3_000;
const LEAST_BEAT_MS = 100;
/** After a start, files that came meanwhile have yet to be found. */
const CATCHING_UP_MS = 120_000;
/** A logger that was retired leaves the list this long after it became overdue. */
const FORGOTTEN_AFTER_MS = 30 * 86_400_000;
const SAVE_EVERY_MS = 10_000;

export interface SilenceNews {
  fellSilent: Age[];
  cameBack: Age[];
}

/** Learns how regularly files and datasets arrive, and finds those that are overdue. It is given the time. */
export class Silence {
  readonly #catalog: Catalog;
  readonly #routines: () => readonly Routine[];
  readonly #senders: Senders;
  readonly #startedAt: number;
  #mark: number;
  #savedAt: number;
  /** Each kind's dataset, as it was when a kind was last new. */
  #groups = new Map<string, DatasetGroup>();
  #datasetSenders = new Map<DatasetGroup, Sender>();

  constructor(catalog: Catalog, routines: () => readonly Routine[], now: number) {
    this.#catalog = catalog;
    this.#routines = routines;
    this.#senders = new Senders(catalog);
    this.#mark = changeMark(catalog);
    this.#startedAt = now;
    this.#savedAt = now;
  }

  /** Takes in what has arrived since the last look. Each silence is given once, also across restarts. */
  look(now: number): SilenceNews {
    const catalog = this.#catalog;
    const [mark, arrivals] = catalog.read(() => [changeMark(catalog), arrivalsAfter(catalog, this.#mark)] as const);
    if (arrivals.some(({ kindId }) => kindId !== null && !this.#groups.has(kindId))) this.#regroup();
    this.#mark = mark;
    const back = arrivals.flatMap((arrival) => this.#note(arrival));
    const silent = this.#senders.all.filter((sender) => !sender.isTold && this.#isOverdue(sender, now));
    if (silent.some(({ kindId }) => kindId !== undefined)) this.#regroup();
    for (const sender of silent) this.#senders.touch(Object.assign(sender, { isTold: true }));
    if (silent.length + back.length > 0 || now - this.#savedAt > SAVE_EVERY_MS) this.save(now);
    const ages = (senders: Sender[]): Age[] => senders.flatMap((sender) => this.#ageOf(sender, now) ?? []);
    return { fellSilent: ages(silent.filter(({ isSpokenFor }) => !isSpokenFor)), cameBack: ages(back) };
  }

  /** The files that arrive regularly, and then every dataset of the config's routines. */
  ages(now: number): Age[] {
    this.#regroup();
    const files = this.#senders.all.filter((sender) => sender.path !== undefined && this.#limitOf(sender));
    const datasets = [...new Set(this.#groups.values())].map(
      (group): Sender | Pick<Sender, "routine" | "kindId" | "lastAt"> => {
        const { routine, kinds, id } = group;
        const lastRows = (): number =>
          Math.max(...kinds.map((kind) => lastRowsOfKind(this.#catalog, kind.id, routine)));
        return this.#datasetSenders.get(group) ?? { routine, kindId: id, lastAt: lastRows() };
      },
    );
    return [...files, ...datasets].flatMap((sender) => this.#ageOf(sender, now) ?? []);
  }

  save(now: number): void {
    for (const sender of this.#senders.all) {
      if (now - sender.lastAt > (this.#limitOf(sender) ?? FORGOTTEN_AFTER_MS) + FORGOTTEN_AFTER_MS)
        this.#senders.forget(sender);
    }
    this.#savedAt = now;
    try {
      this.#senders.save();
    } catch {
      // A full disk must not keep a silence from being told. They are saved the next time.
    }
  }

  #routineOf({ routine }: { routine: string }): Routine | undefined {
    return this.#routines().find(({ name }) => name === routine);
  }

  /** Datasets merge as files link them, and go with their tables. Each keeps the sender that was heard last. */
  #regroup(): void {
    const groups = datasetGroups(this.#catalog);
    this.#groups = new Map(groups.flatMap((group) => group.kinds.map(({ id }) => [id, group])));
    this.#datasetSenders = new Map();
    for (const sender of this.#senders.all.sort((a, b) => b.lastAt - a.lastAt)) {
      if (sender.kindId === undefined) continue;
      const group = this.#groups.get(sender.kindId);
      if (group && !this.#datasetSenders.has(group)) this.#datasetSenders.set(group, sender);
      else this.#senders.forget(sender);
    }
  }

  /** Gives the senders whose silence this ends. */
  #note(arrival: Arrived): Sender[] {
    const { routine, kindId, at } = arrival;
    const beatMs = Math.max(LEAST_BEAT_MS, this.#routineOf(arrival)?.settleMs ?? 0);
    const file = this.#senders.ofPath(arrival);
    const group = this.#groups.get(kindId ?? "");
    if (group && !this.#datasetSenders.has(group))
      this.#datasetSenders.set(group, this.#senders.add({ routine, kindId: kindId as string }, at));
    const dataset = group && this.#datasetSenders.get(group);
    const back: Sender[] = [];
    for (const sender of [file, dataset]) {
      if (!sender) continue;
      const isCatchingUp = sender.lastAt < this.#startedAt && at < this.#startedAt + CATCHING_UP_MS;
      if (!this.#senders.note(sender, at, beatMs, isCatchingUp)) continue;
      if (sender.isTold && !sender.isSpokenFor) back.push(sender);
      sender.isTold = false;
      // A table's kind changes with its columns, and the old kind is then in no dataset.
      if (sender === dataset) Object.assign(sender, { kindId, isSpokenFor: file && this.#limitOf(file) !== undefined });
    }
    return back;
  }

  /** How long it may be silent. Undefined if it is not known to be regular. */
  #limitOf(sender: Sender): number | undefined {
    const routine = this.#routineOf(sender);
    if (!routine) return undefined;
    const learned = longestNormalSilence(sender);
    const least = Math.max(LEAST_SILENCE_MS, routine.settleMs * LEAST_SILENCE_IN_SETTLES);
    // A limit that the user gives holds for a dataset from its first file on.
    if (routine.silentAfterMs !== undefined && (learned || sender.path === undefined)) return routine.silentAfterMs;
    return learned && Math.max(learned, least);
  }

  #isOverdue(sender: Sender, now: number): boolean {
    if (sender.isTold) return true;
    const limit = this.#limitOf(sender);
    if (limit === undefined) return false;
    const dueAt = Math.max(sender.lastAt + limit, this.#startedAt + Math.min(limit, CATCHING_UP_MS));
    // A file that waits in the queue has arrived, even if the workers are away.
    return now > dueAt && !hasUnreadArrival(this.#catalog, sender.routine, sender.path, dueAt);
  }

  #ageOf(given: Sender | Pick<Sender, "routine" | "kindId" | "lastAt">, now: number): Age | undefined {
    const sender = "gaps" in given ? given : undefined;
    const name = sender?.path ?? this.#groups.get(given.kindId ?? "")?.name;
    if (name === undefined || !this.#routineOf(given)) return undefined;
    const seconds = (ms: number | undefined): number | undefined => ms && Math.round(ms) / 1000;
    return {
      kind: sender?.path === undefined ? "dataset" : "source",
      routine: given.routine,
      name,
      lastArrivalAt: isoTime(given.lastAt),
      ageSeconds: Math.max(0, now - given.lastAt) / 1000,
      usualGapSeconds: seconds(sender && usualGap(sender)),
      overdueAfterSeconds: seconds(sender && this.#limitOf(sender)),
      isOverdue: sender !== undefined && this.#isOverdue(sender, now),
    };
  }
}
