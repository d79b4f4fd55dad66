import { type Column, indexPosition, isDerived, isGenerated } from "../../table/schema.ts";
import type { Frame, Table } from "../../table/stored.ts";
import { readDecimated, readRows } from "../http/tables.ts";
import { unitOf } from "../kit/columns.ts";
import { canBeX, coordinateOf, isNumeric } from "./query.ts";

const COLUMNS_SAMPLED = 32;
const ROWS_SAMPLED = 500;
/** Up to this many rows, a sample from all over the table costs no time that anyone would notice. */
const SMALL_TABLE = 200_000;
const MOST_SERIES = 4;
/** Each series is one more column to scan. */
const MOST_SERIES_OF_A_LARGE_TABLE = 2;

export interface Axes {
  x: string;
  y: string[];
}

interface Profile {
  column: Column;
  low: number;
  high: number;
  distinct: number;
  /** It never falls, as a clock or a counter. */
  rises: boolean;
  /** It runs one way and seldom stands still, as a sweep or a clock. */
  sweeps: boolean;
}

function profileOf(column: Column, cells: (string | null)[]): Profile {
  const values = cells.map((cell) => coordinateOf(cell, column)).filter((value) => value !== null);
  const steps = values.slice(1).map((value, at) => value - values[at]);
  const distinct = new Set(values).size;
  const rises = steps.every((step) => step >= 0);
  const sweeps = (rises || steps.every((step) => step <= 0)) && distinct > Math.max(1, cells.length * 0.8);
  return { column, low: Math.min(...values), high: Math.max(...values), distinct, rises, sweeps };
}

/** Measurements vary freely, and tend to have decimals and a unit. Counters and codes do not. */
function interest({ column, distinct, rises }: Profile): number {
  if (distinct < 2) return 0;
  const isFloat = column.dataType.startsWith("FLOAT");
  return 1 + (rises ? 0 : 4) + (isFloat ? 2 : 0) + (distinct > 8 ? 2 : 0) + (unitOf(column) ? 1 : 0);
}

/** Whether one axis can show both without flattening either. */
function fitsBeside(first: Profile, other: Profile): boolean {
  const span = Math.max(first.high, other.high) - Math.min(first.low, other.low);
  const least = Math.min(first.high - first.low, other.high - other.low);
  return unitOf(first.column) === unitOf(other.column) && least * 8 > span;
}

/** Axes that show what a table is about, judged by a sample of its rows in INDEX order. */
function axesFor(columns: readonly Column[], sample: Frame): Axes {
  const index = columns[indexPosition(columns)];
  const profiles = sample.columns.flatMap((name, at) => {
    const cells = sample.data.map((row) => row[at]);
    return columns.filter((column) => column.name === name).map((column) => profileOf(column, cells));
  });
  const numeric = profiles.filter(({ column }) => isNumeric(column));
  const sweeps = profiles.filter((one) => one.sweeps && numeric.some((other) => other !== one && other.distinct > 1));
  const clock = sweeps.find(({ column }) => column.dataType === "TIMESTAMP") ?? sweeps[0];
  const derived = index.dataType === "TIMESTAMP" ? undefined : sweeps.find(({ column }) => isDerived(column));
  const x = (derived ?? (isGenerated(index) && !isDerived(index) ? clock : undefined))?.column ?? index;
  const partsOfX = x.properties.derivedFrom?.split(", ") ?? [];
  const isSeries = ({ column }: Profile): boolean => column !== x && !partsOfX.includes(column.name);
  const [first, ...others] = numeric.filter(isSeries).sort((a, b) => interest(b) - interest(a));
  if (!first) return { x: x.name, y: [] };
  const peers = others.filter((other) => interest(other) === interest(first));
  const alike = peers.filter((other) => fitsBeside(first, other));
  // Another unit gets an axis of its own.
  const unlike = peers.filter(({ column }) => unitOf(column) !== unitOf(first.column)).slice(0, 1);
  const chosen = [first, ...(alike.length > 0 ? alike : unlike)].slice(0, MOST_SERIES);
  return { x: x.name, y: chosen.map(({ column }) => column.name) };
}

export async function suggestAxes({ id, columns, rowCount }: Table, signal: AbortSignal): Promise<Axes> {
  const candidates = columns.filter((column) => canBeX(column) && (!isGenerated(column) || isDerived(column)));
  const names = candidates.slice(0, COLUMNS_SAMPLED).map(({ name }) => name);
  if (names.length === 0) return axesFor(columns, { columns: [], data: [] });
  if (rowCount <= SMALL_TABLE) {
    const decimation = { method: "LOSSY", intervals: ROWS_SAMPLED } as const;
    return axesFor(columns, await readDecimated(id, { columns: names, decimation }, signal));
  }
  const { x, y } = axesFor(columns, (await readRows(id, { columns: names, take: ROWS_SAMPLED }, signal)).frame);
  return { x, y: y.slice(0, MOST_SERIES_OF_A_LARGE_TABLE) };
}
