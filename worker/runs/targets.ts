import type { Routine } from "../../config/config.ts";
import type { JobRequest, Target } from "../../jobs/job.ts";
import { fileValues } from "../../jobs/output/naming.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import type { Contribution } from "../../storage/catalog/contributions.ts";
import { emptyColumnsIn } from "../../storage/catalog/segments.ts";
import { findTargets, type TableRow, tableRow } from "../../storage/catalog/tables.ts";

const REMEMBERED_NAMES = 16;
/** How many of a table's predecessors a file may go back to. Each that it does not fit costs a try. */
const MOST_TARGETS_OF_A_NAME = 32;
/** A column that is empty in this many segments is guessed to be empty in all. The commit makes sure. */
const SEGMENTS_TO_GUESS_FROM = 4;

export function targetOf(catalog: Catalog, table: TableRow, mostSegments?: number): Target {
  const columns = JSON.parse(table.columns);
  const emptyColumns = emptyColumnsIn(catalog, table.id, columns, mostSegments);
  return { tableId: table.id, name: table.target_name as string, columns, emptyColumns };
}

/** A table with no other file's rows is not held to its columns: they were only this file's, or nobody's. */
export function holdsOnly(table: TableRow, own: readonly Contribution[]): boolean {
  return table.row_count === own.reduce((sum, { tableId, rowCount }) => sum + (tableId === table.id ? rowCount : 0), 0);
}

/** The open appending tables that these rows are in. */
export function ownTargets(catalog: Catalog, own: readonly Contribution[]): TableRow[] {
  const tables = own.flatMap(({ tableId }) => (tableId === null ? [] : (tableRow(catalog, tableId) ?? [])));
  return tables.filter((table) => table.target_name !== null && table.supports_append);
}

/** Guesses which appending tables a file's rows will go to. Only the job knows, because a name may come from the file. */
export class TargetGuesser {
  readonly #catalog: Catalog;
  readonly #recent = new Map<string, Set<string>>();

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  remember(routine: Routine, name: string): void {
    const names = this.#recent.get(routine.name) ?? new Set();
    this.#recent.set(routine.name, names);
    names.delete(name);
    names.add(name);
    if (names.size > REMEMBERED_NAMES) names.delete(names.values().next().value as string);
  }

  /** `known` are names that an earlier try turned out to need. They mean the newest table of that name. */
  guess(
    routine: Routine,
    { file, pathFields }: Pick<JobRequest, "file" | "pathFields">,
    own: readonly Contribution[],
    known: readonly string[],
  ): Target[] {
    const fields = new Map(Object.entries({ ...pathFields, ...fileValues(file.name) }));
    const likely =
      routine.recipe.table?.name?.replace(/\{([^{}]+)\}/g, (all, key) => fields.get(key) ?? all) ?? routine.name;
    const recent = [...(this.#recent.get(routine.name) ?? [])];
    // Where the path decides the name, only a sheet's name can follow it.
    const plausible = recent.filter((name) => name.startsWith(likely.split("{")[0]));
    const most = routine.recipe.table?.onNewColumns === "new-table" ? MOST_TARGETS_OF_A_NAME : 1;
    const tables = new Map<string, TableRow[]>();
    for (const name of new Set([likely, ...plausible, ...known]))
      tables.set(name, findTargets(this.#catalog, name, most));
    // A grown file's rows stay in their table, even if that has a successor by now.
    for (const table of ownTargets(this.#catalog, own)) {
      if (!known.includes(table.target_name as string)) tables.set(table.target_name as string, [table]);
    }
    return [...tables].flatMap(([name, namesakes]) =>
      namesakes.length === 0 || holdsOnly(namesakes[0], own)
        ? []
        : namesakes
            .toReversed()
            .map((table) => targetOf(this.#catalog, table, known.includes(name) ? undefined : SEGMENTS_TO_GUESS_FROM)),
    );
  }
}
