import { noSuchTable } from "../../storage/catalog/tables.ts";
import { getView, type View } from "../../storage/catalog/views.ts";
import { definitionOfMembers, definitionOfRows } from "../../storage/query/sql/definitions.ts";
import { folded } from "../../storage/query/sql/names.ts";
import type { Reference } from "../../storage/query/sql/references.ts";
import type { Relation } from "../../storage/query/sql/relations.ts";
import type { Store } from "../../storage/store.ts";
import { quote, UserError } from "../../table/errors.ts";
import type { StoredSegment, TableSnapshot } from "../../table/stored.ts";
import { openDataset, openRoutine, prepareDataset } from "../datasets/open.ts";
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
    await prepareDataset(service, name);
    return openDataset(service, name).snapshot;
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

export function noSuchView(name: string): UserError {
  const fix = "`tabledrop views` lists the views.";
  return new UserError({ kind: "not-found", problem: `There is no view ${quote(name)}`, fix });
}

/** Also gives the segments that the relations read in the store, which leaves out the file of test results. */
type Resolver = (references: Reference[]) => Promise<{ relations: Relation[]; segments: StoredSegment[] }>;

/**
 * Gives a function that finds what a SELECT's names mean. A plain one is a table's id, else a table's name, else a
 * routine, else the test results. `draft` is a view that is not saved yet. The caller holds a lease, and removes
 * `scratchDirectory`.
 */
export function resolverFor(service: Service, scratchDirectory: string, draft?: View): Resolver {
  let written: Promise<TableSnapshot> | undefined;
  const results = (): Promise<TableSnapshot> => (written ??= snapshotOfResults(service.store, scratchDirectory));
  const relationOf = async (reference: Reference, read: StoredSegment[][]): Promise<Relation> => {
    const { schema, name } = reference;
    if (schema !== "views") {
      const snapshot = await snapshotOf(service, reference, results);
      if (schema === "files") return { ...reference, rows: definitionOfMembers(snapshot) };
      if (snapshot.directory === service.store.segmentsDirectory) read.push(snapshot.segments);
      return { ...reference, rows: definitionOfRows(snapshot) };
    }
    const view = draft && folded(draft.name) === folded(name) ? draft : getView(service.store.catalog, name);
    if (!view) throw noSuchView(name);
    return { ...reference, sql: view.sql };
  };
  return async (references) => {
    const relations: Relation[] = [];
    const read: StoredSegment[][] = [];
    for (const reference of references) {
      const relation = await relationOf(reference, read).catch((error) => {
        if (!(reference.isOptional && error instanceof UserError)) throw error;
      });
      if (relation) relations.push(relation);
    }
    return { relations, segments: read.flat() };
  };
}
