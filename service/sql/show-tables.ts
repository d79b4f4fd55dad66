// Only what a query names exists for its DuckDB, so the catalog answers SHOW TABLES.
import { datasetGroups } from "../../storage/catalog/datasets.ts";
import { listViews } from "../../storage/catalog/views.ts";
import { vectorOf } from "../../table/batch.ts";
import type { HeldRows } from "../../table/query.ts";
import type { Service } from "../service.ts";
import { RESULTS_NAME } from "./test-results.ts";

export const SHOW_TABLES = /^\s*show\s+(?:all\s+)?tables[\s;]*$/i;

/** What SQL can read from. The tables come last, since there may be thousands. */
export function showTables({ store: { catalog } }: Service, take: number): HeldRows {
  const namesOf = (sql: string): string[] => catalog.all<{ name: string }>(sql).map(({ name }) => name);
  const datasets = datasetGroups(catalog).map(({ name }) => name);
  const lists: [schema: string | null, names: string[]][] = [
    ["datasets", datasets],
    ["files", datasets],
    ["views", listViews(catalog).map(({ name }) => name)],
    ["routines", namesOf("SELECT DISTINCT routine AS name FROM tables WHERE routine IS NOT NULL ORDER BY 1")],
    [null, [RESULTS_NAME, ...namesOf("SELECT name FROM tables ORDER BY name")]],
  ];
  const all = lists.flatMap(([schema, names]) => names.map((name) => [name, schema]));
  const rows = all.slice(0, take);
  const columns = ["name", "schema"].map((name) => ({ name, dataType: "STRING" as const }));
  const vectors = columns.map((_, at) =>
    vectorOf(
      "STRING",
      rows.map((row) => row[at]),
    ),
  );
  return { columns, rowCount: rows.length, totalRowCount: all.length, batches: [{ rowCount: rows.length, vectors }] };
}
