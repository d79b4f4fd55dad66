// Chooses the rows that draw a column well, and then reads them like any others.
import { valueAt } from "../../table/batch.ts";
import { UserError } from "../../table/errors.ts";
import { checkWhole, type DecimatedQuery, type Decimation, MAX_INTERVALS, type Rows } from "../../table/query.ts";
import { type Column, indexPosition, positionOf } from "../../table/schema.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import type { Session } from "./database.ts";
import { EXTREMES_AT_ONCE, extremesSql } from "./extremes.ts";
import { slicesOf, streamRows } from "./fetch.ts";
import { type Condition, isFloat } from "./filters.ts";
import { orderSql, resolveOrder, type SortKey } from "./order.ts";
import { columnsOf, resolveColumns } from "./rows.ts";
import { countRows, fromSql, isPlainRange, type Selection, select, where } from "./selection.ts";
import { sqlValue } from "./sql-text.ts";
import { columnAt, ROW_NUMBER } from "./view.ts";

const DEFAULT_INTERVALS = 1000;

/** The rows to choose from: `total` of them, one or more, ordered by `keys` (x, then the INDEX). */
interface Series {
  selection: Selection;
  keys: SortKey[];
  total: number;
  intervals: number;
}

/** SQL for a row's interval, and for what orders it there. `positions` are the columns that they use. */
interface Division {
  interval: string;
  order: string;
  positions: number[];
}

function axis(columns: readonly Column[], name: string): number {
  const position = positionOf(columns, name);
  const { dataType } = columns[position];
  if (dataType !== "STRING" && dataType !== "BOOL") return position;
  throw new UserError({
    column: name,
    problem: `A ${dataType} column cannot be an axis of a decimation`,
    fix: "Choose a numeric or TIMESTAMP column.",
  });
}

function isNumbered({ selection, keys }: Series): boolean {
  return isPlainRange(selection) && keys.length === 1;
}

/** A row's place in the series, from 0. */
function rankOf(series: Series): { sql: string; positions: number[] } {
  const { selection, keys } = series;
  const positions = keys.map((key) => key.position);
  if (isNumbered(series))
    return { sql: `(${columnAt(ROW_NUMBER)} - ${selection.range.start})`, positions: [ROW_NUMBER] };
  const order = selection.inOrder && keys.length === 1 ? "" : `ORDER BY ${orderSql(keys)}`;
  return { sql: `(row_number() OVER (${order}) - 1)`, positions };
}

function byFrequency(series: Series): Division {
  const { sql, positions } = rankOf(series);
  return { interval: `${sql} * ${series.intervals} // ${series.total}`, order: sql, positions };
}

async function byWidth(session: Session, { selection, keys, intervals }: Series): Promise<Division> {
  const positions = keys.map((key) => key.position);
  const column = columnAt(positions[0]);
  // Halves, because the span of two doubles can overflow.
  const x = `${keys[0].dataType === "TIMESTAMP" ? `epoch_ms(${column})` : column}::DOUBLE / 2`;
  const { vectors } = await session.read(`SELECT min(${x}), max(${x}) - min(${x}) ${fromSql(selection, positions)}`);
  const [low, span] = vectors.map((vector) => valueAt(vector, 0) as number);
  const fraction = `(${x} - ${sqlValue(low, "FLOAT64")}) / ${sqlValue(span || 1, "FLOAT64")}`;
  const interval = `least(floor(${fraction} * ${intervals})::BIGINT, ${intervals - 1})`;
  return { interval, order: `(${positions.map(columnAt).join()})`, positions };
}

/** Passes `intervals` evenly spaced ranks, the first and the last among them. */
function evenSample({ total, intervals }: Series, rank: string): string {
  const steps = Math.max(1, intervals - 1);
  return `${rank} IN (SELECT (at_step * ${total - 1} + ${steps - 1}) // ${steps} FROM range(${intervals}) t(at_step))`;
}

function dividedSql(series: Series, division: Division, ys: readonly number[]): string {
  const { selection, keys } = series;
  const index = keys[keys.length - 1].position;
  const values = ys.map((y, at) => {
    const { dataType } = selection.snapshot.table.columns[y];
    return `, ${isFloat(dataType) ? `nullif(${columnAt(y)}, ${sqlValue(Number.NaN, dataType)})` : columnAt(y)} AS y${at}`;
  });
  return `SELECT ${columnAt(index)} AS id, ${division.interval} AS part, ${division.order} AS place${values.join("")}
    ${fromSql(selection, [index, ...division.positions, ...ys])}`;
}

