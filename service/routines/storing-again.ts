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

/** Counts the files that are new to one routine, and that others have taken. */
class Repeats {
  readonly #catalog: Catalog;
  readonly #routine: Routine;
  readonly #others: string[];
  readonly #holders = new Set<string>();
  #fileCount = 0;
  #rowCount = 0;

  constructor(catalog: Catalog, routine: Routine, others: readonly string[]) {
    this.#catalog = catalog;
    this.#routine = routine;
    this.#others = routine.storeAgain
      ? []
      : others.filter((name) => ![routine.name, routine.renamedFrom].includes(name));
  }

  get isPossible(): boolean {
    return this.#others.length > 0;
  }

  add(path: string, { key, name }: Match): void {
    const catalog = this.#catalog;
    const own = [this.#routine.name, this.#routine.renamedFrom].filter((each) => each !== undefined);
    if (own.some((routine) => sourceAt(catalog, routine, key))) return;
    const identity = identityAt(path);
    const sourceUnder = (routine: string): Source | undefined =>
      identity === null ? sourceAt(catalog, routine, key) : sourceWithIdentity(catalog, routine, identity);
    if (own.some(sourceUnder)) return;
    const stored = this.#others
      .map(sourceUnder)
      .find((source) => source && posix.basename(source.name) === posix.basename(name) && isTaken(catalog, source));
    if (!stored) return;
    this.#holders.add(stored.routine);
    this.#fileCount++;
    for (const { rowCount } of contributionsOf(catalog, stored.id)) this.#rowCount += rowCount;
  }

  faultAmong(routines: readonly Routine[]): Fault | undefined {
    if (this.#fileCount === 0) return undefined;
    const { name, watch } = this.#routine;
    const holders = [...this.#holders];
    const gone = holders.find((holder) => !routines.some((each) => [each.name, each.renamedFrom].includes(holder)));
    const by = holders.map(quote).join(" and ");
    const taken =
      this.#rowCount > 0 ? `with ${counted(this.#rowCount, "row")} that ${by} has stored` : `which ${by} has taken`;
    const otherwise = gone
      ? `If it is that routine under a new name, give it \`renamedFrom: ${quote(gone)}\`.`
      : "Narrow its `files`, or watch another folder.";
    return {
      kind: "conflict",
      problem: `The routine ${quote(name)} would store ${counted(this.#fileCount, "file")} in ${watch} again, ${taken}`,
      fix: `${otherwise} To store them again, give it \`storeAgain: true\`.`,
    };
  }
}

/** For each routine that would store files which another has, by name: what would happen. It lists their folders. */
export async function findRepeats(catalog: Catalog, routines: readonly Routine[]): Promise<Map<string, Fault>> {
  const [before, now, others] = [lastWatches(catalog), watchesOf(routines), routinesWithFiles(catalog)];
  const faults = new Map<string, Fault>();
  for (const routine of routines) {
    const repeats = new Repeats(catalog, routine, others);
    if (!routine.watch || before.get(routine.name) === now.get(routine.name) || !repeats.isPossible) continue;
    const file = (path: string): void => {
      for (const match of watchersOf([routine], path)) repeats.add(path, match);
    };
    await walk(routine.watch, { file, error: () => {} });
    const fault = repeats.faultAmong(routines);
    if (fault) faults.set(routine.name, fault);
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
    const repeats = new Repeats(catalog, routine, gone);
    if (!repeats.isPossible || watches.has(routine.name)) continue;
    for (const { path, matches } of files) {
      for (const match of matches) if (match.routine === routine && match.key !== path) repeats.add(path, match);
    }
    const fault = repeats.faultAmong(routines);
    if (fault) throw new UserError(fault);
  }
}
