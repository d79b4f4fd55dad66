// Gives an appending table's text column a type, once a later file shows that the first ones misled it.
import type { JobResult, JobTable, Outgrown, Target } from "../../jobs/job.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { kindOfStored, setKind } from "../../storage/catalog/kinds.ts";
import type { Source } from "../../storage/catalog/sources.ts";
import { tableRow } from "../../storage/catalog/tables.ts";
import { UserError } from "../../table/errors.ts";
import { type Column, isDerived } from "../../table/schema.ts";
import type { Published } from "../commit/close-run.ts";
import { type Rereading, reread } from "../commit/reread.ts";
import { targetOf } from "./targets.ts";

/** A column that has been words in more files than this is relied on as text. */
const MOST_FILES_OF_WORDS = 32;

/** As in a dataset, measurements win over words, and other values only if the words are no more. */
function typesWanted(catalog: Catalog, { targetId, outgrown = [], spelling }: JobTable): Outgrown[] {
  if (targetId === undefined || outgrown.length === 0) return [];
  const doubted = kindOfStored(catalog, targetId)?.doubted ?? [];
  const sql = `SELECT count(*) AS count FROM (
    SELECT 1 FROM contributions WHERE table_id = ? AND row_count > 0 LIMIT ${MOST_FILES_OF_WORDS + 1})`;
  const count = catalog.get<{ count: number }>(sql, targetId)?.count ?? 0;
  return outgrown.filter(({ name, dataType, isMeasured }) => {
    // `04/04/2026` is a date either way, and settles nothing for `03/04/2026`.
    if (doubted.includes(name)) return spelling?.shown?.[dataType === "TIMESTAMP" ? "dateOrder" : "decimal"];
    return count <= (isMeasured ? MOST_FILES_OF_WORDS : 1);
  });
}

/** The tables with the columns that this result shows them to need. Ask before it is published. */
export function recastsFor(catalog: Catalog, { tables }: JobResult): Map<string, Outgrown[]> {
  const wanted = tables.map((table) => [table.targetId as string, typesWanted(catalog, table)] as const);
  return new Map(wanted.filter(([, types]) => types.length > 0));
}

function retyped(column: Column, types: readonly Outgrown[]): Column {
  const { dataType, unit } = types.find(({ name }) => name === column.name) ?? {};
  if (dataType === undefined || column.dataType !== "STRING") return column;
  return { ...column, dataType, properties: { ...column.properties, ...(unit !== undefined && { unit }) } };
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
  if (!row) return [];
  const before = targetOf(catalog, row);
  const columns = before.columns.map((column) => retyped(column, types));
  if (columns.every((column, at) => column === before.columns[at])) return [];
  // What is derived follows from the types: beside a date that was text, a time of day was taken for a duration.
  const kept = columns.filter((column) => !isDerived(column) || column.columnType === "INDEX");
  const target: Target = { ...before, columns: kept, isRestarted: true };
  const sql = "SELECT * FROM sources WHERE id IN (SELECT source_id FROM contributions WHERE table_id = ?) ORDER BY id";
  const sources = (): Source[] => catalog.all(sql, tableId);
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
