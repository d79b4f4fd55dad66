import {
  changeDataset,
  type DatasetChanges,
  type DatasetGroup,
  datasetGroups,
  findDatasetGroup,
} from "../../storage/catalog/datasets.ts";
import { quote, UserError } from "../../table/errors.ts";
import type { Dataset } from "../../table/stored.ts";
import { bareName } from "../../table/union/identity.ts";
import type { Service } from "../service.ts";
import type { OpenUnion } from "./kept.ts";
import { openDataset, unionOfDataset } from "./open.ts";
import { summarizeDatasets } from "./summaries.ts";

function datasetOf({ id, name, routine, aliases }: DatasetGroup, { snapshot, members }: OpenUnion): Dataset {
  const { rowCount, columns } = snapshot.table;
  return { id, name, routine, tableCount: members.length, rowCount, columns: structuredClone(columns), aliases };
}

/** By name. One that is too large to unite is listed without its columns. */
export function listDatasets(service: Service): Dataset[] {
  return datasetGroups(service.store.catalog).flatMap((group) => {
    try {
      const union = unionOfDataset(service, group);
      return union ? datasetOf(group, union) : [];
    } catch (error) {
      if (!(error instanceof UserError) || error.fault.kind !== "too-large") throw error;
      const { id, name, routine, aliases } = group;
      const [{ tableCount, rowCount }] = summarizeDatasets(service, { dataset: id });
      return { id, name, routine, tableCount, rowCount, columns: [], aliases };
    }
  });
}

export function findDataset(service: Service, reference: string): Dataset {
  const group = findDatasetGroup(service.store.catalog, reference);
  return datasetOf(group, openDataset(service, group.id));
}

/** A slip in either name would leave the two columns apart with no sign. */
function checkAlias({ name, kinds }: DatasetGroup, old: string, current: string): void {
  const lists = kinds.flatMap(({ names, keys }) => [names, keys]);
  const [from, to] = [old, current].map(bareName);
  if (current === "" || !lists.some((list) => list.includes(from))) {
    throw new UserError({
      problem: current === "" ? "The new name is empty" : `No file of ${quote(name)} has a column ${quote(old)}`,
      fix: `\`tabledrop show datasets.${name}\` lists the columns.`,
    });
  }
  if (from === to || !lists.some((list) => list.includes(from) && list.includes(to))) return;
  throw new UserError({
    kind: "conflict",
    problem: `Some files have both ${quote(old)} and ${quote(current)}, so they cannot be one column`,
  });
}

/** Renames a dataset, merges others into it, or sets its aliases, all or nothing. */
export function modifyDataset(service: Service, reference: string, changes: DatasetChanges): Dataset {
  const { catalog } = service.store;
  const group = catalog.write(() => {
    const changed = findDatasetGroup(catalog, changeDataset(catalog, reference, changes));
    for (const [old, current] of Object.entries(changes.aliases ?? {}))
      if (current !== null) checkAlias(changed, old, current);
    return changed;
  });
  return findDataset(service, group.id);
}
