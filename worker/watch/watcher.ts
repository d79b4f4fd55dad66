import { basename, dirname, isAbsolute, join } from "node:path";
import type { Routine } from "../../config/config.ts";
import { codeOf, messageOf } from "../../runtime/system-error.ts";
import { endSource, presentSources, sourceAt } from "../../storage/catalog/sources.ts";
import { clearWaiting } from "../../storage/catalog/waiting.ts";
import type { Store } from "../../storage/store.ts";
import { deviceAt, folderInode, isOnDevice, look, placeOf, stampOf } from "../capture/sighting.ts";
import type { Report } from "../events.ts";
import type { Intake } from "../intake/intake.ts";
import { isIgnoredFile, isIgnoredFolder, type Match, takesName, watchersOf } from "../match.ts";
import { repeat } from "../repeat.ts";
import { moveIfDone } from "./after.ts";
import { Mounts, watchedFolders } from "./folders.ts";
import { Hints } from "./hints.ts";
import { settleOf, type TimingRule } from "./timing.ts";
import { Tracker } from "./tracker.ts";
import { type Visitor, walk } from "./walk.ts";

/** Scans may take this share of the time, up to the longest pause. */
const SCAN_SHARE = 0.01;
const LONGEST_PAUSE_MS = 120_000;

/** Finds the files in the routines' folders that are new, changed or gone. */
export class Watcher {
  readonly #store: Store;
  readonly #routines: readonly Routine[];
  readonly #timing: TimingRule;
  readonly #report: Report;
  readonly #tracker: Tracker;
  readonly #hints: Hints;
  readonly #hinted = new Set<string>();
  readonly #stop = new AbortController();
  /** The known files that the last scan did not find. */
  #missing = new Set<string>();
  /** What was last said about each path, so that it is said once. */
  readonly #troubles = new Map<string, string>();
  readonly #mounts = new Mounts();
  #scanning: Promise<void> | undefined;
  /** The rest of a flood is left to a scan, which then must not wait for its turn. */
  #hasDroppedHints = false;

