// Finds the row at a given place in an order. Sorting all the keys for that takes seconds and most of the memory, so a
// sample of them first narrows it down to a few rows in a hundred.
import type { Batch } from "../../table/batch.ts";
import type { Session } from "./database.ts";
import { after, cursorAt, cut, isCuttable, needsSort, type Scan, scanSql } from "./fetch.ts";
import { afterCursor } from "./order.ts";
import { countRows, where } from "./selection.ts";
import { columnAt } from "./view.ts";

/** With a constant limit DuckDB keeps the first rows in a heap, which for more rows is slower than a sort. */
const MOST_HEAP_ROWS = 20_000;
const SAMPLE_ROWS = 20_000;

/** The keys of a scan's row, counted from 1, if it has that many. */
function keysOfRow(session: Session, keysOnly: Scan, row: number): Promise<Batch> {
  return session.read(`${scanSql(keysOnly)} LIMIT ${row > MOST_HEAP_ROWS ? "(SELECT 1)" : "1"} OFFSET ${row - 1}`);
}

/** Like `keysOfRow`, but it looks only where a sample says that the row is. Undefined if it is not there. */
async function keysNearSample(session: Session, keysOnly: Scan, row: number): Promise<Batch | undefined> {
  const { selection, keys } = keysOnly;
  const total = await countRows(session, selection);
  const step = Math.floor(total / SAMPLE_ROWS);
  if (step < 2 || row > total) return undefined;
  const index = keys[keys.length - 1].position;
  const sampled = where(selection, { sql: `hash(${columnAt(index)}) % ${step} = 0`, positions: [index] });
  const sample = await session.read(scanSql({ ...keysOnly, selection: sampled }));
  // The standard deviation of a row's place in the sample is at most half the root of its size. This allows for four.
  const margin = 2 * Math.sqrt(sample.rowCount);
  const expected = (row / total) * sample.rowCount;
  const [low, high] = [Math.floor(expected - margin), Math.ceil(expected + margin)];
  const rest = low > 0 ? await after(session, keysOnly, cursorAt(sample, keys, low)) : keysOnly;
  const passed = total - (await countRows(session, rest.selection));
  if (passed >= row) return undefined;
  const beyond = high < sample.rowCount ? afterCursor(keys, cursorAt(sample, keys, high)) : undefined;
  const near = beyond ? where(rest.selection, { ...beyond, sql: `NOT ${beyond.sql}` }) : rest.selection;
  const found = await keysOfRow(session, { ...rest, selection: near }, row - passed);
  return found.rowCount > 0 ? found : undefined;
}

/** The scan without its first `count` rows. */
export async function skipping(session: Session, scan: Scan, count: number): Promise<Scan> {
  if (count === 0) return scan;
  if (isCuttable(scan)) return cut(scan, count, Number.POSITIVE_INFINITY);
  const keysOnly = { ...scan, positions: scan.keys.map((key) => key.position) };
  const isFar = count > MOST_HEAP_ROWS && needsSort(scan);
  const last =
    (isFar && (await keysNearSample(session, keysOnly, count))) || (await keysOfRow(session, keysOnly, count));
  if (last.rowCount > 0) return after(session, scan, cursorAt(last, scan.keys, 0));
  return { ...scan, selection: { ...scan.selection, range: { start: 0, end: 0 } } };
}
