// Follows the files that `after` has moved. A writer that had only paused still has its file open, and goes on in it.
import { setImmediate as breathe } from "node:timers/promises";
import type { Routine } from "../../config/config.ts";
import { movedSources, type Sighting } from "../../storage/catalog/sources.ts";
import { identityOf, isSameWrite, modifiedMsOf, stampOf, statsAt } from "../capture/sighting.ts";
import type { Match } from "../match.ts";
import type { Tracker } from "./tracker.ts";

const MOST_FILES = 10_000;
const FOLLOWED_FOR_MS = 86_400_000;
const LOOKS_BETWEEN_BREATHS = 256;

export function recallMoved(tracker: Tracker, routines: readonly Routine[]): void {
  for (const source of movedSources(tracker.store.catalog, MOST_FILES)) {
    const routine = routines.find(({ name }) => name === source.routine);
    if (!routine || source.moved_to === null || source.path === null) continue;
    const others = tracker.moved.get(source.moved_to)?.filter((match) => match.routine !== routine) ?? [];
    const matches = [...others, { routine, name: source.name, key: source.path }];
    followMoved(tracker, source.moved_to, { ...source, stamp: source.growing ? "" : (source.stamp ?? "") }, matches);
  }
}

export function followMoved(
  tracker: Tracker,
  path: string,
  { stamp, identity, place }: Sighting,
  matches: Match[],
): void {
  const { moved, known } = tracker;
  moved.set(path, matches);
  known.set(path, { stamp, identity, place, since: performance.now() });
  if (moved.size > MOST_FILES) forget(tracker, moved.keys().next().value as string);
}

function forget(tracker: Tracker, path: string): void {
  tracker.moved.delete(path);
  tracker.known.delete(path);
}

/** Adds those that it goes on following to `seen`. */
export async function lookAtMoved(tracker: Tracker, seen: Set<string>): Promise<void> {
  let count = 0;
  for (const [path, matches] of tracker.moved) {
    if (++count % LOOKS_BETWEEN_BREATHS === 0) await breathe();
    try {
      const [stats, known] = [statsAt(path), tracker.known.get(path)];
      const stamp = stats && known && identityOf(stats) === known.identity ? stampOf(stats) : undefined;
      const isUnchanged = stamp !== undefined && isSameWrite(known?.stamp ?? null, stamp);
      if (stamp === undefined || (isUnchanged && Date.now() - modifiedMsOf(stamp) > FOLLOWED_FOR_MS))
        forget(tracker, path);
      else seen.add(path);
      if (stamp !== undefined && !isUnchanged) tracker.observe(path, stats, matches, false);
    } catch {
      forget(tracker, path);
    }
  }
}
