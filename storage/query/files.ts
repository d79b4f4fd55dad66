import { UserError } from "../../table/errors.ts";
import type { DatasetFile } from "../../table/files.ts";
import type { Filter, Ordering } from "../../table/query.ts";
import { positionOf } from "../../table/schema.ts";
import type { TableSnapshot, Union } from "../../table/stored.ts";
import type { Session } from "./database.ts";
import { resolveFilters } from "./filters.ts";
import { orderSql } from "./order.ts";
import { columnAt, membersView } from "./view.ts";

/** A union with one column more, at `file`, which holds the number of each row's file. */
export interface NumberedUnion extends TableSnapshot {
  union: Union;
  file: number;
}

export interface ChosenFiles {
  snapshot: NumberedUnion;
  /** Every file, by its number. */
  files: DatasetFile[];
  /** The numbers of those that were asked for. */
  chosen: number[];
}

export function numbered(snapshot: TableSnapshot, fileCount: number): NumberedUnion {
  const { table, union } = snapshot as TableSnapshot & { union: Union };
  const constants = Array.from({ length: fileCount }, (_, file) => String(file));
  // No column of a user's has an empty name.
  const column = { name: "", dataType: "INT32", columnType: "NORMAL", properties: {} } as const;
  return {
    ...snapshot,
    table: { ...table, columns: [...table.columns, column] },
    union: { ...union, sources: [...union.sources, { constants }] },
    file: table.columns.length,
  };
}

/** Whether the column has one value for each file. */
export function isProperty({ union }: TableSnapshot, position: number): boolean {
  return union?.sources[position].constants !== undefined;
}

export function testsProperty(snapshot: TableSnapshot, { column }: Filter): boolean {
  return isProperty(snapshot, positionOf(snapshot.table.columns, column));
}

/** A subquery with a row for each file, and its number and the properties at `positions`. It opens no segment. */
export function filesView(snapshot: NumberedUnion, positions: readonly number[]): string {
  const wanted = new Set([...positions, snapshot.file]);
  const sources = snapshot.union.sources.map((source, at) => (wanted.has(at) ? source : {}));
  const view = membersView({ ...snapshot, union: { ...snapshot.union, sources } });
  return `(FROM ${view.sql} files(${view.positions.map(columnAt).join()}))`;
}

/** The numbers of the files that pass the filters on properties. */
export async function passingFiles(
  session: Session,
  snapshot: NumberedUnion,
  filters: readonly Filter[],
  order?: Ordering,
): Promise<number[]> {
  const { columns } = snapshot.table;
  const { conditions } = resolveFilters(
    columns,
    filters.filter((filter) => testsProperty(snapshot, filter)),
  );
  const keys = (order ? [order] : []).map(({ column, descending = false }) => {
    const position = positionOf(columns, column);
    if (!isProperty(snapshot, position)) throw new UserError({ column, problem: "Only a property can order files" });
    return { position, dataType: columns[position].dataType, descending };
  });
  keys.push({ position: snapshot.file, dataType: "INT32", descending: false });
  const positions = [...conditions.flatMap((each) => each.positions), ...keys.map((key) => key.position)];
  const tests = conditions.map(({ sql }) => sql).join(" AND ") || "true";
  const sql = `SELECT ${columnAt(snapshot.file)} FROM ${filesView(snapshot, positions)} WHERE ${tests}`;
  return (await session.readColumn(`${sql} ORDER BY ${orderSql(keys)}`, "quick")) as number[];
}

/** The union with the rows of these files only. */
export function onlyFiles(snapshot: NumberedUnion, files: readonly number[]): NumberedUnion {
  const wanted = new Set<number | undefined>(files);
  return { ...snapshot, segments: snapshot.segments.filter(({ origin }) => wanted.has(origin?.member)) };
}
