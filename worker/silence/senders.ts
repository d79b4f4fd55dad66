import { randomUUID } from "node:crypto";
import { type Arrived, loadRhythms, saveRhythms } from "../../storage/catalog/arrivals.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { addArrival, firstBeat, type Rhythm, usualGap } from "./rhythm.ts";

/** What files come from: a path whose file grows or is overwritten, or else a dataset. */
export interface Sender extends Rhythm {
  key: string;
  routine: string;
  path?: string;
  /** For a dataset: one of its kinds. */
  kindId?: string;
  /** For a dataset: its last arrival was at a path that is followed by itself, and that tells of its own silence. */
  isSpokenFor?: boolean;
  /** Its silence has been told. */
  isTold?: boolean;
}

/** Beyond these, the paths that have been still for longest are forgotten, first those that never were regular. */
const MOST_PATHS = 2_000;

/** The same for `log-0314.csv` and `log-0315.csv`. */
function seriesOf(routine: string, path: string): string {
  return `${routine}\n${path.replace(/\d+/g, "0")}`;
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The rhythm of each sender, kept in the catalog. */
export class Senders {
  readonly #catalog: Catalog;
  readonly #all: Map<string, Sender>;
  readonly #bySeries = new Map<string, Set<Sender>>();
  readonly #unsaved = new Set<string>();

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    this.#all = loadRhythms(catalog);
    for (const sender of this.#all.values()) this.#index(sender);
  }

  get all(): Sender[] {
    return [...this.#all.values()];
  }

  /** The sender of a file, which is new if the file has come for the second time. */
  ofPath({ routine, path, at, isAgain }: Arrived): Sender | undefined {
    if (path === null) return undefined;
    const series = [...(this.#bySeries.get(seriesOf(routine, path)) ?? [])];
    const own = series.find((each) => each.path === path);
    if (own) return own;
    if (isAgain) return this.add({ routine, path }, at);
    // A logger that begins a file each day has not fallen silent. Its new file goes on from the one most like it.
    const likeness = (each: Sender): number => sharedStart(each.path as string, path);
    const [earlier] = series
      .filter(({ lastAt }) => lastAt < at)
      .sort((a, b) => likeness(b) - likeness(a) || b.lastAt - a.lastAt);
    return earlier && Object.assign(earlier, { path });
  }

  add(identity: Pick<Sender, "routine" | "path" | "kindId">, at: number): Sender {
    const sender = { key: randomUUID(), ...identity, ...firstBeat(at) };
    this.#all.set(sender.key, sender);
    this.#index(sender);
    this.touch(sender);
    return sender;
  }

  /** Says whether the arrival was news. */
  note(sender: Sender, at: number, beatMs: number, isCatchingUp: boolean): boolean {
    if (at <= sender.lastAt) return false;
    addArrival(sender, at, beatMs, isCatchingUp);
    this.touch(sender);
    return true;
  }

  /** Call it after changing a sender. */
  touch({ key }: Sender): void {
    this.#unsaved.add(key);
  }

  forget(sender: Sender): void {
    this.#all.delete(sender.key);
    this.touch(sender);
    const name = seriesOf(sender.routine, sender.path ?? "");
    const series = this.#bySeries.get(name);
    if (series?.delete(sender) && series.size === 0) this.#bySeries.delete(name);
  }

  save(): void {
    const isRegular = (sender: Sender): number => Number(usualGap(sender) !== undefined);
    const paths = this.#all.size > MOST_PATHS ? this.all.filter(({ path }) => path !== undefined) : [];
    paths.sort((a, b) => isRegular(b) - isRegular(a) || b.lastAt - a.lastAt);
    for (const sender of paths.slice(MOST_PATHS)) this.forget(sender);
    if (this.#unsaved.size === 0) return;
    saveRhythms(
      this.#catalog,
      [...this.#unsaved].map((key) => [key, this.#all.get(key)]),
    );
    this.#unsaved.clear();
  }

  #index(sender: Sender): void {
    if (sender.path === undefined) return;
    const name = seriesOf(sender.routine, sender.path);
    this.#bySeries.set(name, (this.#bySeries.get(name) ?? new Set<Sender>()).add(sender));
  }
}
