// A routine remembers files by its name, so one with a new name would store all the files in its folder again.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Routine } from "../../config/config.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { contributionsOf } from "../../storage/catalog/contributions.ts";
import { lastWatches, routinesWithFiles, setWatches } from "../../storage/catalog/routines.ts";
import { latestRunOf } from "../../storage/catalog/runs.ts";
import { type Source, sourceAt, sourceWithIdentity } from "../../storage/catalog/sources.ts";
import { counted, type Fault, quote, UserError } from "../../table/errors.ts";
import { identityOf, statsAt } from "../../worker/capture/sighting.ts";
import { type Match, watchersOf } from "../../worker/match.ts";
import { walk } from "../../worker/watch/walk.ts";

function watchesOf(routines: readonly Routine[]): Map<string, string> {
  return new Map(routines.flatMap(({ name, watch, files }) => (watch ? [[name, JSON.stringify([watch, files])]] : [])));
}

/** Remembers what is being watched, so that only a change to that is looked into. */
export function noteWatches(catalog: Catalog, routines: readonly Routine[]): void {
  const watches = watchesOf(routines);
  if (!isDeepStrictEqual(watches, lastWatches(catalog))) setWatches(catalog, watches);
}

function identityAt(path: string): string | null {
  try {
    const stats = statsAt(path);
    return stats ? identityOf(stats) : null;
  } catch {
    return null;
  }
}

/** A file that still waits in the queue counts too, or a change during a backlog would store all of that twice. */
function isTaken(catalog: Catalog, { id, committed_version }: Source): boolean {
  return committed_version > 0 || latestRunOf(catalog, id)?.finished_at === null;
}

/** The source under which one of `others` has taken a file that is new to the routine. */
function takenBy(catalog: Catalog, others: string[], path: string, { routine, key, name }: Match): Source | undefined {
  const own = [routine.name, routine.renamedFrom].filter((each) => each !== undefined);
  if (own.some((owner) => sourceAt(catalog, owner, key))) return undefined;
  const identity = identityAt(path);
  const sourceUnder = (owner: string): Source | undefined =>
    identity === null ? sourceAt(catalog, owner, key) : sourceWithIdentity(catalog, owner, identity);
  if (own.some(sourceUnder)) return undefined;
  return others
    .map(sourceUnder)
    .find((source) => source && posix.basename(source.name) === posix.basename(name) && isTaken(catalog, source));
}

/** Those of the named routines whose files this one must not store again. */
function rivalsOf(routine: Routine, names: readonly string[]): string[] {
  return routine.storeAgain ? [] : names.filter((name) => ![routine.name, routine.renamedFrom].includes(name));
}

/** What would happen if the routine stored these sources' files again. `routines` are all that the config has. */
function repeatFault(catalog: Catalog, routine: Routine, stored: Source[], routines: readonly Routine[]): Fault {
  const holders = [...new Set(stored.map((source) => source.routine))];
  const gone = holders.find((holder) => !routines.some((each) => [each.name, each.renamedFrom].includes(holder)));
  const by = holders.map(quote).join(" and ");
  const rowCount = stored
    .flatMap(({ id }) => contributionsOf(catalog, id))
    .reduce((sum, each) => sum + each.rowCount, 0);
  const taken = rowCount > 0 ? `with ${counted(rowCount, "row")} that ${by} has stored` : `which ${by} has taken`;
  const otherwise = gone
    ? `If it is that routine under a new name, give it \`renamedFrom: ${quote(gone)}\`.`
    : "Narrow its `files`, or watch another folder.";
  return {
    kind: "conflict",
    problem: `The routine ${quote(routine.name)} would store ${counted(stored.length, "file")} in ${routine.watch} again, ${taken}`,
    fix: `${otherwise} To store them again, give it \`storeAgain: true\`.`,
  };
}

/** For each routine that would store files which another has, by name: what would happen. It lists their folders. */
export async function findRepeats(catalog: Catalog, routines: readonly Routine[]): Promise<Map<string, Fault>> {
  const [before, now, others] = [lastWatches(catalog), watchesOf(routines), routinesWithFiles(catalog)];
  const faults = new Map<string, Fault>();
  for (const routine of routines) {
    const rivals = rivalsOf(routine, others);
    if (!routine.watch || before.get(routine.name) === now.get(routine.name) || rivals.length === 0) continue;
    const stored: Source[] = [];
    const file = (path: string): void => {
      stored.push(...watchersOf([routine], path).flatMap((match) => takenBy(catalog, rivals, path, match) ?? []));
    };
    await walk(routine.watch, { file, error: () => {} });
    if (stored.length > 0) faults.set(routine.name, repeatFault(catalog, routine, stored, routines));
  }
  return faults;
}

/** Refuses to ingest watched files that were stored by a routine which the config no longer has. */
export function refuseRepeats(
  catalog: Catalog,
  routines: readonly Routine[],
  files: readonly { path: string; matches: Match[] }[],
): void {
  const gone = routinesWithFiles(catalog).filter((name) => !routines.some((each) => each.name === name));
  const watches = lastWatches(catalog);
  for (const routine of routines) {
    const rivals = rivalsOf(routine, gone);
    if (rivals.length === 0 || watches.has(routine.name)) continue;
    const stored = files.flatMap(({ path, matches }) => {
      const watched = matches.filter((match) => match.routine === routine && match.key !== path);
      return watched.flatMap((match) => takenBy(catalog, rivals, path, match) ?? []);
    });
    if (stored.length > 0) throw new UserError(repeatFault(catalog, routine, stored, routines));
  }
}
