// Gives each sample its place on the horizontal axis.
import type { CurveDrawing, Plot, Range } from "../../../table/plot.ts";
import { type Column, isRowNumber } from "../../../table/schema.ts";
import type { Session } from "../database.ts";
import type { Samples } from "./samples.ts";
import { double, finite, rangeOf, readNumbers } from "./sql.ts";

export interface Placed {
  axis: CurveDrawing["axis"];
  isLog: boolean;
  /** The samples in the zoom that have a place, with that as `place`. */
  sql: string;
  /** The places of all samples, if the zoom leaves some out. */
  extent?: Range;
}

/** Numbers the distinct values of `keys` in the order in which they first come. */
async function categories(session: Session, rows: string, keys: readonly string[]): Promise<string> {
  await session.run(`CREATE OR REPLACE TEMP TABLE categories AS
    SELECT ${keys}, (row_number() OVER (ORDER BY min(id)) - 1)::DOUBLE AS place FROM ${rows} GROUP BY ${keys}`);
  const same = keys.map((key) => `s.${key} IS NOT DISTINCT FROM categories.${key}`);
  return `SELECT s.*, place FROM ${rows} s JOIN categories ON ${same.join(" AND ")}`;
}

/** Counts from the start of each file's curve, and times in seconds. */
async function aligned(session: Session, rows: string, value: string, isTime: boolean): Promise<string> {
  await session.run(`CREATE OR REPLACE TEMP TABLE starts AS
    SELECT file, split, min(${value}) AS start FROM ${rows} GROUP BY file, split`);
  return `SELECT s.*, (${value} - start) / ${isTime ? 1000 : 1} AS place FROM ${rows} s
    JOIN starts ON s.file IS NOT DISTINCT FROM starts.file AND s.split IS NOT DISTINCT FROM starts.split`;
}

/** Whether x only says which file a value is of. */
export function namesFiles(x: Column, isByFile: boolean): boolean {
  return isByFile && isRowNumber(x);
}

export async function place(
  session: Session,
  samples: Samples,
  x: Column,
  { zoom, log = [], isAligned: wantsAligned, kind }: Plot,
  isByFile: boolean,
): Promise<Placed> {
  const isTime = x.dataType === "TIMESTAMP";
  const isCategory = x.dataType === "STRING" || x.dataType === "BOOL" || namesFiles(x, isByFile);
  const isAligned = wantsAligned === true && !isCategory && !isByFile;
  const axis = isCategory ? "category" : isTime && !isAligned ? "time" : "number";
  const isLog = axis === "number" && log.includes("x");
  const value = `${isTime ? "epoch_ms(x)" : finite("x", x.dataType)}::DOUBLE`;
  const plain = (rows: string): string => `SELECT *, ${value} AS place FROM ${rows}`;

  let all = plain(samples.sql);
  if (isCategory) all = await categories(session, samples.sql, kind === "trend" ? ["file", "origin"] : ["x"]);
  else if (isAligned) all = await aligned(session, samples.sql, value, isTime);
  const isDrawn = isLog ? "place > 0" : "place IS NOT NULL";
  if (!zoom) return { axis, isLog, sql: `(FROM (${all}) WHERE ${isDrawn})` };

  const extent = rangeOf(await readNumbers(session, `SELECT min(place), max(place) FROM (${all}) WHERE ${isDrawn}`));
  const near = isCategory || isAligned ? all : plain(await samples.near(zoom));
  const isInZoom = `place BETWEEN ${double(zoom[0])} AND ${double(zoom[1])}`;
  return { axis, isLog, extent, sql: `(FROM (${near}) WHERE ${isDrawn} AND ${isInZoom})` };
}
