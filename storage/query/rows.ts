import { sliceBatch } from "../../table/batch.ts";
import {
  checkWhole,
  DEFAULT_PAGE_ROWS,
  MAX_PAGE_ROWS,
  type Page,
  type PageQuery,
  type RowQuery,
  type Rows,
} from "../../table/query.ts";
import { type Column, checkColumnCount, positionOf } from "../../table/schema.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import type { Session } from "./database.ts";
import { after, cursorAt, firstRows, type Scan, streamRows, withKeys, withoutKeys } from "./fetch.ts";
import { cursorOf, resolveOrder, tokenOf } from "./order.ts";
import { countRows, select } from "./selection.ts";
import { skipping } from "./skip.ts";

export function resolveColumns(columns: readonly Column[], names: readonly string[] = []): number[] {
  if (names.length === 0) return columns.map((_, position) => position);
  checkColumnCount(names.length);
  const positions = new Map(columns.map(({ name }, position) => [name, position]));
  return names.map((name) => positions.get(name) ?? positionOf(columns, name));
}

export function columnsOf({ selection, positions }: Scan): Column[] {
  return positions.map((position) => selection.snapshot.table.columns[position]);
}

async function scanOf(session: Session, snapshot: TableSnapshot, query: RowQuery): Promise<Scan> {
  const { columns } = snapshot.table;
  checkWhole("skip", query.skip ?? 0);
  return {
    positions: resolveColumns(columns, query.columns),
    keys: resolveOrder(columns, query.orderBy ?? []),
    selection: await select(session, snapshot, query.filters),
  };
}

export async function readPage(session: Session, snapshot: TableSnapshot, query: PageQuery): Promise<Page> {
  const { take = DEFAULT_PAGE_ROWS, skip = 0, continuationToken: token } = query;
  checkWhole("take", take, MAX_PAGE_ROWS);
  const { id } = snapshot.table;
  const scan = await scanOf(session, snapshot, query);
  const { keys } = scan;
  const resumed = token ? await after(session, scan, cursorOf(id, keys, token)) : scan;
  // One row more shows whether another page follows.
  const found = await firstRows(session, withKeys(await skipping(session, resumed, skip)), take + 1);
  const rowCount = Math.min(take, found.rowCount);
  const isLast = found.rowCount <= take;
  const next = rowCount === 0 ? token || null : tokenOf(id, keys, cursorAt(found, keys, rowCount - 1));
  return {
    columns: columnsOf(scan),
    rowCount,
    totalRowCount: isLast && !token && skip === 0 ? rowCount : await countRows(session, scan.selection),
    batches: [withoutKeys(sliceBatch(found, 0, rowCount), keys)],
    continuationToken: isLast ? null : next,
  };
}

/** Any number of rows; by default all that match. The batches need the session and the snapshot's lease. */
export async function openRows(session: Session, snapshot: TableSnapshot, query: RowQuery): Promise<Rows> {
  const { take = Number.POSITIVE_INFINITY, skip = 0 } = query;
  if (take !== Number.POSITIVE_INFINITY) checkWhole("take", take);
  const scan = await scanOf(session, snapshot, query);
  const totalRowCount = await countRows(session, scan.selection);
  const available = Math.max(0, totalRowCount - skip);
  const rowCount = Math.min(take, available);
  const batches = streamRows(session, await skipping(session, scan, skip), rowCount, available);
  return { columns: columnsOf(scan), properties: snapshot.table.properties, rowCount, totalRowCount, batches };
}
