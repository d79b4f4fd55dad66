import { StatementType, DuckDBTypeId as Type } from "@duckdb/node-api";
import { UserError } from "../../../table/errors.ts";
import type { DataType } from "../../../table/schema.ts";
import { STORED_AS } from "../chunks.ts";
import type { Session } from "../database.ts";
import { SQL_TYPES, sqlText } from "../sql-text.ts";
import { excerptAt } from "./place.ts";
import type { Node } from "./syntax.ts";

/** Types that one of ours holds exactly. */
const WIDENED: ReadonlyMap<number, DataType> = new Map([
  [Type.TINYINT, "INT32"],
  [Type.SMALLINT, "INT32"],
  [Type.UTINYINT, "INT32"],
  [Type.USMALLINT, "INT32"],
  [Type.UINTEGER, "INT64"],
  [Type.DATE, "TIMESTAMP"],
  [Type.TIMESTAMP_S, "TIMESTAMP"],
  [Type.TIMESTAMP_MS, "TIMESTAMP"],
  [Type.TIMESTAMP_NS, "TIMESTAMP"],
]);

/** Types that one of ours holds unless a value has too many digits. See `LargeNumbers`. */
const NARROWED: ReadonlyMap<number, DataType> = new Map([
  [Type.UBIGINT, "INT64"],
  [Type.HUGEINT, "INT64"],
  [Type.UHUGEINT, "INT64"],
  [Type.BIGNUM, "INT64"],
  [Type.DECIMAL, "FLOAT64"],
]);

const ONE_SELECT = { problem: "The SQL must be a single SELECT", fix: "Tables can be read here, but not changed." };

/** The syntax tree of a user's SQL. Throws a `UserError` unless it is one SELECT. */
export async function parseSelect(session: Session, sql: string): Promise<Node> {
  const read = await session.connection.runAndReadAll(`SELECT json_serialize_sql(${sqlText(sql)})`);
  const parsed = JSON.parse(read.value(0, 0) as string);
  if (parsed.error_type === "parser") {
    const problem = `The SQL has ${/^[aeiou]/.test(parsed.error_message) ? "an" : "a"} ${parsed.error_message}`;
    throw new UserError({ problem, fix: parsed.position && excerptAt(sql, Number(parsed.position)) });
  }
  if (parsed.error || parsed.statements.length !== 1) throw new UserError(ONE_SELECT);
  return parsed.statements[0].node;
}

export interface SelectedColumn {
  /** As the SELECT gives it. Names may repeat. */
  name: string;
  dataType: DataType;
  /** For a number that comes as text: the type that holds it unless it is too large. */
  narrowType?: DataType;
  /** Null for a date, or a time with no zone such as `AT TIME ZONE` gives. */
  timeZone?: null;
}

async function outputTypes(session: Session, sql: string): Promise<{ name: string; type: Type }[]> {
  const statement = await session.connection.prepare(sql);
  try {
    if (statement.statementType !== StatementType.SELECT || statement.parameterCount > 0)
      throw new UserError(ONE_SELECT);
    return Array.from({ length: statement.columnCount }, (_, position) => ({
      name: statement.columnName(position),
      type: statement.columnTypeId(position),
    }));
  } finally {
    statement.destroySync();
  }
}

/**
 * Fits a user's SELECT to our types, for `Session.read` or `stream`. Lists, intervals, numbers that may be too large and
 * the like become text. DuckDB's own errors are thrown as they are.
 */
export async function describeSelect(
  session: Session,
  sql: string,
): Promise<{ columns: SelectedColumn[]; sql: string; tree: Node }> {
  const tree = await parseSelect(session, sql);
  const outputs = await outputTypes(session, sql);
  const columns = outputs.map(({ name, type }): SelectedColumn => {
    const dataType = STORED_AS.get(type) ?? WIDENED.get(type) ?? "STRING";
    if (dataType === "TIMESTAMP" && type !== Type.TIMESTAMP_TZ) return { name, dataType, timeZone: null };
    return NARROWED.has(type) ? { name, dataType, narrowType: NARROWED.get(type) } : { name, dataType };
  });
  const casts = columns.map(({ dataType }, at) => {
    const sqlType = dataType === "TIMESTAMP" ? "TIMESTAMP" : SQL_TYPES[dataType];
    return `#${at + 1}${STORED_AS.has(outputs[at].type) ? "" : `::${sqlType}`} AS c${at}`;
  });
  // `query` takes the text whole, whatever semicolon or comment it ends in.
  return { columns, tree, sql: `SELECT ${casts.join()} FROM query(${sqlText(sql)})` };
}
