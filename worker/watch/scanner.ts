import { basename, dirname, isAbsolute, join } from "node:path";
import type { Routine } from "../../config/config.ts";
import type { Remote } from "../../runtime/remote.ts";
import { codeOf, messageOf, orNothing } from "../../runtime/system-error.ts";
import { presentSources } from "../../storage/catalog/sources.ts";
import type { Store } from "../../storage/store.ts";
import { isIgnoredFile, isIgnoredFolder } from "../../table/ignored-names.ts";
import { readable } from "../capture/raw-names.ts";
import { deviceAt, folderInode, isOnDevice, placeOf, stampOf, statsAt } from "../capture/sighting.ts";
import { named } from "../intake/arrival.ts";
import { takesName, watchersOf } from "../match.ts";
import { repeat } from "../repeat.ts";
import { Mounts, watchedFolders } from "./folders.ts";
import { Hints } from "./hints.ts";
import { followMoved, lookAtMoved, recallMoved } from "./moved-files.ts";
import type { Recorder } from "./recorder.ts";
import type { TimingRule } from "./timing.ts";
import { Tracker } from "./tracker.ts";
import { type Visitor, walk } from "./walk.ts";

/** Scans may take this fraction of the time, up to the longest pause. */
const SCAN_FRACTION = 0.01;
const LONGEST_PAUSE_MS = 120_000;

/** Finds the files in the routines' folders that are new, changed or gone. It runs in the watcher's thread. */
export class Scanner {
  readonly #routines: readonly Routine[];
  readonly #timing: TimingRule;
  readonly #recorder: Remote<Recorder>;
  readonly #tracker: Tracker;
  readonly #hints: Hints;
  readonly #stop = new AbortController();
  /** The known files that the last scan did not find. */
  #missing = new Set<string>();
  /** What was last said about each path, so that it is said once. */
  readonly #troubles = new Map<string, string>();
  readonly #mounts = new Mounts();
  #scanning: Promise<void> | undefined;
  /** If so, the next scan does not wait until it is due. */
  #mayLackHints = false;

