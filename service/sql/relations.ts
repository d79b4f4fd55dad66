import { noSuchTable } from "../../storage/catalog/tables.ts";
import { folded } from "../../storage/query/sql/names.ts";
import type { Reference } from "../../storage/query/sql/references.ts";
import type { Relation } from "../../storage/query/sql/relations.ts";
import type { Store } from "../../storage/store.ts";
import { quote, UserError } from "../../table/errors.ts";
import type { StoredSegment, TableSnapshot } from "../../table/stored.ts";
import { openDataset, openRoutine } from "../datasets/open.ts";
import type { Service } from "../service.ts";
import { RESULTS_NAME, snapshotOfResults } from "./test-results.ts";

/** How the store spells a name. SQL ignores case, so another spelling will do where there is only one. */
function spellingOf({ catalog }: Store, field: "id" | "name" | "routine", name: string): string | undefined {
  if (catalog.get(`SELECT 1 FROM tables WHERE ${field} = ?`, name)) return name;
  if (field === "id") return undefined;
  const sql = `SELECT DISTINCT ${field} AS spelling FROM tables WHERE ${field} = ? COLLATE NOCASE LIMIT 2`;
  const found = catalog.all<{ spelling: string }>(sql, name);
  return found.length === 1 ? found[0].spelling : undefined;
}

async function snapshotOf(
  service: Service,
  { name, schema }: Reference,
  results: () => Promise<TableSnapshot>,
): Promise<TableSnapshot> {
  const { store, config } = service;
  if (schema === "datasets" || schema === "files") {
    const { snapshot } = await openDataset(service, name);
    return schema === "files" ? { ...snapshot, segments: [] } : snapshot;
  }
  const isRoutine = schema === "routines";
  const table = isRoutine ? undefined : (spellingOf(store, "id", name) ?? spellingOf(store, "name", name));
  if (table !== undefined) return store.catalog.read(() => store.unleasedSnapshot(table));
  const routine = spellingOf(store, "routine", name);
  const union = routine === undefined ? undefined : await openRoutine(service, routine);
  if (union) return union;
  if (!isRoutine && folded(name) === RESULTS_NAME) return results();
  if (config.routines.some((each) => each.name === name)) {
    throw new UserError({ kind: "not-found", problem: `The routine ${quote(name)} has no tables yet` });
  }
  throw isRoutine
    ? new UserError({ kind: "not-found", problem: `There is no routine ${quote(name)}` })
    : noSuchTable(name);
}

/**
 * Finds what a SELECT's names mean: a table's id, else a table's name, else a routine, else the test results. The caller
 * holds a lease, and removes `scratchDirectory`.
 */
export async function resolveRelations(
  service: Service,
  references: readonly Reference[],
  scratchDirectory: string,
): Promise<Relation[]> {
  let written: Promise<TableSnapshot> | undefined;
  const results = (): Promise<TableSnapshot> => (written ??= snapshotOfResults(service.store, scratchDirectory));
  const relations = new Map<string, Relation>();
  for (const reference of references) {
    const snapshot = await snapshotOf(service, reference, results).catch((error) => {
      if (!(reference.isOptional && error instanceof UserError)) throw error;
    });
    if (snapshot === undefined) continue;
    const relation = { ...reference, snapshot };
    const key = `${relation.schema}.${folded(relation.name)}`;
    const namesake = relations.get(key);
    if (namesake !== undefined && namesake.snapshot.table.id !== snapshot.table.id) {
      throw new UserError({
        problem: `SQL ignores case, and so cannot tell ${quote(namesake.name)} from ${quote(relation.name)}`,
        fix: "Write a table's id for one of them.",
      });
    }
    relations.set(key, relation);
  }
  return [...relations.values()];
}

/** The segments that the relations read in the store, which leaves out the file of test results. */
export function storedSegmentsOf(store: Store, relations: readonly Relation[]): StoredSegment[] {
  return relations
    .map((relation) => relation.snapshot)
    .flatMap(({ directory, segments }) => (directory === store.segmentsDirectory ? segments : []));
}
