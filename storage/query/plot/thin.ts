// Chooses the few samples that draw like all of them: extremes for a line, and a row for each spot of a cloud.
import type { Plot, Range } from "../../../table/plot.ts";
import type { Session } from "../database.ts";
import { EXTREMES_AT_ONCE, extremesSql } from "../extremes.ts";
import { slicesOf } from "../fetch.ts";
import { stepSql } from "./sql.ts";

/** About the most rows that are sent, unless the plot asks for more intervals. */
const MOST_ROWS = 100_000;
const LEAST_INTERVALS = 20;
/** Up to this many points are all drawn. */
const FEW_POINTS = 20_000;
/** A cell is about as large as a point's mark. */
const CLOUD_CELLS = { x: 300, y: 150 };

export interface Series {
  /** SQL for its value, which is null where nothing can be drawn. */
  value: string;
  /** Of its values. None if it has none. */
  range?: Range;
  hasGaps: boolean;
}

/** What is known of the samples before any is chosen. */
export interface Survey {
  /** The samples, each with the number of its `curve` and that curve's `size`. */
  sql: string;
  range: Range;
  isLog: { x: boolean; y: boolean };
  /** For each curve, its number of rows and the fraction of the range that it spans. */
  curves: { size: number; share: number }[];
  series: Series[];
}

export interface Thinned {
  /** The chosen samples of the survey. */
  sql: string;
  /** Whether they have `weight0`, `weight1`…: how many samples each stands for in each series. */
  hasWeights: boolean;
  intervalWidth?: number;
}

function overlapOf({ curves }: Survey): number {
  return Math.max(
    1,
    curves.reduce((sum, { share }) => sum + share, 0),
  );
}

async function thinCloud(session: Session, survey: Survey): Promise<Thinned> {
  const { sql, range, isLog, curves, series } = survey;
  const total = curves.reduce((sum, { size }) => sum + size, 0);
  if (total * series.length <= FEW_POINTS) return { sql, hasWeights: false };
  const room = Math.min(1, MOST_ROWS / (CLOUD_CELLS.x * CLOUD_CELLS.y * overlapOf(survey) * series.length));
  const [across, up] = [CLOUD_CELLS.x, CLOUD_CELLS.y].map((count) => Math.ceil(count * Math.sqrt(room)));
  await session.run(`CREATE OR REPLACE TEMP TABLE chosen AS SELECT id, 0 AS series, 0 AS weight FROM ${sql} LIMIT 0`);
  for (const [at, { value, range: values }] of series.entries()) {
    if (!values) continue;
    // A cell's first row would lie at its edge wherever the rows are in order. The hash picks one from anywhere in it.
    await session.run(`INSERT INTO chosen SELECT arg_min(id, hash(id)), ${at}, count(*) FROM ${sql}
      WHERE ${value} IS NOT NULL
      GROUP BY (curve * ${across} + ${stepSql("place", range, across, isLog.x)}) * ${up} + ${stepSql(value, values, up, isLog.y)}`);
  }
  const weights = series.map((_, at) => `max(CASE WHEN series = ${at} THEN weight ELSE 0 END) AS weight${at}`);
  return { sql: `(FROM ${sql} JOIN (SELECT id, ${weights} FROM chosen GROUP BY id) USING (id))`, hasWeights: true };
}

async function thinLines(session: Session, survey: Survey, { method, intervals }: Plot): Promise<Thinned> {
  const { sql, range, isLog, curves, series } = survey;
  const wholeSize = Math.min(intervals, MOST_ROWS / curves.length);
  if (curves.every(({ size }) => size <= wholeSize)) return { sql, hasWeights: false };
  const overlap = overlapOf(survey);
  const affordable = Math.max(intervals / overlap, MOST_ROWS / (2 * series.length * overlap), LEAST_INTERVALS);
  const count = Math.min(intervals, Math.floor(affordable));
  const part = `curve * ${count} + ${stepSql("place", range, count, isLog.x)} AS part`;
  // An interval's first and last rows are its extremes in x. Those of its empty rows are kept too, and break the line.
  const values = [
    ...series.map(({ value }) => value),
    ...series.filter(({ hasGaps }) => hasGaps).map(({ value }) => `CASE WHEN ${value} IS NULL THEN place END`),
    ...(method === "ENTRY_EXIT" ? ["place"] : []),
  ];
  const choices =
    method === "LOSSY"
      ? [`SELECT min(id) FROM (SELECT id, ${part} FROM ${sql}) GROUP BY part`]
      : slicesOf(values, EXTREMES_AT_ONCE).map((slice) => {
          const names = slice.map((_, at) => `value${at}`);
          const list = slice.map((value, at) => `${value} AS ${names[at]}`);
          return extremesSql(`SELECT id, ${part}, ${list} FROM ${sql}`, names, false);
        });
  await session.run(`CREATE OR REPLACE TEMP TABLE chosen AS SELECT id FROM ${sql} LIMIT 0`);
  for (const choice of choices) await session.run(`INSERT INTO chosen ${choice}`);
  const orSmall = curves.some(({ size }) => size <= wholeSize) ? `OR size <= ${wholeSize}` : "";
  return {
    sql: `(FROM ${sql} WHERE id IN (FROM chosen WHERE id IS NOT NULL) ${orSmall})`,
    hasWeights: false,
    intervalWidth: isLog.x ? undefined : range[1] / count - range[0] / count,
  };
}

export function thin(session: Session, survey: Survey, plot: Plot): Promise<Thinned> {
  return plot.style === "points" ? thinCloud(session, survey) : thinLines(session, survey, plot);
}
