// Opens a dataset, or all of a routine's tables, as one table.
import { type DatasetGroup, findDatasetGroup } from "../../storage/catalog/datasets.ts";
import { type Member, membersOf } from "../../storage/catalog/members.ts";
import { noSuchTable } from "../../storage/catalog/tables.ts";
import { DATASET_PREFIX } from "../../table/files.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import { agreedSpelling } from "../../table/union/kind.ts";
import type { Service } from "../service.ts";
import { type UnionOptions, unionOf } from "./union.ts";

/** A table may have such a name too, and then it is meant. */
export function namesDataset({ store }: Service, reference: string): boolean {
  return reference.startsWith(DATASET_PREFIX) && !store.catalog.get("SELECT 1 FROM tables WHERE name = ?", reference);
}

function optionsOf({ config, store }: Service, name: string): UnionOptions {
  const { read = {}, table = {} } = config.routines.find((routine) => routine.name === name)?.recipe ?? {};
  const directory = store.segmentsDirectory;
  return { id: name, name, directory, read, shown: {}, aliases: table.aliases ?? {}, isNumbered: false };
}

function optionsOfDataset(service: Service, { id, name, routine, aliases, kinds }: DatasetGroup): UnionOptions {
  const options = optionsOf(service, routine);
  return {
    ...options,
    id: DATASET_PREFIX + id,
    name,
    aliases: { ...aliases, ...options.aliases },
    shown: agreedSpelling(kinds.filter(({ hasTables }) => hasTables)),
    isNumbered: true,
  };
}

/** With `lastSeq`, the tables that were made later are left out. */
export function membersOfDataset({ store }: Service, { name, kinds }: DatasetGroup, lastSeq?: number): Member[] {
  const members = membersOf(store.catalog, { kindIds: kinds.map(({ id }) => id), lastSeq });
  if (members.length === 0) throw noSuchTable(DATASET_PREFIX + name);
  return members;
}

/** Its columns and size. Its `id` is a reference that every reader takes. */
export function describeDataset(service: Service, group: DatasetGroup, members: Member[]): TableSnapshot["table"] {
  return unionOf(members, optionsOfDataset(service, group)).table;
}

/** The caller holds a lease. */
export function openDataset(
  service: Service,
  reference: string,
  lastSeq?: number,
): { snapshot: TableSnapshot; members: Member[] } {
  const group = findDatasetGroup(service.store.catalog, reference);
  const members = membersOfDataset(service, group, lastSeq);
  return { snapshot: unionOf(members, optionsOfDataset(service, group)), members };
}

/** Undefined if the routine has no tables. The caller holds a lease. */
export function openRoutine(service: Service, routine: string): TableSnapshot | undefined {
  const members = membersOf(service.store.catalog, { routine });
  return members.length === 0 ? undefined : unionOf(members, optionsOf(service, routine));
}
