// Decimates each table of a union by itself, so that every file keeps its own curve.
import type { Batch } from "../../table/batch.ts";
import { counted, UserError } from "../../table/errors.ts";
import { type DecimatedQuery, type HeldRows, MAX_INTERVALS } from "../../table/query.ts";
import type { StoredSegment, TableSnapshot } from "../../table/stored.ts";
import type { Session } from "./database.ts";
import { openDecimated } from "./decimate.ts";
import { fromSql, select } from "./selection.ts";
import { columnAt, SEGMENT_NUMBER } from "./view.ts";

const MOST_TABLES = 1000;

function tooMany(problem: string): UserError {
  return new UserError({ kind: "too-large", problem, fix: "Choose fewer files with a filter, or fewer intervals." });
}

/** The segments of each table that has a row which passes the filters, in the union's order. */
async function matchingTables(session: Session, all: TableSnapshot, query: DecimatedQuery): Promise<StoredSegment[][]> {
  const selection = await select(session, all, query.filters);
  const numberSql = `SELECT DISTINCT ${columnAt(SEGMENT_NUMBER)} ${fromSql(selection, [SEGMENT_NUMBER])}`;
  const tables = new Map<number | undefined, StoredSegment[]>();
  for (const number of await session.readColumn(numberSql))
    tables.set(selection.snapshot.segments[Number(number)].origin?.member, []);
  if (tables.size > MOST_TABLES)
    throw tooMany(
      `${counted(tables.size, "file")} match, and ${counted(MOST_TABLES, "file")} can be decimated at once`,
    );
  for (const segment of all.segments) tables.get(segment.origin?.member)?.push(segment);
  return [...tables.values()].sort(([a], [b]) => a.base - b.base);
}

export async function decimateUnion(session: Session, all: TableSnapshot, query: DecimatedQuery): Promise<HeldRows> {
  // With no rows, this only checks the query.
  const { columns } = await openDecimated(session, { ...all, segments: [] }, query);
  const batches: Batch[] = [];
  let rowCount = 0;
  for (const segments of await matchingTables(session, all, query)) {
    const rows = await openDecimated(session, { ...all, segments }, query);
    rowCount += rows.rowCount;
    if (rowCount > MAX_INTERVALS) throw tooMany(`The files would give more than ${counted(MAX_INTERVALS, "row")}`);
    for await (const batch of rows.batches) batches.push(batch);
  }
  return { columns, rowCount, totalRowCount: rowCount, batches };
}
