// A plain version of filtering and ordering, and random tables and queries to hold the real one against it.
import fc from "fast-check";
import type { Value } from "../../table/batch.ts";
import { formatValue } from "../../table/format.ts";
import { parseValue } from "../../table/parse.ts";
import { type Filter, OPERATIONS, type Ordering, type Rows } from "../../table/query.ts";
import type { DataType } from "../../table/schema.ts";
import type { TestColumn } from "../segments/values.ts";
import { valuesOf } from "./tables.ts";

// Few values, so that ties and matches are common. The names are ones that DuckDB could confuse.
const POOLS: [name: string, DataType, Value[]][] = [
  ["V", "FLOAT64", [null, Number.NaN, -Infinity, -0, 0, 1.5, 2, Infinity]],
  ["v", "FLOAT32", [null, Number.NaN, Math.fround(0.1), -3, -0]],
  ["file_index", "INT64", [null, -(2n ** 63n), 2n ** 53n + 1n, 2n ** 53n, 0n]],
  ["file_row_number", "STRING", [null, "", "a", "A", "it's 100%", "ä\0"]],
  ["c0", "BOOL", [null, true, false]],
  ["when", "TIMESTAMP", [null, -1, 0, 1_700_000_000_123]],
];

export interface ModelTable {
  columns: TestColumn[];
  segmentRows: number;
  generatedIndex: boolean;
}

export const MODEL_TABLES: fc.Arbitrary<ModelTable> = fc
  .record({
    rows: fc.array(fc.tuple(fc.nat(), ...POOLS.map(([, , pool]) => fc.constantFrom(...pool))), {
      maxLength: 40,
      size: "max",
    }),
    kind: fc.constantFrom("generated", "rising", "shuffled"),
    indexType: fc.constantFrom<DataType>("INT32", "INT64", "TIMESTAMP"),
    segmentRows: fc.constantFrom(3, 11, 100),
  })
  .map(({ rows, kind, indexType, segmentRows }) => {
    const generatedIndex = kind === "generated";
    const dataType = generatedIndex ? "INT64" : indexType;
    const keys = rows.map(([luck], row) => ({ luck: luck as number, key: generatedIndex ? row : row * 3 - 20 }));
    if (kind === "shuffled") keys.sort((a, b) => a.luck - b.luck);
    const index = { name: "id", dataType, values: keys.map(({ key }) => (dataType === "INT64" ? BigInt(key) : key)) };
    const others = POOLS.map(([name, dataType], at) => ({ name, dataType, values: rows.map((row) => row[at + 1]) }));
    return { columns: [index, ...others], segmentRows, generatedIndex };
  });

export function filtersFor(indexType: DataType): fc.Arbitrary<Filter[]> {
  const onIndex = fc.record({
    column: fc.constant("id"),
    operation: fc.constantFrom(...OPERATIONS.slice(0, 6)),
    value: fc.integer({ min: -25, max: 60 }).map((value) => formatValue(value, indexType)),
  });
  const onOthers = POOLS.flatMap(([column, dataType, pool]) =>
    pool.flatMap((value) => {
      const ordinary =
        dataType === "STRING" ? [...OPERATIONS.slice(0, 2), ...OPERATIONS.slice(6)] : OPERATIONS.slice(0, 6);
      const allowed = value === null ? OPERATIONS.slice(0, 2) : Number.isNaN(value) ? [OPERATIONS[1]] : ordinary;
      return allowed.map((operation) => ({ column, operation, value: formatValue(value, dataType) }));
    }),
  );
  return fc.array(fc.oneof(onIndex, fc.constantFrom(...onOthers)), { maxLength: 2 });
}

export const ORDERINGS: fc.Arbitrary<Ordering[]> = fc.array(
  fc.record({ column: fc.constantFrom("id", "id", ...POOLS.map(([name]) => name)), descending: fc.boolean() }),
  { maxLength: 2 },
);

function passes(cell, operation: string, value): boolean {
  if (value === null) return (cell === null) === (operation === "EQUALS");
  if (Number.isNaN(value)) return !Number.isNaN(cell);
  if (cell === null || Number.isNaN(cell)) return false;
  if (operation.endsWith("CONTAINS")) return cell.includes(value) === (operation === "CONTAINS");
  if (cell === value) return operation.endsWith("EQUALS") && operation !== "NOT_EQUALS";
  return operation === "NOT_EQUALS" || operation.startsWith(cell < value ? "LESS" : "GREATER");
}

function compare(a, b, descending = false): number {
  const rank = (value) => (value === null ? 2 : Number(Number.isNaN(value)));
  if (rank(a) > 0 || rank(b) > 0) return rank(a) - rank(b);
  return (a < b ? -1 : Number(a > b)) * (descending ? -1 : 1);
}

export function modelRows(columns: TestColumn[], filters: Filter[], orderBy: Ordering[]): Value[][] {
  const at = (name: string) => columns.findIndex((column) => column.name === name);
  const tests = filters.map(({ column, operation, value }) => {
    const position = at(column);
    const wanted = value == null ? null : parseValue(value, columns[position].dataType);
    return (row: Value[]) => passes(row[position], operation, wanted);
  });
  const keys = [...orderBy, { column: columns[0].name }].map((key) => ({ ...key, position: at(key.column) }));
  return columns[0].values
    .map((_, row) => columns.map((column) => column.values[row]))
    .filter((row) => tests.every((test) => test(row)))
    .sort((a, b) => keys.reduce((by, key) => by || compare(a[key.position], b[key.position], key.descending), 0));
}

/** -0 equals 0, and a sort may give either. */
export function unsigned(rows: Value[][]): Value[][] {
  return rows.map((row) => row.map((value) => (value === 0 ? 0 : value)));
}

export const unsignedValuesOf = async (rows: Rows) => unsigned(await valuesOf(rows));
