// Datasets: the groups of alike kinds, and what users have said about them.
import { quote, UserError } from "../../table/errors.ts";
import { DATASET_PREFIX } from "../../table/files.ts";
import type { Aliases } from "../../table/union/identity.ts";
import { nameGroups } from "../../table/union/naming.ts";
import type { Catalog } from "./catalog.ts";
import { adoptOlderTables } from "./kinds.ts";
import { type KindInUse, kindsInUse } from "./kinds-in-use.ts";

/** What users have said about a dataset. */
interface SettingsRow {
  id: number;
  name: string | null;
  aliases: string;
}

export interface DatasetGroup {
  /** The least id of its kinds. Any of the others finds it too, so an id lasts while the dataset grows. */
  id: string;
  name: string;
  routine: string;
  aliases: Aliases;
  kinds: KindInUse[];
  /** Several, if a later file has linked datasets that users had named. The first counts. */
  settings: SettingsRow[];
}

function namedGroups(kindGroups: KindInUse[][], rows: readonly SettingsRow[]): DatasetGroup[] {
  const groups = kindGroups
    .filter((group) => group.some(({ hasTables }) => hasTables))
    .map((group): DatasetGroup => {
      const pins = new Set(group.map(({ pinnedTo }) => pinnedTo));
      const settings = rows.filter(({ id }) => pins.has(id));
      const sorted = group.sort((a, b) => (a.id < b.id ? -1 : 1));
      const aliases = Object.fromEntries(settings.flatMap((row) => Object.entries<string>(JSON.parse(row.aliases))));
      const name = settings.find((row) => row.name !== null)?.name ?? "";
      return { id: sorted[0].id, name, routine: sorted[0].routine, aliases, kinds: sorted, settings };
    });
  const unnamed = groups.filter(({ name }) => name === "").sort((a, b) => (a.id < b.id ? -1 : 1));
  const names = nameGroups(
    unnamed.map((group) => group.kinds.filter(({ hasTables }) => hasTables)),
    rows.flatMap(({ name }) => name?.toLowerCase() ?? []),
  );
  for (const [at, group] of unnamed.entries()) group.name = names[at];
  return groups.sort((a, b) => (a.name < b.name ? -1 : 1));
}

const named = new WeakMap<Catalog, { basis: string; groups: DatasetGroup[] }>();

/** Every dataset that has a table, by name. Nobody may change them. */
export function datasetGroups(catalog: Catalog): readonly DatasetGroup[] {
  adoptOlderTables(catalog);
  const [{ listing, grouping }, rows] = catalog.read(
    () => [kindsInUse(catalog), catalog.all<SettingsRow>("SELECT * FROM datasets ORDER BY id")] as const,
  );
  const basis = listing + JSON.stringify(rows);
  const before = named.get(catalog);
  const groups = before?.basis === basis ? before.groups : namedGroups(grouping.groups, rows);
  named.set(catalog, { basis, groups });
  return groups;
}

function isCalled({ name, settings }: DatasetGroup, wanted: string): boolean {
  return [name, ...settings.map((row) => row.name)].some((own) => own?.toLowerCase() === wanted.toLowerCase());
}

/** The dataset with this name, in any case and with or without `datasets.`, or with this id. */
export function findDatasetGroup(catalog: Catalog, reference: string): DatasetGroup {
  const wanted = reference.startsWith(DATASET_PREFIX) ? reference.slice(DATASET_PREFIX.length) : reference;
  const groups = datasetGroups(catalog);
  const found = groups.find((group) => isCalled(group, wanted) || group.kinds.some(({ id }) => id === wanted));
  if (found) return found;
  throw new UserError({
    kind: "not-found",
    problem: `There is no dataset ${quote(wanted)}`,
    fix: "`tabledrop datasets` lists the datasets.",
  });
}

export interface DatasetChanges {
  name?: string;
  /** Null takes an alias back. */
  aliases?: Record<string, string | null>;
  /** Other datasets, whose tables join this one. */
  merge?: string[];
}

function checkName(catalog: Catalog, name: string, own: readonly DatasetGroup[]): void {
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}_ -]{0,99}$/u.test(name)) {
    throw new UserError({
      problem: `A dataset cannot be named ${quote(name)}`,
      fix: "Use up to 100 letters, digits, spaces, _ and -.",
    });
  }
  if (!datasetGroups(catalog).some((group) => isCalled(group, name) && !own.some(({ id }) => id === group.id))) return;
  throw new UserError({
    kind: "conflict",
    problem: `There is a dataset ${quote(name)} already`,
    fix: "Choose another name, or merge the two.",
  });
}

/** Changes a dataset, which from then on keeps its name and its kinds of file whatever arrives. Returns its id. */
export function changeDataset(catalog: Catalog, reference: string, changes: DatasetChanges): string {
  return catalog.write(() => {
    const groups = [reference, ...(changes.merge ?? [])].map((each) => findDatasetGroup(catalog, each));
    const [{ id, routine, name: oldName }] = groups;
    const stranger = groups.find((group) => group.routine !== routine);
    if (stranger) {
      throw new UserError({
        kind: "conflict",
        problem: `${quote(stranger.name)} belongs to the routine ${quote(stranger.routine)}, and ${quote(oldName)} to ${quote(routine)}`,
        fix: "Merge datasets of one routine, or unite these with UNION ALL BY NAME in SQL.",
      });
    }
    const { name = oldName } = changes;
    if (name !== oldName) checkName(catalog, name, groups);
    const given = [...groups.toReversed(), changes].flatMap(({ aliases = {} }) => Object.entries(aliases));
    const aliases = Object.fromEntries([...new Map(given)].filter(([, current]) => current !== null));
    for (const row of groups.flatMap(({ settings }) => settings))
      catalog.run("DELETE FROM datasets WHERE id = ?", row.id);
    // A dataset whose tables are all gone gives up its name.
    catalog.run("UPDATE datasets SET name = NULL WHERE name = ? COLLATE NOCASE", name);
    const pin = catalog.insert("INSERT INTO datasets (name, aliases) VALUES (?, ?)", name, JSON.stringify(aliases));
    for (const kind of groups.flatMap(({ kinds }) => kinds))
      catalog.run("UPDATE kinds SET dataset_id = ? WHERE id = ?", pin, kind.id);
    return id;
  });
}
