// Which source a file is a version of, as far as its name, its identity and its bytes show. Where they show none, it
// starts a source, and its run compares the rows (see reconcile/).
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Routine } from "../../config/config.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import type { StoredFile } from "../../storage/catalog/files.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import { hasFailed, latestRunOf, noteRepeat } from "../../storage/catalog/runs.ts";
import {
  addVersion,
  completeSource,
  endSource,
  latestVersion,
  rerunSource,
  type Source,
  type SourceState,
  setPredecessor,
  sightSource,
  sourcesEverAt,
  sourcesWithContent,
  sourceWithIdentity,
  startSource,
} from "../../storage/catalog/sources.ts";
import { onDisk } from "../capture/raw-names.ts";
import { identityOf, isSameWrite, statsAt } from "../capture/sighting.ts";
import { fitsPathFields, type Match, pathFieldsOf } from "../match.ts";
import type { Arrival, Content, Stillness } from "./arrival.ts";

const MISSED =
  "An earlier version of this file was replaced before it could be saved. Any rows that only it had are missing.";

/** The sources that a file may be a version of. */
export interface Candidates {
  /** The one that is at its path, or was there last. */
  atPath?: Source;
  /** The same file under another path. */
  elsewhere?: Source;
}

/** Where a source's file was last seen. */
export function pathOf({ path, moved_to }: Source, routine: Routine | undefined): string | undefined {
  return moved_to ?? (path === null ? undefined : resolve(routine?.watch ?? "", path));
}

function hasIdentity(path: string, identity: string | null): boolean {
  const stats = statsAt(path);
  return stats !== undefined && identityOf(stats) === identity;
}

/** Two paths that lead to one file at the same time are two files to their user, unless they are one path spelled twice. */
function isHardLink(source: Source, routine: Routine, { path }: Arrival): boolean {
  const own = pathOf(source, routine);
  if (own === undefined || !hasIdentity(own, source.identity) || !hasIdentity(path, source.identity)) return false;
  return realpathSync.native(onDisk(own)) !== realpathSync.native(onDisk(path));
}

/** A copy that kept the file's name and time, as `cp -p` and a move to another disk do. `A/x` is no copy of `B/x`. */
function originalOfCopy(catalog: Catalog, match: Match, arrival: Arrival, content: Content): Source | undefined {
  const endsIn = (name: string, end: string): boolean => `/${name}`.endsWith(`/${end}`);
  const baseName = match.name.slice(match.name.lastIndexOf("/") + 1);
  return sourcesWithContent(catalog, match.routine.name, checksumOf(content), baseName).find(
    ({ name, stamp }) =>
      isSameWrite(stamp, arrival.sighting.stamp) && (endsIn(name, match.name) || endsIn(match.name, name)),
  );
}

export function checksumOf({ checksums, size }: Content): string {
  return checksums.get(size) as string;
}

export function candidatesFor(catalog: Catalog, match: Match, arrival: Arrival): Candidates {
  const { routine, key } = match;
  const { sighting, content, isMoved } = arrival;
  const [atPath] = isMoved ? [] : sourcesEverAt(catalog, routine.name, key, 1);
  const { identity } = sighting;
  if (identity !== null && atPath?.identity === identity) return { atPath };
  const twin = identity === null ? undefined : sourceWithIdentity(catalog, routine.name, identity);
  if (twin) return { atPath, elsewhere: isHardLink(twin, routine, arrival) ? undefined : twin };
  return { atPath, elsewhere: content && originalOfCopy(catalog, match, arrival, content) };
}

/** The source whose latest bytes the file equals, or begins with. */
export function continuedSource({ atPath, elsewhere }: Candidates, { content, sighting }: Arrival): Source | undefined {
  return [elsewhere, atPath].find((source) => {
    if (!source || !content) return source?.stamp === sighting.stamp;
    // What is added to a sliding window must be joined to the rows that have left it, which a run does.
    return content.checksums.get(source.size) === source.checksum && (!source.slides || source.size === content.size);
  });
}

function stateAfter(stillness: Stillness): SourceState {
  return stillness === "overwritten" ? stillness : stillness === "gone" ? "ended" : "present";
}

/** Buffered writes end in the middle of a number, so a last line waits if its writer is known to add to the file. */
function mayBeTorn({ stillness }: Arrival, { ending }: Content, how: "new" | "grown" | "rewritten"): boolean {
  if (stillness === "writing") return true;
  if (stillness === "overwritten") return ending !== "line-end";
  if (stillness !== "paused" || how === "new") return false;
  return how === "grown" ? ending !== "line-end" : ending === "open-line";
}