  constructor(store: Store, routines: readonly Routine[], recorder: Remote<Recorder>, timing: TimingRule) {
    this.#routines = routines;
    this.#timing = timing;
    this.#recorder = recorder;
    this.#tracker = new Tracker(store, routines, recorder, timing, this.#stop.signal);
    this.#hints = new Hints({
      isFamiliar: (path) => this.#tracker.known.has(path) || this.#tracker.isFollowed(path),
      follow: (path) => this.#followHint(path),
      onError: (error) =>
        this.#trouble(
          "",
          `Changes are found only by scanning, because the system does not report them: ${codeOf(error) ?? messageOf(error)}`,
        ),
    });
  }

  /** Resolves after the first scan. */
  async start(): Promise<void> {
    this.#recall();
    recallMoved(this.#tracker, this.#routines);
    const first = this.#scan();
    const { scan: tick } = this.#timing(0);
    this.#scanning = first.then((firstPause) => {
      let dueAt = performance.now() + firstPause - tick / 2;
      const scanIfDue = async (): Promise<number> => {
        if (!this.#mayLackHints && performance.now() < dueAt) return tick;
        this.#mayLackHints = false;
        dueAt = (await this.#scan()) + performance.now() - tick / 2;
        return tick;
      };
      return repeat(scanIfDue, tick, this.#stop.signal);
    });
    await first;
  }

  async close(): Promise<void> {
    this.#stop.abort();
    this.#hints.close();
    await Promise.all([this.#tracker.close(), this.#scanning]);
  }

  /** Loads the stamps from the catalog, so that a restart reads no file again. */
  #recall(): void {
    const { known, store } = this.#tracker;
    const since = performance.now();
    const counts = new Map<string, number>();
    for (const routine of this.#routines) {
      if (routine.watch === undefined) continue;
      for (const { path: key, stamp, identity, place, growing } of presentSources(store.catalog, routine.name)) {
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
    if (this.#troubles.get(path) !== message)
      void this.#recorder.report({ kind: "trouble", message: readable(message) });
    this.#troubles.set(path, message);
  }

  #followHint(path: string): void {
    const tracker = this.#tracker;
    try {
      const stats = statsAt(path);
      const isFile = stats?.isFile() ?? false;
      const matches = isIgnoredFile(basename(path)) ? [] : watchersOf(this.#routines, path);
      if (matches.length > 0) tracker.observe(path, isFile ? stats : undefined, matches, true);
      const isNewFolder = stats?.isDirectory() && !this.#hints.has(path) && this.#hints.has(dirname(path));
      if (isNewFolder && !isIgnoredFolder(basename(path))) void walk(path, this.#visitor(new Set(), []));
      // The system drops events in a flood, and gives a name that is not UTF-8 with its bytes replaced.
      this.#mayLackHints ||= (tracker.hasBacklog && !tracker.isFollowed(path)) || path.includes("\uFFFD");
    } catch {
      // The next scan reports it.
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
        const stats = statsAt(path);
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
    return { file, folder, error, signal: this.#stop.signal };
  }

  /** Gives the pause before the next scan. */
  async #scan(): Promise<number> {
    const seen = new Set<string>();
    const done: string[] = [];
    const started = performance.now();
    const cpuBefore = process.cpuUsage();
    for (const folder of watchedFolders(this.#routines)) await walk(folder, this.#visitor(seen, done));
    await lookAtMoved(this.#tracker, seen);
    const { user, system } = process.cpuUsage(cpuBefore);
    const took = Math.min(performance.now() - started, (user + system) / 1000);
    if (this.#stop.signal.aborted) return 0;
    await this.#checkFolders(seen);
    await this.#endGone(seen).catch((error) =>
      this.#trouble("catalog", `The files that are gone cannot be noted: ${messageOf(error)}`),
    );
    for (const path of done) if (!this.#stop.signal.aborted) await this.#moveAway(path);
    // A busy process makes a scan look dearer than it is, so its size bounds the estimate.
    const cost = Math.min(took, seen.size * 0.02);
    return Math.min(LONGEST_PAUSE_MS, Math.max(this.#timing(0).scan, cost / SCAN_FRACTION));
  }

  /** Takes the watched folders that are unmounted out of `seen`, and reports those that have left or are back. */
  async #checkFolders(seen: Set<string>): Promise<void> {
    const folders = watchedFolders(this.#routines);
    const unmounted: string[] = [];
    for (const folder of folders) if (seen.has(folder) && (await this.#mounts.hasLeft(folder))) unmounted.push(folder);
    for (const folder of unmounted) seen.delete(folder);
    this.#hints.keepOnly((folder) => seen.has(folder));
    // The health check changes first, so that it agrees with the log for whoever reads a line and then asks.
    await this.#recorder.noteScan(
      folders.every((folder) => seen.has(folder)),
      seen.size,
    );
    for (const folder of unmounted)
      this.#trouble(
        folder,
        `The folder ${folder} seems unmounted: it is empty, and on another device. It is picked up again when it returns.`,
      );
    for (const folder of folders) {
      if (seen.has(folder) && this.#troubles.delete(folder))
        void this.#recorder.report({ kind: "notice", message: `The folder ${folder} is back.` });
    }
  }

  /** Missing from one scan may mean that it was being saved, or moved from a folder not yet listed to one that was. */
  async #endGone(seen: ReadonlySet<string>): Promise<void> {
    const tracker = this.#tracker;
    const missing = [...tracker.known].filter(([path]) => !seen.has(path));
    const gone = missing.flatMap(([path, { identity, place }]) => {
      const isSuspected = this.#missing.has(path) && !tracker.isArriving(identity) && !tracker.isFollowed(path);
      return isSuspected && this.#isGoneFrom(path, place, seen) ? [path] : [];
    });
    this.#missing = new Set(missing.map(([path]) => path));
    if (gone.length === 0) return;
    for (const path of gone) tracker.known.delete(path);
    await this.#recorder.endSources(named(gone.flatMap((path) => watchersOf(this.#routines, path))));
  }

  /** Only a healthy folder can show that a file is gone: the one that it was in, readable, on the same device. */
  #isGoneFrom(path: string, place: string | null, seen: ReadonlySet<string>): boolean {
    const folder = watchersOf(this.#routines, path)[0]?.routine.watch;
    if (folder === undefined || !seen.has(folder)) return false;
    return orNothing(() => placeOf(deviceAt(path), folderInode(folder)) === place && !statsAt(path)?.isFile()) ?? false;
  }

  async #moveAway(path: string): Promise<void> {
    const tracker = this.#tracker;
    const known = tracker.known.get(path);
    const matches = watchersOf(this.#routines, path);
    if (!known || tracker.isFollowed(path) || performance.now() - known.since < tracker.timingOf(matches).after) return;
    try {
      const to = await this.#recorder.moveAway(path, known.stamp, named(matches));
      if (to === undefined) return;
      tracker.known.delete(path);
      this.#troubles.delete(path);
      followMoved(tracker, to, known, matches);
      await this.#recorder.report({ kind: "moved", file: matches[0].name, to });
    } catch (error) {
      this.#trouble(path, `${matches[0].name} is stored, but cannot be moved (${codeOf(error) ?? messageOf(error)}).`);
    }
  }
}
