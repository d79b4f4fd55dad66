import { listDatasets } from "../service/datasets/datasets.ts";
import { ingest } from "../service/runs/ingest.ts";
import { openService, type Service } from "../service/service.ts";
import { querySql } from "../service/sql/query.ts";
import { exportTable } from "../service/tables/export.ts";
import { eachTable, findTable } from "../service/tables/find.ts";
import { queryPage } from "../service/tables/query.ts";
import { type Vector, valueAt } from "../table/batch.ts";
import { type Finding, UserError } from "../table/errors.ts";
import { type HeldRows, MAX_PAGE_ROWS, type RowQuery } from "../table/query.ts";
import { uniqueNames } from "../table/schema.ts";
import type { Dataset, Table } from "../table/stored.ts";

export type { Fault, Finding } from "../table/errors.ts";
export type { Filter, Ordering, RowQuery } from "../table/query.ts";
export type { Column, ColumnType, DataType } from "../table/schema.ts";
export type { Dataset, Table };
export { UserError };

/** A cell: INT64 as bigint, TIMESTAMP as Date. */
export type Cell = boolean | number | bigint | string | Date | null;
export type Row = Record<string, Cell>;

/** What happened to one file under one routine. */
export interface IngestedFile {
  /** The run's id. */
  id: string;
  routine: string;
  file: string;
  status: "queued" | "running" | "succeeded" | "failed";
  tableIds: string[];
  findings: Finding[];
  error?: string;
}

/** A store. A table is named by its id, or by a name that only one table has. A dataset is `datasets.NAME`. */
export interface Tabledrop {
  /** Ingests files or folders. A file that fails has a `failed` run; a path that cannot be read is a `UserError`. */
  ingest(paths: string | readonly string[], options?: { routine?: string }): Promise<IngestedFile[]>;
  tables(): Table[];
  datasets(): Dataset[];
  table(table: string): Table;
  rows(table: string, query?: RowQuery): AsyncIterable<Row>;
  /** All the rows of one SELECT. */
  sql(select: string): Promise<Row[]>;
  /** Writes a `.csv`, `.xlsx`, `.parquet` or `.arrow` file, and returns how many rows it has. */
  export(table: string, path: string, query?: RowQuery & { timeZone?: string }): Promise<number>;
  close(): Promise<void>;
}

function cellAt(vector: Vector, row: number): Cell {
  const value = valueAt(vector, row);
  return vector.dataType === "TIMESTAMP" && value !== null ? new Date(value as number) : value;
}

function* objectsOf({ columns, batches }: HeldRows): Iterable<Row> {
  const names = uniqueNames(columns.map(({ name }) => name));
  for (const { rowCount, vectors } of batches) {
    for (let row = 0; row < rowCount; row++)
      yield Object.fromEntries(names.map((name, at) => [name, cellAt(vectors[at], row)]));
  }
}

async function* pagedRows(
  service: Service,
  table: string,
  { take = Infinity, skip, ...query }: RowQuery,
): AsyncIterable<Row> {
  const { id } = findTable(service, table);
  let from: { skip?: number; continuationToken?: string } = { skip };
  for (let left = take; left > 0; ) {
    const page = await queryPage(service, id, { ...query, ...from, take: Math.min(left, MAX_PAGE_ROWS) });
    yield* objectsOf(page);
    if (page.continuationToken === null) return;
    from = { continuationToken: page.continuationToken };
    left -= page.rowCount;
  }
}

/** Opens a store, as the commands do with `--config` and `--data`. It may be in use by a running `serve`. */
export async function openTabledrop(options: { config?: string; data?: string } = {}): Promise<Tabledrop> {
  const service = await openService(options);
  return {
    async ingest(paths, { routine } = {}) {
      const { runs, faults } = await ingest(service, [paths].flat(), { routine });
      if (faults.length > 0) throw new UserError({ ...faults[0], others: faults.slice(1) });
      return runs;
    },
    tables: () => [...eachTable(service)],
    datasets: () => listDatasets(service),
    table: (table) => findTable(service, table),
    rows: (table, query = {}) => pagedRows(service, table, query),
    sql: async (select) => [...objectsOf(await querySql(service, select, { take: Infinity }))],
    export: (table, path, query) => exportTable(service, table, path, query),
    close: () => service.close(),
  };
}
