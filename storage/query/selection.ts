import type { Filter } from "../../table/query.ts";
import { indexPosition } from "../../table/schema.ts";
import type { StoredSegment, TableSnapshot } from "../../table/stored.ts";
import { Checksum } from "../disk/checksum.ts";
import type { Session } from "./database.ts";
import { type Condition, type IndexSpan, resolveFilters } from "./filters.ts";
import { sqlValue } from "./sql-text.ts";
import { columnAt, isReadInOrder, ROW_NUMBER, type RowRange, tableView } from "./view.ts";

/** Some of a table's rows: those in `range` that pass every condition. */
export interface Selection {
  snapshot: TableSnapshot;
  range: RowRange;
  conditions: readonly Condition[];
  /** Whether the rows are stored in INDEX order, so that reading them in that order needs no sort. */
  inOrder: boolean;
}

const REMEMBERED_COUNTS = 256;
/** Row counts, by the checksum of their SQL. That names the segments, which never change, so no entry goes stale. */
const counts = new Map<string, number>();

function lowest({ index, base }: StoredSegment): bigint {
  return BigInt(index.min) + BigInt(base);
}

function highest({ index, base }: StoredSegment): bigint {
  return BigInt(index.max) + BigInt(base);
}

/** All rows of `segments`, which are listed by their lowest INDEX value. */
function wholly(snapshot: TableSnapshot, segments: StoredSegment[], conditions: readonly Condition[]): Selection {
  return {
    snapshot: { ...snapshot, segments },
    range: { start: 0, end: segments.reduce((sum, segment) => sum + segment.rowCount, 0) },
    conditions,
    inOrder:
      isReadInOrder(segments) &&
      segments.every((each, at) => each.index.sorted && (at === 0 || highest(segments[at - 1]) < lowest(each))),
  };
}

export function where(selection: Selection, condition: Condition): Selection {
  return { ...selection, conditions: [...selection.conditions, condition] };
}

/** Whether a row's number alone says if it is selected and where it comes in INDEX order. */
export function isPlainRange({ inOrder, conditions }: Selection): boolean {
  return inOrder && conditions.length === 0;
}

function indexTest({ table: { columns } }: TableSnapshot, symbol: string, value: bigint): Condition {
  const index = indexPosition(columns);
  const { dataType } = columns[index];
  const constant = sqlValue(dataType === "INT64" ? value : Number(value), dataType);
  return { sql: `${columnAt(index)} ${symbol} ${constant}`, positions: [index], isBound: true };
}

/** How many rows have an INDEX below `value`, in a snapshot that is in order. It reads one row group at most. */
async function rowsBelow(session: Session, snapshot: TableSnapshot, value: bigint): Promise<number> {
  let start = 0;
  for (const segment of snapshot.segments) {
    const [low, high] = [lowest(segment), highest(segment)];
    if (value <= low) break;
    if (value <= high) {
      if (high - low + 1n === BigInt(segment.rowCount)) return start + Number(value - low);
      const { sql, positions } = indexTest(snapshot, ">=", value);
      const view = tableView(snapshot, [ROW_NUMBER, ...positions], { start, end: start + segment.rowCount });
      const [first] = await session.readColumn(
        `SELECT ${columnAt(ROW_NUMBER)} FROM ${view} WHERE ${sql} LIMIT 1`,
        "quick",
      );
      return Number(first);
    }
    start += segment.rowCount;
  }
  return start;
}

/** Keeps the rows whose INDEX lies in the span. */
export async function within(session: Session, selection: Selection, { low, high }: IndexSpan): Promise<Selection> {
  let kept = selection;
  if (!kept.inOrder) {
    const reaches = (segment: StoredSegment): boolean =>
      (low === undefined || highest(segment) >= low) && (high === undefined || lowest(segment) <= high);
    kept = wholly(kept.snapshot, kept.snapshot.segments.filter(reaches), kept.conditions);
  }
  const { snapshot, range } = kept;
  if (!kept.inOrder) {
    if (low !== undefined) kept = where(kept, indexTest(snapshot, ">=", low));
    return high === undefined ? kept : where(kept, indexTest(snapshot, "<=", high));
  }
  const start = Math.max(range.start, low === undefined ? 0 : await rowsBelow(session, snapshot, low));
  const end = Math.min(range.end, high === undefined ? range.end : await rowsBelow(session, snapshot, high + 1n));
  return { ...kept, range: { start, end: Math.max(start, end) } };
}

/** Whether `leading` can tell which segments have the first rows by INDEX. A union's segments never overlap. */
export function canLead({ snapshot, range, conditions, inOrder }: Selection): boolean {
  return snapshot.union !== undefined && !inOrder && range.end > 0 && conditions.every(({ isBound }) => isBound);
}

/** Only the segments that may have one of the first `count` rows by INDEX, so that a page does not sort all rows. */
export function leading({ snapshot, conditions }: Selection, count: number, descending: boolean): Selection {
  const sorted = snapshot.segments.toSorted((a, b) => (descending ? b.base - a.base : a.base - b.base));
  // The first may lie partly outside the bounds, so its rows are not counted.
  let taken = 1;
  for (let rows = 0; taken < sorted.length && rows < count; taken++) rows += sorted[taken].rowCount;
  return { ...wholly(snapshot, sorted.slice(0, taken), conditions), inOrder: false };
}

export function select(session: Session, snapshot: TableSnapshot, filters: readonly Filter[] = []): Promise<Selection> {
  const { span, conditions } = resolveFilters(snapshot.table.columns, filters);
  return within(session, wholly(snapshot, snapshot.segments, conditions), span);
}

/** `FROM … WHERE …`, offering the columns at `positions`. */
export function fromSql({ snapshot, range, conditions }: Selection, positions: readonly number[]): string {
  const needed = new Set([...positions, ...conditions.flatMap((condition) => condition.positions)]);
  const tests = conditions.map((condition) => condition.sql).join(" AND ");
  return `FROM ${tableView(snapshot, [...needed], range)}${tests && ` WHERE ${tests}`}`;
}

/** Remembers its answers, so that only the first page of a filtered query pays for the count. */
export async function countRows(session: Session, selection: Selection): Promise<number> {
  const { start, end } = selection.range;
  if (selection.conditions.length === 0 || start === end) return end - start;
  const sql = `SELECT count(*) ${fromSql(selection, [])}`;
  const key = new Checksum().update(Buffer.from(sql)).digest();
  const count = counts.get(key) ?? Number((await session.readColumn(sql))[0]);
  counts.delete(key);
  counts.set(key, count);
  if (counts.size > REMEMBERED_COUNTS) counts.delete(counts.keys().next().value as string);
  return count;
}