/** Statements that each give some INDEX values of the chosen rows. */
async function choices(session: Session, series: Series, decimation: Decimation, ys: number[]): Promise<string[]> {
  const { method = "LOSSY", distribution } = decimation;
  const division = distribution === "EQUAL_WIDTH" ? await byWidth(session, series) : byFrequency(series);
  const divided = `FROM (${dividedSql(series, division, [])})`;
  const [first, last] = ["min", "max"].map((end) =>
    series.keys.length === 1 ? `${end}(id)` : `arg_${end}(id, place)`,
  );
  if (method === "LOSSY") {
    if (distribution === "EQUAL_WIDTH") return [`SELECT ${first} ${divided} GROUP BY part`];
    return [`SELECT id ${divided} WHERE ${evenSample(series, "place")}`];
  }
  const ends = `SELECT unnest([${first}, ${last}]) ${divided} GROUP BY part`;
  const extremes = slicesOf(ys, EXTREMES_AT_ONCE).map((slice) => {
    const names = slice.map((_, at) => `y${at}`);
    return extremesSql(dividedSql(series, division, slice), names, division.order.includes("OVER"));
  });
  return method === "ENTRY_EXIT" || ys.length === 0 ? [ends, ...extremes] : extremes;
}

/** The rows that an `IN (…)` condition chooses. DuckDB makes it a join, which keeps no order. */
function joined(selection: Selection, condition: Condition): Selection {
  return { ...selection, conditions: [condition], inOrder: false };
}

async function choose(
  session: Session,
  series: Series,
  decimation: Decimation,
  ys: number[],
): Promise<{ selection: Selection; rowCount: number }> {
  const { selection, keys, total, intervals } = series;
  if (total === 0 || intervals === 0) return { selection, rowCount: 0 };
  if ((decimation.method ?? "LOSSY") === "LOSSY") {
    if (total <= intervals) return { selection, rowCount: total };
    if (isNumbered(series) && decimation.distribution !== "EQUAL_WIDTH") {
      const { sql, positions } = rankOf(series);
      return { selection: joined(selection, { sql: evenSample(series, sql), positions }), rowCount: intervals };
    }
  }
  const index = keys[keys.length - 1];
  // A temporary table belongs to the session, and goes with it.
  await session.run(`CREATE OR REPLACE TEMP TABLE chosen AS SELECT ${sqlValue(null, index.dataType)} AS id LIMIT 0`);
  for (const sql of await choices(session, series, decimation, ys)) {
    await session.run(`INSERT INTO chosen FROM (${sql}) EXCEPT FROM chosen`);
  }
  const rowCount = Number((await session.readColumn("SELECT count(id) FROM chosen"))[0]);
  const isChosen = { sql: `${columnAt(index.position)} IN (FROM chosen)`, positions: [index.position] };
  return { selection: joined(selection, isChosen), rowCount };
}

/** The chosen rows by ascending x, each once. The batches need the session and the snapshot's lease. */
export async function openDecimated(session: Session, snapshot: TableSnapshot, query: DecimatedQuery): Promise<Rows> {
  const { columns } = snapshot.table;
  const { decimation = {} } = query;
  const { method = "LOSSY" } = decimation;
  const { intervals = DEFAULT_INTERVALS, xColumn = columns[indexPosition(columns)].name, yColumns = [] } = decimation;
  checkWhole("intervals", intervals, MAX_INTERVALS);
  const positions = resolveColumns(columns, query.columns);
  const x = axis(columns, xColumn);
  const ys = method === "LOSSY" ? [] : [...new Set(yColumns)].map((name) => axis(columns, name));
  const keys = resolveOrder(columns, [{ column: xColumn }]);

  let selection = await select(session, snapshot, query.filters);
  if (keys.length > 1) {
    const sql = isFloat(columns[x].dataType) ? `isfinite(${columnAt(x)})` : `${columnAt(x)} IS NOT NULL`;
    selection = where(selection, { sql, positions: [x] });
  }
  const series = { selection, keys, intervals, total: await countRows(session, selection) };
  const { selection: chosen, rowCount } = await choose(session, series, decimation, ys);
  const scan = { selection: chosen, keys, positions };
  const batches = streamRows(session, scan, rowCount, rowCount);
  return { columns: columnsOf(scan), rowCount, totalRowCount: rowCount, batches };
}