  constructor(store: Store, routines: readonly Routine[], intake: Intake, timing: TimingRule, report: Report) {
    this.#store = store;
    this.#routines = routines;
    this.#timing = timing;
    this.#report = report;
    this.#tracker = new Tracker(store.catalog, intake, timing, report);
    this.#hints = new Hints(
      (path) => this.#hint(path),
      (error) =>
        this.#trouble(
          "",
          `Changes are found only by scanning, because the system does not report them: ${codeOf(error) ?? messageOf(error)}`,
        ),
    );
  }

  /** Resolves after the first scan. */
  async start(): Promise<void> {
    clearWaiting(this.#store.catalog);
    this.#recall();
    const first = this.#scan();
    const { scan: tick } = this.#timing(0);
    this.#scanning = first.then((firstPause) => {
      let dueAt = performance.now() + firstPause - tick / 2;
      const scanIfDue = async (): Promise<number> => {
        if (!this.#hasDroppedHints && performance.now() < dueAt) return tick;
        this.#hasDroppedHints = false;
        dueAt = (await this.#scan()) + performance.now() - tick / 2;
        return tick;
      };
      return repeat(scanIfDue, tick, this.#stop.signal);
    });
    await first;
  }

  /** Whether every watched folder was there at the last scan. */
  get hasAllFolders(): boolean {
    return watchedFolders(this.#routines).every((folder) => !this.#troubles.has(folder));
  }

  async close(): Promise<void> {
    this.#stop.abort();
    this.#tracker.close();
    await Promise.all([this.#hints.close(), this.#scanning]);
  }

  /** Loads the stamps from the catalog, so that a restart reads no file again. */
  #recall(): void {
    const { known } = this.#tracker;
    const since = performance.now();
    const counts = new Map<string, number>();
    for (const routine of this.#routines) {
      if (routine.watch === undefined) continue;
      for (const { path: key, stamp, identity, place, growing } of presentSources(this.#store.catalog, routine.name)) {
        if (isAbsolute(key) || !takesName(routine, key)) continue;
        const path = join(routine.watch, key);
        this.#mounts.recall(routine.watch, place);
        const agrees = !growing && (known.get(path)?.stamp ?? stamp) === stamp;
        known.set(path, { stamp: agrees ? (stamp ?? "") : "", identity, place, since });
        if (this.#routines.length > 1) counts.set(path, (counts.get(path) ?? 0) + 1);
      }
    }
    // A routine that was added since has not seen the file.
    for (const [path, count] of counts) {
      if (count < watchersOf(this.#routines, path).length) Object.assign(known.get(path) ?? {}, { stamp: "" });
    }
  }

  #trouble(path: string, message: string): void {
    if (this.#troubles.get(path) !== message) this.#report({ kind: "trouble", message });
    this.#troubles.set(path, message);
  }

  #hint(path: string): void {
    // One write gives several events, and they share a look.
    if (this.#hinted.size === 0) setImmediate(() => this.#followHints());
    this.#hinted.add(path);
  }

  #followHints(): void {
    const paths = [...this.#hinted];
    this.#hinted.clear();
    if (this.#stop.signal.aborted) return;
    for (const path of paths) {
      try {
        if (this.#tracker.isFull && !this.#tracker.known.has(path)) {
          this.#hasDroppedHints = true;
          continue;
        }
        const stats = look(path);
        const matches = stats?.isFile() && !isIgnoredFile(basename(path)) ? watchersOf(this.#routines, path) : [];
        if (stats && matches.length > 0) this.#tracker.observe(path, stats, matches, true);
        const isNewFolder = stats?.isDirectory() && !this.#hints.has(path) && this.#hints.has(dirname(path));
        if (isNewFolder && !isIgnoredFolder(basename(path))) {
          void walk(path, this.#visitor(new Set(), []));
        }
      } catch {
        // The next scan reports it.
      }
    }
  }

  /** Adds the files and folders that it finds to `seen`, and the files that are due for `after` to `done`. */
  #visitor(seen: Set<string>, done: string[]): Visitor {
    const moves = this.#routines.some(({ after }) => after);
    const file = (path: string): void => {
      const known = this.#tracker.known.get(path);
      const matches = known ? undefined : watchersOf(this.#routines, path);
      if (matches?.length === 0) return;
      seen.add(path);
      try {
        const stats = look(path);
        if (!stats && path.includes("\uFFFD"))
          this.#trouble(path, `${path} cannot be opened, because its name is not UTF-8. Rename it.`);
        if (!stats?.isFile()) return;
        // A remount can renumber the device. Intake notes the new place without reading the file.
        if (known && !isOnDevice(known.place, stats.dev)) known.stamp = "";
        if (known?.stamp !== stampOf(stats))
          this.#tracker.observe(path, stats, matches ?? watchersOf(this.#routines, path), false);
        else if (moves) done.push(path);
      } catch (error) {
        this.#trouble(path, `${path} cannot be looked at (${codeOf(error)}).`);
      }
    };
    const folder = (path: string): boolean => {
      if (seen.has(path) || this.#stop.signal.aborted) return false;
      seen.add(path);
      this.#hints.add(path);
      return true;
    };
    const error = (path: string, cause: unknown): void => {
      seen.delete(path);
      if (codeOf(cause) === "ENOENT" && !watchedFolders(this.#routines).includes(path)) return;
      this.#trouble(
        path,
        `The folder ${path} cannot be read (${codeOf(cause)}). It is picked up again when it returns.`,
      );
    };
    return { file, folder, error, isBusy: () => this.#tracker.isFull, signal: this.#stop.signal };
  }

  /** Gives the pause before the next scan. */
  async #scan(): Promise<number> {
    const seen = new Set<string>();
    const done: string[] = [];
    const started = performance.now();
    const cpuBefore = process.cpuUsage();
    for (const folder of watchedFolders(this.#routines)) await walk(folder, this.#visitor(seen, done));
    const { user, system } = process.cpuUsage(cpuBefore);
    const took = Math.min(performance.now() - started, (user + system) / 1000);
    if (this.#stop.signal.aborted) return 0;
    for (const folder of watchedFolders(this.#routines)) {
      if (!seen.has(folder) || !(await this.#mounts.hasLeft(folder))) continue;
      seen.delete(folder);
      this.#trouble(
        folder,
        `The folder ${folder} seems unmounted: it is empty, and on another device. It is picked up again when it returns.`,
      );
    }
    this.#hints.keepOnly((folder) => seen.has(folder));
    for (const folder of watchedFolders(this.#routines)) {
      if (seen.has(folder) && this.#troubles.delete(folder))
        this.#report({ kind: "notice", message: `The folder ${folder} is back.` });
    }
    try {
      this.#endGone(seen);
    } catch (error) {
      this.#trouble("catalog", `The files that are gone cannot be noted: ${messageOf(error)}`);
    }
    for (const path of done) if (!this.#stop.signal.aborted) await this.#moveAway(path);
    // A busy process makes a scan look dearer than it is, so its size bounds the estimate.
    const cost = Math.min(took, seen.size * 0.02);
    return Math.min(LONGEST_PAUSE_MS, Math.max(this.#timing(0).scan, cost / SCAN_SHARE));
  }

  /** Missing from one scan may mean that it was being saved, or moved from a folder not yet listed to one that was. */
  #endGone(seen: ReadonlySet<string>): void {
    const { known } = this.#tracker;
    const { catalog } = this.#store;
    const missing = [...known.keys()].filter((path) => !seen.has(path));
    const suspected = missing.filter((path) => this.#missing.has(path));
    this.#missing = new Set(missing);
    if (suspected.length === 0) return;
    const arriving = this.#tracker.pendingIdentities();
    const gone = suspected.filter((path) => {
      const { identity = null, place } = known.get(path) ?? {};
      return (
        (identity === null || !arriving.has(identity)) &&
        !this.#tracker.isPending(path) &&
        this.#isGoneFrom(path, place, seen)
      );
    });
    if (gone.length === 0) return;
    catalog.writeLazily(() => {
      for (const { routine, key } of gone.flatMap((path) => watchersOf(this.#routines, path))) {
        const source = sourceAt(catalog, routine.name, key);
        if (source) endSource(catalog, source, false, null);
      }
    });
    for (const path of gone) known.delete(path);
  }

  /** Only a healthy folder can show that a file is gone: the one that it was in, readable, on the same device. */
  #isGoneFrom(path: string, place: string | null | undefined, seen: ReadonlySet<string>): boolean {
    const folder = watchersOf(this.#routines, path)[0]?.routine.watch;
    if (folder === undefined || !seen.has(folder)) return false;
    try {
      return placeOf(deviceAt(path), folderInode(folder)) === place && !look(path)?.isFile();
    } catch {
      return false;
    }
  }

  async #moveAway(path: string): Promise<void> {
    const known = this.#tracker.known.get(path);
    const matches: Match[] = watchersOf(this.#routines, path);
    if (!known || this.#tracker.isPending(path)) return;
    if (performance.now() - known.since < this.#timing(settleOf(matches)).after) return;
    try {
      const to = await moveIfDone(this.#store, path, known.stamp, matches);
      if (to === undefined) return;
      this.#tracker.known.delete(path);
      this.#troubles.delete(path);
      this.#report({ kind: "moved", file: matches[0].name, to });
    } catch (error) {
      this.#trouble(path, `${matches[0].name} is stored, but cannot be moved (${codeOf(error) ?? messageOf(error)}).`);
    }
  }
}
