import type { Value } from "../../table/batch.ts";
import { quote, UserError } from "../../table/errors.ts";
import { parseValue } from "../../table/parse.ts";
import type { Filter, Operation } from "../../table/query.ts";
import { type Column, type DataType, positionOf } from "../../table/schema.ts";
import { sqlValue } from "./sql-text.ts";
import { columnAt } from "./view.ts";

/** A test of a row, in SQL over the view's columns at `positions`. */
export interface Condition {
  sql: string;
  positions: readonly number[];
  /** It only bounds the INDEX. */
  isBound?: boolean;
}

/** INDEX values from `low` to `high`, both included. A TIMESTAMP counts milliseconds. */
export interface IndexSpan {
  low?: bigint;
  high?: bigint;
}

const MOST_FILTERS = 1000;
const SYMBOLS: Partial<Record<Operation, string>> = {
  EQUALS: "=",
  NOT_EQUALS: "<>",
  LESS_THAN: "<",
  LESS_THAN_EQUALS: "<=",
  GREATER_THAN: ">",
  GREATER_THAN_EQUALS: ">=",
};

export function isFloat(dataType: DataType): boolean {
  return dataType === "FLOAT32" || dataType === "FLOAT64";
}

/** DuckDB ranks NaN above Infinity. Unlike `isnan`, a comparison is tested inside the Parquet reader. */
function notNaN(column: string, dataType: DataType): string {
  return `${column} <= ${sqlValue(Number.POSITIVE_INFINITY, dataType)}`;
}

function checkOperation({ name, dataType }: Column, operation: Operation, value: Value): void {
  const isEquality = operation === "EQUALS" || operation === "NOT_EQUALS";
  const refuse = (what: string, fix: string): never => {
    throw new UserError({ column: name, problem: `${operation} cannot be used with ${what}`, fix });
  };
  if (value === null) {
    if (!isEquality) refuse("null", "Use EQUALS or NOT_EQUALS.");
  } else if (Number.isNaN(value)) {
    if (operation !== "NOT_EQUALS") refuse("NaN", "Use NOT_EQUALS, which leaves out the rows that hold NaN.");
  } else if (dataType === "STRING") {
    if (!isEquality && SYMBOLS[operation]) refuse("text", "Use EQUALS, NOT_EQUALS, CONTAINS or NOT_CONTAINS.");
  } else if (!SYMBOLS[operation]) {
    refuse(`a column of type ${dataType}`, `Compare ${quote(name)} with a value instead.`);
  }
}

function comparison(column: string, dataType: DataType, operation: Operation, value: Value): string {
  if (value === null) return `${column} IS ${operation === "EQUALS" ? "" : "NOT "}NULL`;
  const constant = sqlValue(value, dataType);
  if (Number.isNaN(value)) return `${column} IS DISTINCT FROM ${constant}`;
  if (operation === "CONTAINS") return `contains(${column}, ${constant})`;
  if (operation === "NOT_CONTAINS") return `NOT contains(${column}, ${constant})`;
  const test = `${column} ${SYMBOLS[operation]} ${constant}`;
  const passesNaN = isFloat(dataType) && (operation === "NOT_EQUALS" || operation.startsWith("GREATER"));
  return passesNaN ? `${test} AND ${notNaN(column, dataType)}` : test;
}

function narrowed({ low, high }: IndexSpan, operation: Operation, value: bigint): IndexSpan {
  const from = operation.startsWith("LESS") ? undefined : value + BigInt(operation === "GREATER_THAN");
  const to = operation.startsWith("GREATER") ? undefined : value - BigInt(operation === "LESS_THAN");
  return {
    low: from !== undefined && (low === undefined || from > low) ? from : low,
    high: to !== undefined && (high === undefined || to < high) ? to : high,
  };
}

/** Checks filters, and parts those that bound the INDEX, which the catalog can often answer, from the rest. */
export function resolveFilters(
  columns: readonly Column[],
  filters: readonly Filter[],
): { span: IndexSpan; conditions: Condition[] } {
  if (filters.length > MOST_FILTERS) {
    throw new UserError({ problem: `A query may have ${MOST_FILTERS} filters, and this one has ${filters.length}` });
  }
  let span: IndexSpan = {};
  const conditions: Condition[] = [];
  for (const { column: name, operation, value: text } of filters) {
    const position = positionOf(columns, name);
    const column = columns[position];
    const value = text === null || text === undefined ? null : parseValue(text, column.dataType, name);
    checkOperation(column, operation, value);
    if (column.columnType === "INDEX" && value !== null && operation !== "NOT_EQUALS") {
      span = narrowed(span, operation, BigInt(value));
    } else {
      conditions.push({
        sql: comparison(columnAt(position), column.dataType, operation, value),
        positions: [position],
      });
    }
  }
  return { span, conditions };
}
