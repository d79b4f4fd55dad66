// Gives an appending table's text column a type, once a later file shows that the first ones misled it.
import type { JobResult, JobTable, Outgrown } from "../../jobs/job.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { kindOfStored, setKind } from "../../storage/catalog/kinds.ts";
import { type Source, sourcesOfTable } from "../../storage/catalog/sources.ts";
import { tableRow } from "../../storage/catalog/tables.ts";
import { UserError } from "../../table/errors.ts";
import type { Published } from "../commit/close-run.ts";
import { type Rereading, reread } from "../commit/reread.ts";
import { MOST_FILES_OF_WORDS, typesWanted, withTypes } from "./retyping.ts";
import { targetOf } from "./targets.ts";

function typesWantedBy(catalog: Catalog, table: JobTable): Outgrown[] {
  const { targetId, outgrown = [] } = table;
  if (targetId === undefined || outgrown.length === 0) return [];
  const sql = `SELECT count(*) AS count FROM (
    SELECT 1 FROM contributions WHERE table_id = ? AND row_count > 0 LIMIT ${MOST_FILES_OF_WORDS + 1})`;
  const count = catalog.get<{ count: number }>(sql, targetId)?.count ?? 0;
  return typesWanted(table, { count, doubted: kindOfStored(catalog, targetId)?.doubted });
}

/** The tables with the columns that this result shows them to need. Ask before it is published. */
export function recastsFor(catalog: Catalog, { tables }: JobResult): Map<string, Outgrown[]> {
  const wanted = tables.map((table) => [table.targetId as string, typesWantedBy(catalog, table)] as const);
  return new Map(wanted.filter(([, types]) => types.length > 0));
}

/** Reads all of a table's files again, in one commit. If one cannot be, it throws, and the table stays as it is. */
export async function recast(
  context: Pick<Rereading, "store" | "attempts" | "routine" | "signal">,
  tableId: string,
  types: readonly Outgrown[],
): Promise<Published[]> {
  const { store, routine } = context;
  const { catalog } = store;
  const row = tableRow(catalog, tableId);
  const target = row && withTypes(targetOf(catalog, row), types);
  if (!target) return [];
  const sources = (): Source[] => sourcesOfTable(catalog, tableId);
  try {
    if (sources().some((source) => source.routine !== routine.name))
      throw new UserError({ problem: "Several routines append to the table" });
    return await reread({ ...context, sources, recast: [target], onRead: () => {} });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // Otherwise every further file would have all the others read again.
    await store.commit(() => {
      const kind = kindOfStored(catalog, tableId);
      if (kind?.doubted) setKind(catalog, tableId, routine.name, { ...kind, doubted: undefined });
    });
    throw error;
  }
}
