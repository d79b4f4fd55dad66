// Opens a dataset, or all of a routine's tables, as one table.
import { type DatasetGroup, findDatasetGroup } from "../../storage/catalog/datasets.ts";
import { adoptOlderTables } from "../../storage/catalog/kinds.ts";
import { type KindInUse, kindsInUse } from "../../storage/catalog/kinds-in-use.ts";
import { noSuchTable } from "../../storage/catalog/tables.ts";
import { DATASET_PREFIX } from "../../table/files.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import type { Service } from "../service.ts";
import { keptBy, type OpenUnion } from "./kept.ts";
import type { UnionOptions } from "./union.ts";

/** A table may have such a name too, and then it is meant. */
export function namesDataset({ store }: Service, reference: string): boolean {
  return reference.startsWith(DATASET_PREFIX) && !store.catalog.get("SELECT 1 FROM tables WHERE name = ?", reference);
}

function optionsOf({ config, store }: Service, name: string, kinds: readonly KindInUse[]): UnionOptions {
  const { read = {}, table = {} } = config.routines.find((routine) => routine.name === name)?.recipe ?? {};
  const directory = store.segmentsDirectory;
  const present = kinds.filter(({ hasTables }) => hasTables);
  const spellings = Object.fromEntries(present.map(({ id, delimiter, shown }) => [id, { delimiter, shown }]));
  return {
    id: name,
    name,
    directory,
    read,
    spellings,
    aliases: table.aliases ?? {},
    areSiblings: false,
    isNumbered: false,
  };
}

function optionsOfDataset(service: Service, { id, name, routine, aliases, kinds }: DatasetGroup): UnionOptions {
  const options = optionsOf(service, routine, kinds);
  return {
    ...options,
    id: DATASET_PREFIX + id,
    name,
    aliases: { ...aliases, ...options.aliases },
    areSiblings: true,
    isNumbered: true,
  };
}

function kindIdsOf({ kinds }: Pick<DatasetGroup, "kinds">): string[] {
  return kinds.map(({ id }) => id);
}

/** Its table's `id` is a reference that every reader takes. Undefined if its last table has just gone. */
export function unionOfDataset(service: Service, group: DatasetGroup, lastSeq?: number): OpenUnion | undefined {
  return keptBy(service).union(kindIdsOf(group), optionsOfDataset(service, group), lastSeq);
}

/** The caller holds a lease, if it reads rows. With `lastSeq`, the tables that were made later are left out. */
export function openDataset(service: Service, reference: string, lastSeq?: number): OpenUnion {
  const group = findDatasetGroup(service.store.catalog, reference);
  const union = unionOfDataset(service, group, lastSeq);
  if (!union) throw noSuchTable(DATASET_PREFIX + group.name);
  return union;
}

/** Spares a later `openDataset` most of its work, which would hold up everything else in this thread. */
export function prepareDataset(service: Service, reference: string): Promise<void> {
  return keptBy(service).roster.prepare(kindIdsOf(findDatasetGroup(service.store.catalog, reference)));
}

/** Undefined if the routine has no tables. The caller holds a lease. */
export async function openRoutine(service: Service, routine: string): Promise<TableSnapshot | undefined> {
  const { catalog } = service.store;
  adoptOlderTables(catalog);
  const kindsNow = (): KindInUse[] => kindsInUse(catalog).kinds.filter((kind) => kind.routine === routine);
  await keptBy(service).roster.prepare(kindIdsOf({ kinds: kindsNow() }));
  const kinds = kindsNow();
  return keptBy(service).union(kindIdsOf({ kinds }), optionsOf(service, routine, kinds))?.snapshot;
}
