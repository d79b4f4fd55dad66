// Where a job's tables go: into tables of their own, or into appending ones.
import type { Routine } from "../../config/config.ts";
import type { JobTable } from "../../jobs/job.ts";
import type { Contribution } from "../../storage/catalog/contributions.ts";
import { gainColumns, type Metadata, restartTable } from "../../storage/catalog/edits.ts";
import { kindOfStored, setKind } from "../../storage/catalog/kinds.ts";
import type { RunRow } from "../../storage/catalog/runs.ts";
import { addSegments, emptyColumnsIn } from "../../storage/catalog/segments.ts";
import { createTable, findTargets, restoreTable, type TableRow, tableRow } from "../../storage/catalog/tables.ts";
import { Stale } from "../../storage/commit.ts";
import type { Staging } from "../../storage/processes/presence.ts";
import { type Added, hasGeneratedIndex, RowChange } from "../../storage/rows/change.ts";
import type { Store } from "../../storage/store.ts";
import { quote, UserError } from "../../table/errors.ts";
import { groupsOf } from "../../table/group-by.ts";
import { extendsColumns, merged, type Properties } from "../../table/schema.ts";
import { emptyColumnsOf } from "../../table/stored.ts";
import { joinSpellings, type Kind, kindOf, SOURCE_FILE, SOURCE_RUN } from "../../table/union/kind.ts";
import type { Landing } from "../events.ts";
import { kindOfTable } from "../runs/remembering.ts";
import { holdsOnly, ownTargets } from "../runs/targets.ts";

/** An appending table that a re-read makes anew. */
export interface PlannedTable {
  /** The table whose id it keeps. */
  takesOver?: string;
}

export interface Part {
  key: string;
  table: JobTable;
  run: RunRow;
  planned?: PlannedTable;
}

export interface Placed {
  tableId: string;
  how: Landing["how"];
  /** For each part. */
  added: Added[];
  /** What its dataset remembers may have changed, or the table may have been read without knowing it. */
  stirsDataset?: boolean;
  /** An appending table has files whose `1.500` was taken for a fraction, and this one shows a decimal comma. */
  misreadsPoints?: boolean;
  /** An appending table has got other columns, and files that failed since this time may only have missed its old ones. */
  refusedSince?: number;
}

/** One table that a run writes to. */
export interface Destination {
  parts: Part[];
  /** The table that it takes over or adds to, if that exists. */
  tableId?: string;
  plan?(staging: Staging, signal?: AbortSignal): Promise<void>;
  apply(): Placed;
}

export interface Placing {
  store: Store;
  routine: Routine;
  /** The rows that are replaced. */
  own: readonly Contribution[];
}

/** The job read the file for other columns than the tables of these names have, and has to be done again. */
export class WrongTargets extends Error {
  readonly names: string[];

  constructor(names: string[]) {
    super(`The table ${quote(names[0])} kept changing while the file was read.`);
    this.names = names;
  }
}

export function ownMetadata({ run, table: { name, columns, properties } }: Part): Metadata {
  return { name, columns, properties: merged(properties, { [SOURCE_FILE]: run.file, [SOURCE_RUN]: String(run.id) }) };
}

export function ownTable({ store: { catalog }, routine, own }: Placing, part: Part): Destination {
  const { columns, segments, rowCount } = part.table;
  const sourceId = part.run.source_id;
  const earlierId = own.find((contribution) => contribution.part === part.key)?.tableId;
  const isReused = earlierId != null && tableRow(catalog, earlierId)?.target_name === null;
  const apply = (): Placed => {
    const metadata = ownMetadata(part);
    const earlier = isReused ? tableRow(catalog, earlierId) : restoreTable(catalog, sourceId, part.key);
    if (earlier) restartTable(catalog, earlier, metadata);
    const tableId = earlier?.id ?? createTable(catalog, { supportsAppend: false, routine: routine.name, ...metadata });
    const kind = kindOfTable(part.table, part.run.file);
    const stirsDataset = setKind(catalog, tableId, routine.name, kind) || kind.open !== undefined || isReused;
    addSegments(catalog, tableId, segments, { sourceId, generatedIndex: hasGeneratedIndex(columns) });
    return { tableId, how: isReused ? "replaced" : "created", added: [{ rowCount, skippedCount: 0 }], stirsDataset };
  };
  return { parts: [part], tableId: isReused ? earlierId : undefined, apply };
}

interface Choice {
  action: "append" | "restart" | "create";
  table?: TableRow;
}

/** Undefined if the job assumed something else than there is. */
function choose(
  { store: { catalog }, own }: Placing,
  { table: { name, columns, targetId, succeeds }, planned }: Part,
): Choice | undefined {
  if (planned) {
    const table = planned.takesOver === undefined ? undefined : tableRow(catalog, planned.takesOver);
    return !table ? { action: "create" } : holdsOnly(table, own) ? { action: "restart", table } : undefined;
  }
  if (targetId !== undefined) {
    const table = tableRow(catalog, targetId);
    const stored = JSON.parse(table?.columns ?? "[]");
    const fits =
      table?.supports_append && extendsColumns(columns, stored, () => emptyColumnsIn(catalog, targetId, stored));
    return fits ? { action: "append", table } : undefined;
  }
  const [newest] = findTargets(catalog, name, 1);
  if (!newest || newest.id === succeeds) return { action: "create" };
  const candidates = [...ownTargets(catalog, own).filter((table) => table.target_name === name), newest];
  const table = candidates.find((table) => table.id !== succeeds && holdsOnly(table, own));
  if (table) return { action: "restart", table };
  return newest.columns === JSON.stringify(columns) ? { action: "append", table: newest } : undefined;
}

