import type { Value } from "../../table/batch.ts";
import { UserError } from "../../table/errors.ts";
import { formatValue } from "../../table/format.ts";
import { parseValue } from "../../table/parse.ts";
import type { Ordering } from "../../table/query.ts";
import { type Column, type DataType, indexPosition, positionOf } from "../../table/schema.ts";
import { type Condition, isFloat } from "./filters.ts";
import { sqlValue } from "./sql-text.ts";
import { columnAt } from "./view.ts";

export interface SortKey {
  position: number;
  dataType: DataType;
  descending: boolean;
}

/** A row's value for each sort key. */
export type Cursor = readonly Value[];

const MOST_SORT_KEYS = 100;

/** The keys always end with the INDEX, so no two rows tie. */
export function resolveOrder(columns: readonly Column[], orderBy: readonly Ordering[]): SortKey[] {
  if (orderBy.length > MOST_SORT_KEYS) {
    throw new UserError({ problem: `Rows can be ordered by ${MOST_SORT_KEYS} columns, not by ${orderBy.length}` });
  }
  const index = indexPosition(columns);
  const keys = [...orderBy, { column: columns[index].name }].map(({ column, descending }: Ordering) => {
    const position = positionOf(columns, column);
    return { position, dataType: columns[position].dataType, descending: descending === true };
  });
  return keys.slice(0, keys.findIndex((key) => key.position === index) + 1);
}

/** In both directions, values come first, then NaN, then null. */
export function orderSql(keys: readonly SortKey[]): string {
  const terms = keys.map(({ position, dataType, descending }) => {
    if (!descending) return columnAt(position);
    return isFloat(dataType) ? `-${columnAt(position)}` : `${columnAt(position)} DESC`;
  });
  return terms.map((term) => `${term} NULLS LAST`).join();
}

function sortsAfter({ position, dataType, descending }: SortKey, value: Value): string {
  const column = columnAt(position);
  if (value === null) return "false";
  if (Number.isNaN(value)) return `${column} IS NULL`;
  const nan = isFloat(dataType) ? ` OR isnan(${column})` : "";
  return `${column} ${descending ? "<" : ">"} ${sqlValue(value, dataType)}${nan} OR ${column} IS NULL`;
}

/** Passes the rows that sort after the cursor's row, whether or not that row is still there. */
export function afterCursor(keys: readonly SortKey[], cursor: Cursor): Condition {
  const sql = keys.reduceRight((later, key, at) => {
    const ties = `${columnAt(key.position)} IS NOT DISTINCT FROM ${sqlValue(cursor[at], key.dataType)}`;
    return `(${sortsAfter(key, cursor[at])} OR ${ties} AND ${later})`;
  }, "false");
  return { sql, positions: keys.map((key) => key.position) };
}

function orderName(tableId: string, keys: readonly SortKey[]): string {
  return tableId + keys.map(({ position, descending }) => `${descending ? "-" : "+"}${position}`).join("");
}

/** A token holds values and no place in a segment, so appends and merges cannot shift it. */
export function tokenOf(tableId: string, keys: readonly SortKey[], cursor: Cursor): string {
  const cells = keys.map((key, at) => formatValue(cursor[at], key.dataType));
  return Buffer.from(JSON.stringify([orderName(tableId, keys), ...cells])).toString("base64url");
}

export function cursorOf(tableId: string, keys: readonly SortKey[], token: string): Cursor {
  try {
    const [name, ...cells] = JSON.parse(Buffer.from(token, "base64url").toString());
    const isSound = (cell: unknown, at: number): boolean =>
      typeof cell === "string" || (cell === null && at < keys.length - 1);
    if (name === orderName(tableId, keys) && cells.length === keys.length && cells.every(isSound)) {
      return keys.map((key, at) => (cells[at] === null ? null : parseValue(cells[at], key.dataType)));
    }
  } catch {
    // However it is broken, the answer is the same.
  }
  throw new UserError({
    problem: "The continuation token does not belong to this table and order",
    fix: "Send the token of the page before, with the same orderBy, or leave it out to start again.",
  });
}
