// The test results as a table, for SQL. The SQL process reads only Parquet, so they are written out for each query.

import { mkdir } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { type ResultRow, resultOf } from "../../storage/catalog/results.ts";
import type { Store } from "../../storage/store.ts";
import { type Batch, type Value, vectorOf } from "../../table/batch.ts";
import type { Column, DataType } from "../../table/schema.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import { RESULT_TEXTS, type TestResult } from "../../table/test-result.ts";

export const RESULTS_NAME = "test_results";

const RESULTS_AT_ONCE = 1000;

type Field = [name: string, dataType: DataType, read: (result: TestResult) => Value | undefined];

const FIELDS: Field[] = [
  ["id", "STRING", ({ id }) => id],
  ["status", "STRING", ({ status }) => status.statusType],
  ["statusName", "STRING", ({ status }) => status.statusName],
  ...RESULT_TEXTS.map((name): Field => [name, "STRING", (result) => result[name]]),
  ["startedAt", "TIMESTAMP", ({ startedAt }) => Date.parse(startedAt)],
  ["updatedAt", "TIMESTAMP", ({ updatedAt }) => Date.parse(updatedAt)],
  ["totalTimeInSeconds", "FLOAT64", (result) => result.totalTimeInSeconds],
  ...(["properties", "keywords", "dataTableIds"] as const).map(
    (name): Field => [name, "STRING", (result) => JSON.stringify(result[name])],
  ),
];

const COLUMNS = FIELDS.map(([name, dataType]): Column => ({ name, dataType, columnType: "NULLABLE", properties: {} }));

async function* batchesOf({ catalog }: Store): AsyncGenerator<Batch> {
  const sql = `SELECT * FROM results WHERE seq > ? ORDER BY seq LIMIT ${RESULTS_AT_ONCE}`;
  for (let rows = catalog.all<ResultRow>(sql, 0); rows.length > 0; ) {
    const results = rows.map(resultOf);
    const vectors = FIELDS.map(([, dataType, read]) =>
      vectorOf(
        dataType,
        results.map((result) => read(result) ?? null),
      ),
    );
    yield { rowCount: rows.length, vectors };
    await setImmediate();
    rows = catalog.all<ResultRow>(sql, rows[rows.length - 1].seq);
  }
}

/** Writes the results into `directory`, which the caller removes. */
export async function snapshotOfResults(store: Store, directory: string): Promise<TableSnapshot> {
  const { scratchTable } = await import("../../storage/query/scratch-table.ts");
  await mkdir(directory, { recursive: true });
  return scratchTable(directory, COLUMNS, batchesOf(store));
}
