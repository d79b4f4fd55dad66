import { mkdirSync } from "node:fs";
import { findDatasetGroup } from "../../storage/catalog/datasets.ts";
import type { Member } from "../../storage/catalog/members.ts";
import { findTableRow } from "../../storage/catalog/tables.ts";
import type { Database, Session } from "../../storage/query/database.ts";
import {
  type DecimatedQuery,
  MAX_PAGE_ROWS,
  type Page,
  type PageQuery,
  type RowQuery,
  type Rows,
} from "../../table/query.ts";
import type { StoredSegment, TableSnapshot } from "../../table/stored.ts";
import { namesDataset, openDataset, prepareDataset } from "../datasets/open.ts";
import { checkStamp, splitToken, stampOf } from "../datasets/pages.ts";
import type { Service } from "../service.ts";

/** Takes the rows while they can be read: the table's files are held until its promise settles. */
export type RowConsumer<Result> = (rows: Rows) => Promise<Result>;

const SMALL_CELLS = 1 << 20;
const SMALL_BYTES = 8 << 20;
const FEW_SEGMENTS = 500;

const databases = new WeakMap<Service, Promise<Database>>();

async function openDatabase(service: Service): Promise<Database> {
  const { Database } = await import("../../storage/query/database.ts");
  const { scratchDirectory, release } = service.store.staging();
  mkdirSync(scratchDirectory);
  const database = await Database.open({ scratchDirectory, directories: [service.store.segmentsDirectory] });
  service.onClose(() => {
    database.close();
    release();
  });
  return database;
}

export function databaseOf(service: Service): Promise<Database> {
  let database = databases.get(service);
  if (database === undefined) {
    database = openDatabase(service);
    databases.set(service, database);
    database.catch(() => databases.delete(service));
  }
  return database;
}

/** Any query of such a table ends soon, so it need not wait behind the sorts of large ones. */
function isSmall({ table, segments }: TableSnapshot): boolean {
  const bytes = segments.reduce((sum, segment) => sum + segment.bytes, 0);
  return (
    table.rowCount * table.columns.length <= SMALL_CELLS && bytes <= SMALL_BYTES && segments.length <= FEW_SEGMENTS
  );
}

/** Lends a table or a dataset, and a session to read it in, until `work` settles. */
export async function withTable<Result>(
  service: Service,
  reference: string,
  signal: AbortSignal | undefined,
  work: (session: Session, snapshot: TableSnapshot, members?: Member[]) => Promise<Result>,
  lastSeq?: number,
): Promise<Result> {
  const { store } = service;
  // Taking a lease makes folders, which a command that only reads must not do where there is no store.
  const isDataset = namesDataset(service, reference);
  const { id } = isDataset ? findDatasetGroup(store.catalog, reference) : findTableRow(store.catalog, reference);
  if (isDataset) await prepareDataset(service, id);
  using _lease = store.lease();
  const { snapshot, members } = isDataset
    ? openDataset(service, id, lastSeq)
    : { snapshot: store.catalog.read(() => store.unleasedSnapshot(id)), members: undefined };
  using session = await (await databaseOf(service)).session(signal, isSmall(snapshot) ? "quick" : "long");
  // Only the segments that a statement reads are checked, so that a page of a huge table stays quick.
  const unchecked: StoredSegment[] = [];
  session.beforeStatement = () => store.checks.require(new Set(unchecked.splice(0)), { signal });
  return await work(session, { ...snapshot, onRead: (segment) => unchecked.push(segment) }, members);
}

/** Up to 10,000 rows of a table or a dataset. `skip` jumps to a row; a continuation token goes on from a page. */
export async function queryPage(
  service: Service,
  table: string,
  query: PageQuery,
  signal?: AbortSignal,
): Promise<Page> {
  const { readPage } = await import("../../storage/query/rows.ts");
  const { stamp, lastSeq, rest } = splitToken(query.continuationToken);
  const read = async (session: Session, snapshot: TableSnapshot, members?: Member[]): Promise<Page> => {
    if (!members) return readPage(session, snapshot, query);
    checkStamp(stamp, members);
    const page = await readPage(session, snapshot, { ...query, continuationToken: rest });
    return { ...page, continuationToken: page.continuationToken && `${stampOf(members)}.${page.continuationToken}` };
  };
  return withTable(service, table, signal, read, lastSeq);
}

/** Any number of rows, in bounded memory. A mistake in the query is thrown before `consume` is called. */
export async function readRows<Result>(
  service: Service,
  table: string,
  query: RowQuery,
  consume: RowConsumer<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const { openRows } = await import("../../storage/query/rows.ts");
  return withTable(service, table, signal, async (session, snapshot) => {
    const rows = await openRows(session, snapshot, query);
    // A download that has begun can only break off, with no message. So damage is looked for before the first row.
    if ((query.take ?? Infinity) > MAX_PAGE_ROWS) await service.store.checks.require(snapshot.segments, { signal });
    return consume(rows);
  });
}

/** The rows that draw a chart of the table. A mistake in the query is thrown before `consume` is called. */
export async function readDecimated<Result>(
  service: Service,
  table: string,
  query: DecimatedQuery,
  consume: RowConsumer<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const { openDecimated } = await import("../../storage/query/decimate.ts");
  const { decimateUnion } = await import("../../storage/query/decimate-union.ts");
  return withTable(service, table, signal, async (session, snapshot) =>
    consume({
      properties: snapshot.table.properties,
      ...(await (snapshot.union ? decimateUnion : openDecimated)(session, snapshot, query)),
    }),
  );
}
