// What a query can read from, for the sidebar and for completion.
import { listDatasets } from "../http/datasets.ts";
import { listRoutines } from "../http/runs.ts";
import { listViews } from "../http/sql.ts";
import { NAME_CONTAINS, searchTables, type TableSummary } from "../http/tables.ts";

const MOST_IN_A_PAGE = 1000;

export interface Source {
  schema?: "datasets" | "files" | "views" | "routines";
  name: string;
  /** What stands for it in SQL, where its name will not do. */
  id?: string;
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function sqlOf({ schema, name, id }: Source, spell: (name: string) => string = quoted): string {
  return `${schema ? `${schema}.` : ""}${spell(id ?? name)}`;
}

/** All but the tables, of which there may be very many. */
export async function listSchemas(signal: AbortSignal): Promise<Source[]> {
  const [datasets, views, { routines }] = await Promise.all([
    listDatasets({}, signal),
    listViews(signal),
    listRoutines(signal),
  ]);
  const lists = { datasets, files: datasets, views, routines };
  return Object.entries(lists).flatMap(([schema, list]) =>
    list.map(({ name }) => ({ schema: schema as Source["schema"], name })),
  );
}

/** The newest tables that have this in their name. Those that share a name go by their ids. */
export async function findTables(
  part: string,
  count: number,
  signal: AbortSignal,
): Promise<{ tables: Source[]; hasMore: boolean }> {
  const query = { filter: part ? NAME_CONTAINS : undefined, substitutions: [part], orderByDescending: true };
  const found: TableSummary[] = [];
  let continuationToken: string | undefined;
  do {
    const take = Math.min(count - found.length, MOST_IN_A_PAGE);
    const page = await searchTables({ ...query, take, continuationToken }, signal);
    found.push(...page.tables);
    continuationToken = page.continuationToken ?? undefined;
  } while (continuationToken && found.length < count);
  const counts = new Map<string, number>();
  for (const { name } of found) counts.set(name, (counts.get(name) ?? 0) + 1);
  const tables = found.map(({ id, name }) => ({ name, id: counts.get(name) === 1 ? undefined : id }));
  return { tables, hasMore: continuationToken !== undefined };
}