/** The first file's serial number is not the table's. Only what the config sets, or names the table by, holds for all. */
function sharedProperties({ recipe: { table = {} } }: Routine, { properties }: JobTable): Properties {
  const isShared = (key: string): boolean =>
    Object.hasOwn(table.properties ?? {}, key) || (table.name ?? "").toLowerCase().includes(`{${key.toLowerCase()}}`);
  return Object.fromEntries(Object.entries(properties).filter(([key]) => isShared(key)));
}

/** Adds what the parts show to an appending table's kind, which it has had `before`. Gives `misreadsPoints`. */
function noteSpellings(
  { store: { catalog }, routine }: Placing,
  tableId: string,
  parts: Part[],
  before: Kind | undefined,
): boolean {
  const { columns, name, spelling: { delimiter, doubted } = {} } = parts[0].table;
  let kind = before ?? { ...kindOf(columns, {}, name), delimiter, doubted };
  let isMisread = false;
  for (const added of groupsOf(
    parts.flatMap(({ table }) => table.spelling ?? []),
    (each) => each.delimiter,
  )) {
    const { others = [] } = kind;
    const known = [kind, ...others].find((each) => each.delimiter === added[0].delimiter);
    const { joined, misreadsPoints } = joinSpellings(known ?? { delimiter: added[0].delimiter }, added);
    if (known === kind) kind = { ...kind, ...joined };
    else kind = { ...kind, others: known ? others.with(others.indexOf(known), joined) : [...others, joined] };
    isMisread ||= misreadsPoints;
  }
  if (JSON.stringify(kind) !== JSON.stringify(before)) setKind(catalog, tableId, routine.name, kind);
  return isMisread;
}

/** `parts` go to one table. Undefined if the job has to be done again. */
function sharedTable(placing: Placing, parts: Part[]): Destination | undefined {
  const { store, routine, own } = placing;
  // Each part was read with the columns that those before it had left.
  const [widest] = parts.toReversed().sort((a, b) => b.table.columns.length - a.table.columns.length);
  const { name, columns } = widest.table;
  const misfit = parts.find(
    ({ table }) => !extendsColumns(columns, table.columns, () => emptyColumnsOf(table.columns, table.segments)),
  );
  if (misfit) {
    throw new UserError({
      part: misfit.table.part,
      problem: `Two of the file's tables would be appended to ${quote(name)}, but their columns differ`,
      fix: "Put {part} in table.name, choose one with read.parts, or declare the columns.",
    });
  }
  const choice = choose(placing, widest);
  if (!choice) return undefined;
  const onDuplicate = routine.recipe.table?.onDuplicate ?? "fail";
  const additions = parts.map(({ table, run }) => ({ segments: table.segments, sourceId: run.source_id, onDuplicate }));
  const without = [
    ...new Set(own.filter(({ tableId }) => tableId === choice.table?.id).map(({ sourceId }) => sourceId)),
  ];
  const change = new RowChange(store, columns, without, additions);
  const apply = (): Placed => {
    const { action, table } = choose(placing, widest) ?? {};
    if (action !== choice.action || table?.id !== choice.table?.id) throw new Stale();
    const metadata = { name, columns, properties: sharedProperties(routine, parts[0].table) };
    if (table && action === "restart") restartTable(store.catalog, table, metadata);
    if (table && action === "append") gainColumns(store.catalog, table, columns);
    const tableId =
      table?.id ??
      createTable(store.catalog, { ...metadata, supportsAppend: true, routine: routine.name, targetName: name });
    const before = action === "append" ? kindOfStored(store.catalog, tableId) : undefined;
    const misreadsPoints = noteSpellings(placing, tableId, parts, before);
    const isRecast = action === "restart" && table?.columns !== JSON.stringify(columns);
    const refusedSince = isRecast ? table?.metadata_modified_at : undefined;
    return { tableId, how: table ? "appended" : "created", added: change.apply(tableId), refusedSince, misreadsPoints };
  };
  const readId = choice.action === "append" ? choice.table?.id : undefined;
  return { parts, tableId: choice.table?.id, plan: (staging, signal) => change.plan(readId, staging, signal), apply };
}

export function sharedTables(placing: Placing, parts: Part[]): Destination[] {
  const groups = groupsOf(parts, (part) => part.planned ?? part.table.name);
  const destinations = groups.map((group) => sharedTable(placing, group));
  const wrong = groups.filter((_, at) => destinations[at] === undefined).map(([{ table }]) => table.name);
  if (wrong.length > 0) throw new WrongTargets(wrong);
  return destinations as Destination[];
}