/** Whether the routine makes something else of a file under the one name than under the other. */
function dependsOnName(routine: Routine, before: string, after: string): boolean {
  if (routine.run || before === after || !fitsPathFields(routine, before)) return !routine.run && before !== after;
  const usesName = /\{(?:stem|file)\}/i.test(JSON.stringify([routine.result, routine.recipe.table]));
  return usesName || JSON.stringify(pathFieldsOf(routine, before)) !== JSON.stringify(pathFieldsOf(routine, after));
}

/** The source as it is now that its file has been seen. */
function sighted(source: Source, { routine, name, key }: Match, arrival: Arrival): Source {
  const { path, sighting, stillness, isMoved } = arrival;
  if (isMoved || source.moved_to === path) return { ...source, ...sighting };
  const own = source.state === "present" && source.path !== key ? pathOf(source, routine) : undefined;
  const isCopy = own !== undefined && source.identity !== sighting.identity && hasIdentity(own, source.identity);
  // Of a file and its copy, the one that is watched is the one to follow.
  if (isCopy && (key === path || source.path !== own)) return source;
  const takesName = source.path !== key && fitsPathFields(routine, name);
  const where = { state: stateAfter(stillness), path: key, name: takesName ? name : source.name, moved_to: null };
  return { ...source, ...sighting, ...where };
}

export interface Recording {
  catalog: Catalog;
  match: Match;
  arrival: Arrival;
  candidates: Candidates;
  /** The arrival's copy, if it holds anything new. */
  file?: StoredFile;
  owner: Owner;
}

export interface Recorded {
  id: number;
  changed: boolean;
  growing: boolean;
}

function recordNewSource({ catalog, match, arrival, candidates, file, owner }: Recording): Recorded {
  const { atPath, elsewhere } = candidates;
  const { sighting, stillness, isMoved, isUrgent, followsMissed } = arrival;
  const previous = atPath?.state === "present" ? atPath : (elsewhere ?? atPath);
  if (previous?.state === "present")
    sightSource(catalog, { ...previous, state: previous === atPath ? "overwritten" : "ended" });
  const growing = mayBeTorn(arrival, arrival.content as Content, previous ? "rewritten" : "new");
  const place = isMoved ? ({ state: "ended", moved_to: arrival.path } as const) : { state: stateAfter(stillness) };
  const source = { routine: match.routine.name, path: match.key, name: match.name, previous_id: previous?.id };
  const version = { file: file as StoredFile, growing, isUrgent, findings: followsMissed ? [{ message: MISSED }] : [] };
  return { id: startSource(catalog, Object.assign(source, sighting, place), version, owner), changed: true, growing };
}

/** Says whether it has queued a run. */
function recordSameBytes({ catalog, match, arrival, owner }: Recording, before: Source, source: Source): boolean {
  const { stillness, sighting } = arrival;
  const cameAgain = !isSameWrite(before.stamp, sighting.stamp);
  const hasNoRows = source.withdrawn === 1 || hasFailed(latestRunOf(catalog, source.id));
  // Somebody who puts a file back wants its rows.
  if (cameAgain && before.state === "ended" && hasNoRows) rerunSource(catalog, source, owner);
  else if (source.growing && ["stopped", "final", "gone"].includes(stillness)) completeSource(catalog, source, owner);
  else if (dependsOnName(match.routine, before.name, source.name))
    addVersion(catalog, source, latestVersion(source), owner);
  else {
    if (cameAgain) noteRepeat(catalog, source.id);
    return false;
  }
  return true;
}

/** Records a file for one routine, and queues a run if there is anything new in it. */
export function recordVersion(recording: Recording): Recorded {
  const { catalog, match, arrival, candidates, file, owner } = recording;
  const { content, isUrgent } = arrival;
  const before = continuedSource(candidates, arrival);
  if (!before) return recordNewSource(recording);
  const source = sighted(before, match, arrival);
  const { atPath } = candidates;
  const displaced = atPath?.state === "present" && atPath !== before ? atPath : undefined;
  // A file that is saved as `a.csv.new` and then renamed is the next version of `a.csv`.
  const isSavedOver = displaced !== undefined && before.path?.startsWith(`${match.key}.`) === true;
  if (isSavedOver) {
    sightSource(catalog, { ...displaced, state: "overwritten" });
    setPredecessor(catalog, source.id, displaced.id);
  } else if (displaced) endSource(catalog, displaced, owner);
  sightSource(catalog, source);
  if (content && content.size > source.size) {
    const growing = mayBeTorn(arrival, content, "grown");
    addVersion(catalog, source, { file: file as StoredFile, growing, isUrgent }, owner);
    return { id: source.id, changed: true, growing };
  }
  if (isSavedOver) addVersion(catalog, source, latestVersion(source), owner);
  const changed = isSavedOver || recordSameBytes(recording, before, source);
  return { id: source.id, changed, growing: source.growing === 1 && ["writing", "paused"].includes(arrival.stillness) };
}
