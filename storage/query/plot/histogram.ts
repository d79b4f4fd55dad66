// Counts a column's values in bins of a round width, and measures them against their limits.
import { type Batch, takeVector, vectorOf } from "../../../table/batch.ts";
import { UserError } from "../../../table/errors.ts";
import { formatCell } from "../../../table/format.ts";
import { type HistogramDrawing, type Plot, type Range, roundStep, type Statistics } from "../../../table/plot.ts";
import type { Column } from "../../../table/schema.ts";
import type { Session } from "../database.ts";
import { isFloat } from "../filters.ts";
import { type Roles, type Source, samplesOf, windowOf } from "./samples.ts";
import { double, finite, numbersAt, rangeOf } from "./sql.ts";

const MOST_GROUPS = 200;
const DEFAULT_BINS = { least: 10, most: 100 };

const MEASURES = `count(y), count(*) - count(y), avg(y::DOUBLE), stddev_samp(y::DOUBLE), min(y)::TEXT::DOUBLE,
  max(y)::TEXT::DOUBLE, min(low)::TEXT::DOUBLE, max(low)::TEXT::DOUBLE, min(high)::TEXT::DOUBLE,
  max(high)::TEXT::DOUBLE, count(*) FILTER (y < low), count(*) FILTER (y > high)`;
const MEASURE_COUNT = 12;

/** The distance from the mean to the nearer limit, in units of 3σ. One limit is enough. */
function cpkOf(mean: number, sigma: number, low: number, high: number): number {
  const margins = [mean - low, high - mean].filter((margin) => !Number.isNaN(margin));
  return Math.min(...margins) / (3 * sigma);
}

function statisticsOf(found: Batch): Statistics[] {
  const measures = Array.from({ length: MEASURE_COUNT }, (_, at) => numbersAt(found, at));
  const known = (value: number): number | null => (Number.isFinite(value) ? value : null);
  return Array.from({ length: found.rowCount }, (_, row) => {
    const [count, emptyCount, mean, spread, min, max, low, lastLow, high, lastHigh, belowCount, aboveCount] =
      measures.map((values) => values[row]);
    // Rounding may leave equal values a tiny σ, and so a vast Cpk.
    const sigma = count > 1 && min === max ? 0 : spread;
    const doLimitsVary = low < lastLow || high < lastHigh;
    return {
      count,
      emptyCount,
      mean: known(min === max ? min : mean),
      sigma: known(sigma),
      min: known(min),
      max: known(max),
      low: low === lastLow ? known(low) : null,
      high: high === lastHigh ? known(high) : null,
      doLimitsVary,
      belowCount,
      aboveCount,
      cpk: doLimitsVary ? null : known(cpkOf(mean, sigma, low, high)),
    };
  });
}

/** By the Rice rule, unless the plot says how many bins it wants. */
function binWidth([from, to]: Range, count: number, { bins }: Plot, { dataType }: Column): number {
  const wanted = bins ?? Math.max(DEFAULT_BINS.least, Math.min(3 * Math.cbrt(count), DEFAULT_BINS.most));
  const size = Math.max(Math.abs(from), Math.abs(to));
  const even = to / wanted - from / wanted || size / 100 || 1;
  const finest = isFloat(dataType) ? size * (dataType === "FLOAT32" ? 1e-6 : 1e-12) : Math.max(1, size * 1e-12);
  // The nearest round width, and not the next larger, keeps closest to the number of bins.
  return roundStep(Math.max(even / Math.SQRT2, finest));
}

/** A bin holds its lower end. 0.3 is stored as a little less, and must still fall into the bin that starts there. */
function binSql(width: number, { dataType }: Column): string {
  const error = dataType === "FLOAT32" ? 2 ** -24 : 2 ** -51;
  return `floor((y::DOUBLE + abs(y::DOUBLE) * ${double(error)}) / ${double(width)})`;
}

function checkLimits({ limits: { low, high } = {} }: Plot): void {
  if (typeof low !== "number" || typeof high !== "number" || low < high) return;
  throw new UserError({ problem: `The lower limit, ${low}, is not below the upper, ${high}` });
}

