// The plot that a source opens with, chosen from a sample of its rows.
import type { Plot } from "../../table/plot.ts";
import type { Filter } from "../../table/query.ts";
import { type Column, indexPosition, isDerived, isRowNumber } from "../../table/schema.ts";
import type { Frame } from "../../table/stored.ts";
import { readDecimated, readRows } from "../http/tables.ts";
import { unitOf } from "../kit/columns.ts";
import { datasetIn, type Plottable } from "./plottable.ts";
import { coordinateOf, isNumeric, isOwn, isScaled, isTime, originIn } from "./terms.ts";

const COLUMNS_SAMPLED = 32;
const TEXTS_SAMPLED = 8;
const ROWS_SAMPLED = 500;
/** Up to this many rows, a sample from all over the table costs no time that anyone would notice. */
const SMALL_TABLE = 200_000;
const MOST_SERIES = 4;
/** Each series is one more column to scan. */
const MOST_SERIES_OF_A_LARGE_TABLE = 2;
/** A file with fewer rows has no curve of its own. */
const SHORTEST_CURVE = 3;

export interface Suggestion extends Pick<Plot, "x" | "y" | "style" | "split" | "isAligned"> {
  /** The columns that run one way. Rows are drawn by ascending x, so a line through any other is a scribble. */
  ordered: string[];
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

function cellsOf({ columns, data }: Frame, name: string): (string | null)[] {
  const at = columns.indexOf(name);
  return data.map((row) => row[at]);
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

function xOf(index: Column, profiles: readonly Profile[]): Column {
  if (isTime(index)) return index;
  const measured = profiles.filter(({ column, distinct }) => isNumeric(column) && distinct > 1);
  const candidates = profiles.filter((one) => one.distinct > 1 && measured.some((other) => other !== one));
  // A clock may tick more slowly than rows are written, and one that was made of a date and a time may be set back.
  const derived = candidates.find(({ column, sweeps }) => isDerived(column) && (sweeps || isTime(column)));
  const clock = candidates.find(({ column, sweeps, rises }) => isTime(column) && (sweeps || rises));
  const runner = isOwn(index) ? undefined : (clock ?? candidates.find(({ sweeps }) => sweeps));
  return (derived ?? runner)?.column ?? index;
}

function ysOf(x: Column, profiles: readonly Profile[]): string[] {
  const partsOfX = x.properties.derivedFrom?.split(", ") ?? [];
  const isSeries = ({ column }: Profile): boolean =>
    isNumeric(column) && column !== x && !partsOfX.includes(column.name);
  const [first, ...others] = profiles.filter(isSeries).sort((a, b) => interest(b) - interest(a));
  if (!first) return [];
  const peers = others.filter((other) => interest(other) === interest(first));
  const alike = peers.filter((other) => fitsBeside(first, other));
  // Another unit gets an axis of its own.
  const unlike = peers.filter(({ column }) => unitOf(column) !== unitOf(first.column)).slice(0, 1);
  return [first, ...(alike.length > 0 ? alike : unlike)].slice(0, MOST_SERIES).map(({ column }) => column.name);
}

/** Axes that show what some rows are about, judged by a sample in INDEX order. */
function suggestionFor(columns: readonly Column[], sample: Frame): Suggestion {
  const index = columns[indexPosition(columns)];
  const profiles = columns
    .filter((column) => isScaled(column) && sample.columns.includes(column.name))
    .map((column) => profileOf(column, cellsOf(sample, column.name)));
  const x = xOf(index, profiles);
  const sweeps = profiles.filter((profile) => profile.sweeps).map(({ column }) => column);
  const ordered = [index, x, ...sweeps, ...columns.filter(isTime)].map(({ name }) => name);
  return { x: x.name, y: ysOf(x, profiles), style: "lines", ordered };
}

function textsIn(columns: readonly Column[]): Column[] {
  return columns.filter((column) => column.dataType === "STRING" && isOwn(column)).slice(0, TEXTS_SAMPLED);
}

/** The text that tells apart the rows of each x, as a sensor's name does. One line through them all would be a block. */
function splitOf(columns: readonly Column[], x: string, head: Frame): string | undefined {
  if (!head.columns.includes(x)) return undefined;
  const xs = cellsOf(head, x);
  if (new Set(xs).size > xs.length * 0.6) return undefined;
  return textsIn(columns).find(({ name }) => {
    const texts = cellsOf(head, name);
    const pairs = new Set(texts.map((text, row) => `${xs[row]} ${text}`));
    return pairs.size === xs.length && new Set(texts).size * SHORTEST_CURVE <= xs.length;
  })?.name;
}

/** A SELECT that begins with text which tells its rows apart, as a GROUP BY does, has a bar for each. */
function suggestionForResult(columns: readonly Column[], { columns: names, data }: Frame): Suggestion {
  const sample = { columns: names, data: data.slice(0, ROWS_SAMPLED) };
  const [, first, ...others] = columns;
  const labels = cellsOf(sample, first.name);
  if (isScaled(first) || new Set(labels).size < labels.length) {
    const suggestion = suggestionFor(columns, sample);
    return { ...suggestion, split: splitOf(columns, suggestion.x, sample) };
  }
  const profiles = others.filter(isNumeric).map((column) => profileOf(column, cellsOf(sample, column.name)));
  return { x: first.name, y: ysOf(first, profiles).slice(0, 1), style: "bars", ordered: [] };
}

/** The rows of the first file, where `keys` tell files apart. Nothing if it has too few to make a curve. */
function firstFileOf(frame: Frame, keys: readonly Column[]): Frame | undefined {
  const files = keys.map(({ name }) => cellsOf(frame, name));
  const data = frame.data.filter((_, row) => files.every((cells) => cells[row] === cells[0]));
  return data.length >= SHORTEST_CURVE ? { columns: frame.columns, data } : undefined;
}

export async function suggest(plottable: Plottable, signal: AbortSignal): Promise<Suggestion> {
  const { source, columns, rowCount, firstRows } = plottable;
  const id = source.tableId;
  if (id === undefined) return suggestionForResult(columns, firstRows as Frame);
  const candidates = columns.filter((column) => isScaled(column) && isOwn(column));
  const names = [...candidates.filter(isDerived), ...candidates.filter((column) => !isDerived(column))]
    .slice(0, COLUMNS_SAMPLED)
    .map(({ name }) => name);
  if (names.length === 0) return suggestionFor(columns, { columns: [], data: [] });

  const isDataset = datasetIn(source) !== undefined;
  const origin = originIn(columns);
  // A dataset ends with `table_id` and `table_name`, and the filter spares opening its other files.
  const keys = [...(isDataset ? columns.slice(-2, -1) : []), ...(origin ? [origin] : [])];
  const index = columns[indexPosition(columns)];
  const filters = isDataset ? [{ column: index.name, operation: "LESS_THAN", value: `${ROWS_SAMPLED}` } as const] : [];
  const others = [...textsIn(columns), ...keys].map(({ name }) => name);
  const { frame } = await readRows(id, { columns: [...names, ...others], filters, take: ROWS_SAMPLED }, signal);
  const firstFile = firstFileOf(frame, keys);
  const head = firstFile ?? frame;
  const hasMore = head.data.length === ROWS_SAMPLED;
  const ofFile = keys.map(({ name }): Filter => ({ column: name, operation: "EQUALS", value: cellsOf(head, name)[0] }));
  const decimation = { method: "LOSSY", intervals: ROWS_SAMPLED } as const;
  const readSpread = (wanted: string[]): Promise<Frame> =>
    readDecimated(id, { columns: wanted, filters: ofFile, decimation }, signal);

  const isSmall = keys.length === 0 && rowCount <= SMALL_TABLE;
  const suggestion = suggestionFor(columns, isSmall && hasMore ? await readSpread(names) : head);
  const x = columns.find(({ name }) => name === suggestion.x) as Column;
  // What sweeps in the first rows may turn back later, as in a hysteresis loop, which a line would fill with a zigzag.
  const isInDoubt = !isSmall && hasMore && x !== index && !isTime(x);
  const turnsBack = isInDoubt && !profileOf(x, cellsOf(await readSpread([x.name]), x.name)).sweeps;
  // Files that each run through the same x, or that have none but the row's number, are laid over each other.
  const areOverlaid = firstFile !== undefined && keys.length > 0 && !isTime(x) && (x !== index || isRowNumber(x));
  const split = (areOverlaid && x !== index ? origin?.name : undefined) ?? splitOf(columns, x.name, head);
  const isLarge = isDataset || rowCount > SMALL_TABLE;
  return {
    ...suggestion,
    y: suggestion.y.slice(0, areOverlaid || split ? 1 : isLarge ? MOST_SERIES_OF_A_LARGE_TABLE : MOST_SERIES),
    style: turnsBack || (isDataset && !firstFile) ? "points" : "lines",
    ordered: suggestion.ordered.filter((name) => !turnsBack || name !== x.name),
    split,
    isAligned: areOverlaid && x === index && !origin,
  };
}
