// The rows that a plot is made of, under the same few names whatever its source.
import { UserError } from "../../../table/errors.ts";
import { formatValue } from "../../../table/format.ts";
import type { Plot, Range } from "../../../table/plot.ts";
import type { Filter } from "../../../table/query.ts";
import {
  type Column,
  type DataType,
  indexPosition,
  isGenerated,
  isRowNumber,
  NUMERIC_TYPES,
  positionOf,
  SOURCE_COLUMN,
} from "../../../table/schema.ts";
import type { TableSnapshot } from "../../../table/stored.ts";
import type { Session } from "../database.ts";
import { type ChosenFiles, filesView, isProperty, onlyFiles, testsProperty } from "../files.ts";
import { fromSql, select } from "../selection.ts";
import { columnAt } from "../view.ts";
import { finite, readNumbers } from "./sql.ts";

/** Opening a file costs as much as reading about this many rows, so smaller ones are read once and held. */
const FEW_ROWS = 20_000;
const FEW_SEGMENTS = 8;
const FIRST_TIME = Date.parse("0001-01-01T00:00:00Z");
const LIMITS: Partial<Record<DataType, Range>> = {
  INT32: [-(2 ** 31), 2 ** 31 - 1],
  INT64: [-(2 ** 63), 2 ** 63 - 1024],
  TIMESTAMP: [FIRST_TIME, Date.parse("9999-12-31T23:59:59.999Z")],
};

/** A table, or some files of a dataset. */
export type Source = { snapshot: TableSnapshot; files?: undefined; chosen?: undefined } | ChosenFiles;

/** The columns that a plot reads, by position. */
export interface Roles {
  x: number;
  ys: number[];
  split?: number;
  low?: number;
  high?: number;
  /** An appending table's column that names each row's file. */
  origin?: number;
  /** What one value each file gives, if the plot is of files and not of rows. */
  statistic?: Plot["statistic"];
}

export interface Samples {
  /** A relation of `id`, which orders it and is unique, `file`, `origin`, `split`, `low`, `high`, `x`, `y0`, `y1`… */
  sql: string;
  /** The same with the rows in a stretch of x, and perhaps others. It spares reading those that are far from it. */
  near(range: Range): Promise<string>;
  ys: Column[];
}

function numeric(columns: readonly Column[], name: string): number {
  const position = positionOf(columns, name);
  const { dataType } = columns[position];
  if (NUMERIC_TYPES.includes(dataType)) return position;
  throw new UserError({ column: name, problem: `A ${dataType} column has no numbers to plot`, fix: "Choose another." });
}

export function rolesOf({ snapshot, files }: Source, plot: Plot): Roles {
  const { columns } = snapshot.table;
  const isHistogram = plot.kind === "histogram";
  const x = positionOf(columns, plot.x);
  const ys = (isHistogram ? plot.y.slice(0, 1) : plot.y).map((name) => numeric(columns, name));
  const [low, high] = [plot.limits?.low, plot.limits?.high].map((limit) =>
    isHistogram && typeof limit === "string" ? numeric(columns, limit) : undefined,
  );
  const roles = { x, ys, low, high, split: plot.split === undefined ? undefined : positionOf(columns, plot.split) };
  // A property stands in every row of its file, and must not count more for a long file than for a short one.
  const isOfProperties = (isHistogram ? ys : [x, ...ys]).every((position) => isProperty(snapshot, position));
  if (!isOfProperties && plot.kind !== "trend" && !(isHistogram && plot.statistic)) return roles;
  const origin = columns.findIndex((column) => column.name === SOURCE_COLUMN && isGenerated(column));
  if (!files && origin < 0) {
    throw new UserError({ problem: "These rows are not those of several files", fix: "Plot their dataset instead." });
  }
  return { ...roles, origin: origin < 0 || isOfProperties ? undefined : origin, statistic: plot.statistic ?? "mean" };
}

/** The filters that keep a stretch of a column, in values that its type holds. */
function rangeFilters({ name, dataType }: Column, [from, to]: Range): Filter[] {
  const [least, most] = LIMITS[dataType] ?? [-3.4e38, 3.4e38];
  function bound(operation: Filter["operation"], value: number, round: (value: number) => number): Filter[] {
    if (!(value > least && value < most)) return [];
    const typed = dataType === "INT64" ? BigInt(round(value)) : LIMITS[dataType] ? round(value) : value;
    return [{ column: name, operation, value: formatValue(typed, dataType) }];
  }
  return [...bound("GREATER_THAN_EQUALS", from, Math.floor), ...bound("LESS_THAN_EQUALS", to, Math.ceil)];
}

/** The stretch of x that a window on the newest rows stands for. */
export async function windowOf(session: Session, source: Source, plot: Plot, x: number): Promise<Range | undefined> {
  const { snapshot } = narrowed(source);
  if (plot.lastMs === undefined) return undefined;
  if (snapshot.table.columns[x].dataType !== "TIMESTAMP") {
    throw new UserError({ column: plot.x, problem: "A time window needs a TIMESTAMP column as x" });
  }
  const from = fromSql(await select(session, snapshot, plot.filters), [x]);
  const [newest] = await readNumbers(session, `SELECT max(${columnAt(x)}) ${from}`);
  return Number.isNaN(newest) ? undefined : [newest - plot.lastMs, newest];
}