export async function drawHistogram(
  session: Session,
  source: Source,
  plot: Plot,
  roles: Roles,
): Promise<{ drawing: HistogramDrawing; rows: Batch }> {
  checkLimits(plot);
  const { columns } = source.snapshot.table;
  const samples = await samplesOf(session, source, plot, roles, await windowOf(session, source, plot, roles.x));
  const [column] = samples.ys;
  // As in a filter, a FLOAT32 that prints as the limit equals it.
  const limits = (["low", "high"] as const).map((name) => {
    const limit = plot.limits?.[name];
    const value = typeof limit === "number" ? double(limit) : finite(`${name}::DOUBLE`, "FLOAT64");
    return `TRY_CAST(${value} AS ${column.dataType === "FLOAT32" ? "FLOAT" : "DOUBLE"}) AS ${name}`;
  });
  const values = `(SELECT split, ${finite("y0", column.dataType)} AS y, ${limits} FROM ${samples.sql})`;
  const isSplit = roles.split !== undefined;
  const [all] = statisticsOf(await session.read(`SELECT ${MEASURES} FROM ${values}`));
  await session.run(`CREATE OR REPLACE TEMP TABLE groups AS
    SELECT ${MEASURES}, count(*) OVER (), split, row_number() OVER (ORDER BY split) - 1 AS number
    FROM ${values} WHERE ${isSplit} GROUP BY split ORDER BY split LIMIT ${MOST_GROUPS}`);
  const found = await session.read("FROM groups ORDER BY number");
  const [groupCount = 0] = numbersAt(found, MEASURE_COUNT);
  const splits = found.vectors[MEASURE_COUNT + 1];

  const data: Range = [all.min ?? 0, all.max ?? 0];
  const { zoom = data } = plot;
  const shown: Range = [Math.max(data[0], zoom[0]), Math.min(data[1], zoom[1])];
  const width = binWidth(shown[0] < shown[1] ? shown : data, all.count, plot, column);
  const endOf = (bin: number): number => Number((bin * width).toPrecision(15));
  const [first, last] = shown.map((end) => Math.floor(end / width));
  const grouping = isSplit ? "JOIN groups ON s.split IS NOT DISTINCT FROM groups.split" : "";
  const counted = await session.read(`SELECT ${isSplit ? "number" : "0"} AS grouped, ${binSql(width, column)} AS bin,
      count(*) FROM ${values} s ${grouping} WHERE bin BETWEEN ${double(first)} AND ${double(last + 1)}
    GROUP BY ALL ORDER BY ALL`);
  const [numbers, bins] = [0, 1].map((at) => numbersAt(counted, at));

  const ends = { columnType: "NORMAL", dataType: "FLOAT64", properties: column.properties } as const;
  const tally: Column = { name: "count", columnType: "NORMAL", dataType: "INT64", properties: {} };
  const vectors = [0, 1].map((step) =>
    vectorOf(
      "FLOAT64",
      bins.map((bin) => endOf(bin + step)),
    ),
  );
  vectors.push(counted.vectors[2], ...(isSplit ? [takeVector(splits, Int32Array.from(numbers))] : []));
  const wholeWidth = binWidth(data, all.count, plot, column);
  const reach = data.map((end, at) => (Math.floor(end / wholeWidth + 1e-9) + at) * wholeWidth);
  return {
    rows: { rowCount: counted.rowCount, vectors },
    drawing: {
      kind: "histogram",
      columns: [
        { ...ends, name: "from" },
        { ...ends, name: "to" },
        tally,
        ...(roles.split === undefined ? [] : [columns[roles.split]]),
      ],
      column,
      totalCount: all.count,
      isByFile: roles.statistic !== undefined,
      extent: all.count === 0 ? undefined : rangeOf([...reach, all.low ?? Number.NaN, all.high ?? Number.NaN]),
      leftOut: { curves: groupCount - found.rowCount, files: 0 },
      all,
      groups: (isSplit ? statisticsOf(found) : [all]).map((statistics, number) => ({
        ...statistics,
        rowCount: numbers.filter((each) => each === number).length,
        value: isSplit ? formatCell(splits, number) : undefined,
      })),
    },
  };
}
