// The views that a user's SQL sees, under the real names of tables and columns.
import { type DataType, freeName } from "../../../table/schema.ts";
import type { TableSnapshot } from "../../../table/stored.ts";
import type { Session } from "../database.ts";
import { SQL_TYPES, sqlName, sqlText, sqlValue } from "../sql-text.ts";
import { columnAt, SEGMENT_NUMBER, tableView } from "../view.ts";
import { distinctNames, folded } from "./names.ts";
import { type Reference, ROUTINE_SCHEMA } from "./references.ts";
import { unitedTypes } from "./united-types.ts";

/** What a reference turned out to mean. */
export interface Relation extends Reference {
  snapshots: TableSnapshot[];
  /** Whether these are all the tables of a routine, rather than one table. */
  isUnion: boolean;
}

interface UnitedColumn {
  name: string;
  dataType: DataType;
  /** For a column that is not in the rows: its value for all rows of a table. */
  constantFor?: (snapshot: TableSnapshot) => string | undefined;
}

function unitedColumns(snapshots: readonly TableSnapshot[], types: ReadonlyMap<string, DataType>): UnitedColumn[] {
  const keys = new Set(snapshots.flatMap(({ table }) => Object.keys(table.properties)));
  const columns: UnitedColumn[] = [...types].map(([name, dataType]) => ({ name, dataType }));
  const taken = new Set([...types.keys()].map(folded));
  const add = (wanted: string, constantFor: UnitedColumn["constantFor"]): void => {
    const free = freeName(folded(wanted), taken);
    taken.add(free);
    columns.push({ name: wanted + free.slice(wanted.length), dataType: "STRING", constantFor });
  };
  for (const key of keys) {
    add(key || "_", ({ table: { properties } }) => (Object.hasOwn(properties, key) ? properties[key] : undefined));
  }
  add("table_id", ({ table }) => table.id);
  add("table_name", ({ table }) => table.name);
  return columns;
}

function converted(column: string, from: DataType, to: DataType): string {
  if (from === to) return column;
  if (from === "TIMESTAMP") return `strftime(make_timestamp(epoch_us(${column})), '%Y-%m-%dT%H:%M:%S.%gZ')`;
  return `${column}::${SQL_TYPES[to]}`;
}

function together(alike: readonly TableSnapshot[]): TableSnapshot {
  return { ...alike[0], segments: alike.flatMap((snapshot) => snapshot.segments) };
}

/** Tables with the same columns are read in one scan, so a routine may have thousands of them. */
function alikeSql(alike: readonly TableSnapshot[], united: readonly UnitedColumn[]): string {
  const own = alike[0].table.columns;
  const positions = new Map(own.map(({ name }, position) => [name, position]));
  const selected = united.map(({ name, dataType, constantFor }) => {
    if (constantFor === undefined) {
      const at = positions.get(name);
      return at === undefined ? sqlValue(null, dataType) : converted(columnAt(at), own[at].dataType, dataType);
    }
    const values = alike.flatMap((snapshot) => snapshot.segments.map(() => constantFor(snapshot) ?? null));
    if (values.every((value) => value === values[0])) return sqlValue(values[0] ?? null, dataType);
    const constants = values.map((value) => (value === null ? "NULL" : sqlText(value)));
    return `[${constants.join()}][${columnAt(SEGMENT_NUMBER)} + 1]`;
  });
  return `SELECT ${selected.join()} FROM ${tableView(together(alike), [...positions.values(), SEGMENT_NUMBER])}`;
}

async function routineView(
  session: Session,
  snapshots: readonly TableSnapshot[],
): Promise<{ names: string[]; sql: string }> {
  const groups = new Map<string, TableSnapshot[]>();
  for (const snapshot of snapshots) {
    const { columns } = snapshot.table;
    const shape = JSON.stringify(
      columns.map(({ name, dataType, columnType }) => [name, dataType, columnType === "INDEX"]),
    );
    if (!groups.get(shape)?.push(snapshot)) groups.set(shape, [snapshot]);
  }
  const united = unitedColumns(snapshots, await unitedTypes(session, [...groups.values()].map(together)));
  const sql = [...groups.values()].map((alike) => alikeSql(alike, united)).join(" UNION ALL ");
  return { names: united.map(({ name }) => name), sql };
}

export async function createView(session: Session, relation: Relation): Promise<void> {
  const [first] = relation.snapshots;
  const { names, sql } = relation.isUnion
    ? await routineView(session, relation.snapshots)
    : { names: first.table.columns.map(({ name }) => name), sql: `FROM ${tableView(first)}` };
  const name = `${relation.isRoutine ? `${ROUTINE_SCHEMA}.` : ""}${sqlName(relation.name)}`;
  await session.run(`CREATE OR REPLACE VIEW ${name} (${distinctNames(names).map(sqlName).join()}) AS ${sql}`);
}