function narrowed(source: Source): Source {
  return source.files ? { ...source, snapshot: onlyFiles(source.snapshot, source.chosen) } : source;
}

/** Each role's name, and the column that has it, if any does. */
function namesOf(source: Source, { ys, statistic: _, ...others }: Roles): [name: string, position?: number][] {
  const { x, origin, split, low, high } = others;
  const file = source.files ? source.snapshot.file : undefined;
  const id = indexPosition(source.snapshot.table.columns);
  const named = Object.entries({ id, file, origin, split, low, high, x });
  return [...named, ...ys.map((position, at): [string, number] => [`y${at}`, position])];
}

function listSql(names: readonly [string, number?][]): string {
  return names.map(([name, at]) => `${at === undefined ? "NULL::INTEGER" : columnAt(at)} AS ${name}`).join();
}

function statisticOf(column: Column, cell: string, statistic: Plot["statistic"]): { column: Column; sql: string } {
  const value = finite(cell, column.dataType);
  const named = { ...column, name: `${statistic} of ${column.name}` };
  if (statistic === "count") return { column: { ...named, dataType: "INT64", properties: {} }, sql: `count(${value})` };
  if (statistic === "min" || statistic === "max") return { column: named, sql: `${statistic}(${value})` };
  if (statistic === "first") return { column: named, sql: `arg_min(${value}, id)` };
  if (statistic === "last") return { column: named, sql: `arg_max(${value}, id)` };
  return { column: { ...named, dataType: "FLOAT64" }, sql: `${statistic}(${value}::DOUBLE)` };
}

/** One row for each file, and for each value that splits it. */
function byFile(snapshot: TableSnapshot, roles: Roles, rows: string): { sql: string; ys: Column[] } {
  const values = roles.ys.map((position, at) => {
    const column = snapshot.table.columns[position];
    return isProperty(snapshot, position)
      ? { column, sql: `min(y${at})` }
      : statisticOf(column, `y${at}`, roles.statistic);
  });
  const limits = ["low", "high"].map((limit) => `CASE WHEN min(${limit}) = max(${limit}) THEN min(${limit}) END`);
  const sql = `SELECT min(id) AS id, file, origin, split, ${limits[0]} AS low, ${limits[1]} AS high, min(x) AS x,
      ${values.map(({ sql }, at) => `${sql} AS y${at}`).join()}
    FROM ${rows} GROUP BY file, origin, split`;
  return { sql, ys: values.map(({ column }) => column) };
}

/** The files themselves, where a plot reads nothing but properties. No segment is opened for it. */
function propertiesSql(source: Source, roles: Roles, filters: readonly Filter[], usesX: boolean): string | undefined {
  if (!source.files || !roles.statistic) return undefined;
  const { snapshot, chosen } = source;
  const isOrder = (name: string): boolean =>
    name === "id" || (name === "x" && (!usesX || isRowNumber(snapshot.table.columns[roles.x])));
  const names = namesOf(source, roles).map(([name, at]): [string, number?] => [
    name,
    isOrder(name) ? snapshot.file : at,
  ]);
  const positions = names.flatMap(([, position]) => position ?? []);
  if (!positions.every((at) => isProperty(snapshot, at))) return undefined;
  if (!filters.every((filter) => testsProperty(snapshot, filter))) return undefined;
  const isChosen = `${columnAt(snapshot.file)} IN (SELECT unnest(from_json('[${chosen}]', '["INTEGER"]')))`;
  return `(SELECT ${listSql(names)} FROM ${filesView(snapshot, positions)} WHERE ${isChosen})`;
}

/** Runs `sql` once. A temporary table belongs to the session, and goes with it. */
async function held(session: Session, sql: string, ys: Column[]): Promise<Samples> {
  await session.run(`CREATE OR REPLACE TEMP TABLE samples AS FROM (${sql})`);
  return { sql: "samples", near: async () => "samples", ys };
}

/** With `window`, only the rows whose x lies in it. */
export async function samplesOf(
  session: Session,
  source: Source,
  plot: Plot,
  roles: Roles,
  window?: Range,
): Promise<Samples> {
  const { snapshot } = narrowed(source);
  const { columns } = snapshot.table;
  const filters = [...plot.filters, ...(window ? rangeFilters(columns[roles.x], window) : [])];
  const names = namesOf(source, roles);
  const positions = names.flatMap(([, position]) => position ?? []);
  const rowsSql = async (more: Filter[]): Promise<string> =>
    `(SELECT ${listSql(names)} ${fromSql(await select(session, snapshot, [...filters, ...more]), positions)})`;
  if (roles.statistic) {
    const properties = window ? undefined : propertiesSql(source, roles, filters, plot.kind !== "histogram");
    const { sql, ys } = byFile(snapshot, roles, properties ?? (await rowsSql([])));
    return held(session, sql, ys);
  }
  const ys = roles.ys.map((position) => columns[position]);
  const { segments } = snapshot;
  const rowCount = segments.reduce((sum, segment) => sum + segment.rowCount, 0);
  const sql = await rowsSql([]);
  if (segments.length > FEW_SEGMENTS && rowCount < segments.length * FEW_ROWS) return held(session, sql, ys);
  return { sql, near: (range) => rowsSql(rangeFilters(columns[roles.x], range)), ys };
}
