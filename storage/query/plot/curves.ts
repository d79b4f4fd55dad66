// Lines, points and trends. Each file and each value that splits has a curve of its own, which is thinned by itself.
import { type Batch, type Vector, valueAt, vectorOf } from "../../../table/batch.ts";
import { formatCell } from "../../../table/format.ts";
import type { Curve, CurveDrawing, Plot, Range } from "../../../table/plot.ts";
import type { Column } from "../../../table/schema.ts";
import type { Session } from "../database.ts";
import { testsProperty } from "../files.ts";
import { namesFiles, type Placed, place } from "./axis.ts";
import { type Roles, type Source, samplesOf, windowOf } from "./samples.ts";
import { finite, numbersAt, rangeOf } from "./sql.ts";
import { type Series, type Survey, type Thinned, thin } from "./thin.ts";

const MOST_CURVES = 1000;
/** The points of more files than this could not be told apart by colour, so they make one cloud. */
const MOST_CLOUDS = 24;
const FILE_COLUMN: Column = { name: "file", dataType: "STRING", columnType: "NULLABLE", properties: {} };

interface Counts extends Pick<CurveDrawing, "totalCount" | "emptyCounts" | "hidesValues"> {
  leftOutCurves: number;
  /** None if there are no samples. */
  survey?: Survey;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function shareOf([from, to]: Range, start: number, end: number, isLog: boolean): number {
  const span = (low: number, high: number): number => (isLog ? Math.log(high) - Math.log(low) : high / 2 - low / 2);
  return span(start, end) / (span(from, to) || 1);
}

/** Finds the curves and their sizes, and lists them in the temporary table `curves`. Of too many, the last files stay. */
async function surveyOf(
  session: Session,
  placed: Placed,
  ys: readonly Column[],
  keys: readonly string[],
  isLogY: boolean,
): Promise<Counts> {
  const finites = ys.map(({ dataType }, at) => finite(`y${at}`, dataType));
  const values = finites.map((value) => (isLogY ? `(CASE WHEN ${value} > 0 THEN ${value} END)` : value));
  const measures = values.map(
    (value, at) => `count(${finites[at]}), count(${value}), min(${value})::DOUBLE, max(${value})::DOUBLE`,
  );
  const grouped = keys.length > 0 ? `GROUP BY ${keys}` : "HAVING count(*) > 0";
  const order = keys.length > 0 ? `ORDER BY ${keys}` : "";
  await session.run(`CREATE OR REPLACE TEMP TABLE curves AS
    SELECT row_number() OVER (${order}) - 1 AS curve, * FROM (
      SELECT count(*) AS size, count(*) OVER (), min(place), max(place), ${[...measures, ...keys]}
      FROM ${placed.sql} ${grouped} ${order.replace("file", "file DESC")} LIMIT ${MOST_CURVES})`);
  const found = await session.read("SELECT * EXCLUDE (curve) FROM curves ORDER BY curve");
  const [sizes, [curveCount = 0], starts, ends] = [0, 1, 2, 3].map((at) => numbersAt(found, at));
  const totalCount = sum(sizes);
  const measured = values.map((value, at) => {
    const [filled, drawn, lows, highs] = [0, 1, 2, 3].map((offset) => numbersAt(found, 4 + 4 * at + offset));
    const series: Series = { value, range: rangeOf([...lows, ...highs]), hasGaps: sum(drawn) < totalCount };
    return { series, emptyCount: totalCount - sum(filled), hidesValues: sum(drawn) < sum(filled) };
  });
  const range = rangeOf([...starts, ...ends]);
  const same = keys.map((key) => `s.${key} IS NOT DISTINCT FROM curves.${key}`).join(" AND ");
  return {
    totalCount,
    emptyCounts: measured.map(({ emptyCount }) => emptyCount),
    hidesValues: measured.some(({ hidesValues }) => hidesValues),
    leftOutCurves: curveCount - found.rowCount,
    survey: range && {
      sql:
        curveCount === 1
          ? `(SELECT *, 0::BIGINT AS curve, ${totalCount} AS size FROM ${placed.sql})`
          : `(SELECT s.*, curve, size FROM ${placed.sql} s JOIN curves ON ${same})`,
      range,
      isLog: { x: placed.isLog, y: isLogY },
      curves: sizes.map((size, at) => ({ size, share: shareOf(range, starts[at], ends[at], placed.isLog) })),
      series: measured.map(({ series }) => series),
    },
  };
}

/** `numbers` has each row's curve. */
function curvesOf(numbers: readonly number[], files?: Vector, splits?: Vector): Curve[] {
  const curves: Curve[] = [];
  for (const [row, number] of numbers.entries()) {
    if (number === numbers[row - 1]) curves[curves.length - 1].rowCount++;
    else
      curves.push({
        rowCount: 1,
        file: files && String(valueAt(files, row)),
        value: splits && formatCell(splits, row),
      });
  }
  return curves;
}

/** Without the files that would have no curve anyway, where that is known before any is opened. */
function withinLimit(source: Source, plot: Plot): Source {
  if (!source.files || plot.lastMs !== undefined) return source;
  const isKnown = plot.filters.every((filter) => testsProperty(source.snapshot, filter));
  return isKnown ? { ...source, chosen: source.chosen.slice(-MOST_CURVES) } : source;
}

export async function drawCurves(
  session: Session,
  asked: Source,
  plot: Plot,
  roles: Roles,
): Promise<{ drawing: CurveDrawing; rows: Batch }> {
  const { columns } = asked.snapshot.table;
  const x = columns[roles.x];
  const isByFile = roles.statistic !== undefined;
  const fileCount = asked.chosen?.length ?? 0;
  const isOneCloud = plot.style === "points" && (roles.split !== undefined || fileCount > MOST_CLOUDS);
  const keepsFilesApart = asked.files !== undefined && !isByFile && !isOneCloud;
  const source = keepsFilesApart ? withinLimit(asked, plot) : asked;

  const window = await windowOf(session, source, plot, roles.x);
  // A zoom on times stays where it is while the window moves on.
  const leavesWindow = window && plot.zoom && !plot.isAligned;
  const samples = await samplesOf(session, source, plot, roles, leavesWindow ? plot.zoom : window);
  const placed = await place(session, samples, x, plot, isByFile);
  const keys = [...(keepsFilesApart ? ["file"] : []), ...(roles.split === undefined ? [] : ["split"])];
  const isLogY = plot.log?.includes("y") === true;
  const { survey, leftOutCurves, ...counts } = await surveyOf(session, placed, samples.ys, keys, isLogY);
  const { sql, hasWeights, intervalWidth }: Thinned = survey
    ? await thin(session, survey, plot)
    : { sql: `(SELECT *, 0 AS curve FROM ${placed.sql} LIMIT 0)`, hasWeights: false };

  const cells = samples.ys.map((_, at) => `y${at}`);
  const weights = hasWeights ? samples.ys.map((_, at) => `weight${at}`) : [];
  const read = await session.read(
    `SELECT curve, place, file, origin, split, x, ${[...cells, ...weights]} FROM ${sql} ORDER BY curve, place, id`,
  );
  const [, , files, origins, splits, xs, ...values] = read.vectors;
  const nameAt = (_: unknown, row: number): string | null =>
    formatCell(origins, row) ?? source.files?.[Number(valueAt(files, row))].name ?? null;
  const hasNames = source.files !== undefined || isByFile;
  const names = hasNames ? vectorOf("STRING", Array.from({ length: read.rowCount }, nameAt)) : undefined;
  const isXName = namesFiles(x, isByFile);
  const frame: [Column, Vector][] = [
    isXName && names ? [FILE_COLUMN, names] : [x, xs],
    ...samples.ys.map((column, at): [Column, Vector] => [column, values[at]]),
  ];
  if (roles.split !== undefined) frame.push([columns[roles.split], splits]);
  if (names && !isXName) frame.push([FILE_COLUMN, names]);
  return {
    rows: { rowCount: read.rowCount, vectors: frame.map(([, vector]) => vector) },
    drawing: {
      kind: "curves",
      ...counts,
      columns: frame.map(([column]) => column),
      isByFile,
      axis: placed.axis,
      intervalWidth,
      extent: leavesWindow ? window : (placed.extent ?? survey?.range),
      leftOut: { curves: leftOutCurves, files: fileCount - (source.chosen?.length ?? 0) },
      places: numbersAt(read, 1),
      curves: curvesOf(
        numbersAt(read, 0),
        keepsFilesApart ? names : undefined,
        roles.split === undefined ? undefined : splits,
      ),
      weights: hasWeights ? weights.map((_, at) => numbersAt(read, 6 + cells.length + at)) : undefined,
    },
  };
}
