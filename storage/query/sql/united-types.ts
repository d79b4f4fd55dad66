// The type that a column has in a routine's view, where the routine's tables differ in it.
import { valueAt } from "../../../table/batch.ts";
import { type DataType, NUMERIC_TYPES, widen } from "../../../table/schema.ts";
import type { TableSnapshot } from "../../../table/stored.ts";
import type { Session } from "../database.ts";
import { columnAt, tableView } from "../view.ts";

/** One column of tables that are alike. */
interface Use {
  rows: TableSnapshot;
  name: string;
  position: number;
  dataType: DataType;
}

function widest(uses: readonly Use[]): DataType {
  return uses.map(({ dataType }) => dataType).reduce(widen);
}

const BEYOND_FLOATS = `NOT BETWEEN ${Number.MIN_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER}`;

/**
 * The type that a column has unless one of the `doubtful` uses holds a value that needs text. Numbers that became text
 * would sort and compare wrongly, so the stored values are read before a column is made text.
 */
function likelyType(uses: readonly Use[]): { dataType: DataType; doubtful: Use[] } {
  const typed = uses.filter(({ dataType }) => dataType !== "STRING");
  if (widest(uses) !== "STRING" || typed.length === 0) return { dataType: widest(uses), doubtful: [] };
  // A column that is empty in one file is text there only by default.
  const texts = uses.filter(({ dataType }) => dataType === "STRING");
  if (widest(typed) !== "STRING") return { dataType: widest(typed), doubtful: texts };
  if (!typed.every(({ dataType }) => NUMERIC_TYPES.includes(dataType))) return { dataType: "STRING", doubtful: [] };
  return { dataType: "FLOAT64", doubtful: [...texts, ...typed.filter(({ dataType }) => dataType === "INT64")] };
}

/** Those of one table's uses that hold text, or an integer that no float holds. One scan, since each opens every file. */
async function needingText(session: Session, rows: TableSnapshot, uses: readonly Use[]): Promise<Use[]> {
  if (uses.length === 0) return [];
  const tests = uses.map(
    ({ position, dataType }) =>
      `bool_or(${columnAt(position)} ${dataType === "STRING" ? "IS NOT NULL" : BEYOND_FLOATS})`,
  );
  const positions = uses.map(({ position }) => position);
  const { vectors } = await session.read(`SELECT ${tests.join()} FROM ${tableView(rows, positions)}`);
  return uses.filter((_, at) => valueAt(vectors[at], 0) === true);
}

/** For each name in any of the tables, a type that holds all its values. */
export async function unitedTypes(session: Session, tables: readonly TableSnapshot[]): Promise<Map<string, DataType>> {
  const uses = new Map<string, Use[]>();
  for (const rows of tables) {
    for (const [position, { name, dataType }] of rows.table.columns.entries()) {
      const use = { rows, name, position, dataType };
      if (!uses.get(name)?.push(use)) uses.set(name, [use]);
    }
  }
  const types = new Map<string, DataType>();
  const doubts = new Map(tables.map((rows): [TableSnapshot, Use[]] => [rows, []]));
  for (const [name, own] of uses) {
    const { dataType, doubtful } = likelyType(own);
    types.set(name, dataType);
    for (const use of doubtful) doubts.get(use.rows)?.push(use);
  }
  for (const [rows, doubtful] of doubts) {
    const open = doubtful.filter(({ name }) => types.get(name) !== "STRING");
    for (const { name } of await needingText(session, rows, open)) types.set(name, "STRING");
  }
  return types;
}
