import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { defaultConfig } from "../../config/defaults.ts";
import { type Service, serviceFor } from "../../service/service.ts";
import { addSegments } from "../../storage/catalog/segments.ts";
import { createTable, type NewTable } from "../../storage/catalog/tables.ts";
import { SegmentWriter } from "../../storage/segments/writer.ts";
import { type Value, valueAt } from "../../table/batch.ts";
import type { Rows } from "../../table/query.ts";
import type { Column } from "../../table/schema.ts";
import { batchOf, type TestColumn } from "../segments/values.ts";

/** A service on an empty store, in a folder whose name DuckDB could take for a partition or a pattern. */
export function temporaryService(open = serviceFor): { service: Service; folder: string } {
  const folder = mkdtempSync(join(tmpdir(), "tabledrop c0=1 [it's] "));
  const service = open(defaultConfig(folder));
  afterAll(async () => {
    await service.close();
    rmSync(folder, { recursive: true });
  });
  return { service, folder };
}

/** Adds one segment. The first column is the INDEX; a generated one is stored from 0, whatever its values. */
export async function append({ store }: Service, id: string, columns: TestColumn[], generatedIndex = false) {
  const [index, ...rest] = columns;
  const stored = generatedIndex ? { ...index, values: index.values.map((_, row) => BigInt(row)) } : index;
  const keys = stored.values.map((value) => BigInt(value as bigint));
  const writer = new SegmentWriter(store.segmentsDirectory, `${store.staging().prefix}.parquet`, columns);
  await writer.write(batchOf([stored, ...rest]));
  const ranked = keys.toSorted((a, b) => Number(a - b));
  const bounds = {
    min: String(ranked[0]),
    max: String(ranked.at(-1)),
    sorted: keys.every((key, row) => row === 0 || keys[row - 1] < key),
  };
  const segments = [{ ...(await writer.finish()), index: bounds }];
  store.catalog.writeLazily(() => addSegments(store.catalog, id, segments, { sourceId: null, generatedIndex }));
}

/** Stores a table whose first column is the INDEX, and returns its id. */
export async function storeTable(
  service: Service,
  columns: TestColumn[],
  options: Partial<NewTable> & { segmentRows?: number; generatedIndex?: boolean } = {},
): Promise<string> {
  const { segmentRows = 1e9, generatedIndex = false, ...table } = options;
  const { catalog } = service.store;
  const declared = columns.map(
    ({ name, dataType }, at): Column => ({ name, dataType, columnType: at ? "NULLABLE" : "INDEX", properties: {} }),
  );
  const id = catalog.writeLazily(() =>
    createTable(catalog, { columns: declared, properties: {}, supportsAppend: true, ...table }),
  );
  for (let start = 0; start < columns[0].values.length; start += segmentRows) {
    const part = columns.map((column) => ({ ...column, values: column.values.slice(start, start + segmentRows) }));
    await append(service, id, part, generatedIndex);
  }
  return id;
}

export async function valuesOf({ batches }: Rows): Promise<Value[][]> {
  const rows: Value[][] = [];
  for await (const { rowCount, vectors } of batches) {
    for (let row = 0; row < rowCount; row++) rows.push(vectors.map((vector) => valueAt(vector, row)));
  }
  return rows;
}

export function counting(name: string, count: number, first = 0): TestColumn {
  return { name, dataType: "INT32", values: Array.from({ length: count }, (_, row) => first + row) };
}
