// Lists and chooses the files of a dataset, by their names and properties.
import { isoTime } from "../../storage/catalog/fields.ts";
import type { Member } from "../../storage/catalog/members.ts";
import type { Session } from "../../storage/query/database.ts";
import type { ChosenFiles } from "../../storage/query/files.ts";
import { DATASET_PREFIX, type FileChoice, type FilePage, type FileQuery } from "../../table/files.ts";
import { checkWhole, type Ordering } from "../../table/query.ts";
import { uniqueNames } from "../../table/schema.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import { SOURCE_FILE } from "../../table/union/kind.ts";
import type { Service } from "../service.ts";
import { withTable } from "../tables/query.ts";

const DEFAULT_PAGE = 100;
const LARGEST_PAGE = 1000;

function namesOf(tableNames: readonly string[], paths: readonly (string | null)[]): string[] {
  const areDistinct = new Set(tableNames).size === tableNames.length;
  return areDistinct ? [...tableNames] : uniqueNames(tableNames.map((name, file) => paths[file] ?? name));
}

export async function chooseFiles(
  session: Session,
  union: TableSnapshot,
  members: readonly Member[],
  { filters = [], search = "", files: wanted = [] }: FileChoice,
  order?: Ordering,
): Promise<ChosenFiles> {
  const { numbered, passingFiles } = await import("../../storage/query/files.ts");
  const snapshot = numbered(union, members.length);
  const cellsAt = (position: number): (string | null)[] => snapshot.union.sources[position]?.constants ?? [];
  // A union ends with `table_id` and `table_name`.
  const [ids, tableNames] = [cellsAt(snapshot.file - 2), cellsAt(snapshot.file - 1)] as string[][];
  const paths = cellsAt(union.table.columns.findIndex(({ name }) => name === SOURCE_FILE));
  const byId = new Map(members.map((member) => [member.id, member]));
  const files = namesOf(tableNames, paths).map((name, file) => {
    const { id, row_count, rows_modified_at } = byId.get(ids[file]) as Member;
    return { id, name, rowCount: row_count, rowsModifiedAt: isoTime(rows_modified_at) };
  });
  const [part, ticked] = [search.trim().toLowerCase(), new Set(wanted)];
  const isWanted = (file: number): boolean =>
    ticked.size > 0
      ? ticked.has(ids[file])
      : [tableNames[file], paths[file]].some((name) => name?.toLowerCase().includes(part));
  return { snapshot, files, chosen: (await passingFiles(session, snapshot, filters, order)).filter(isWanted) };
}

/** A page of a dataset's files, with their properties. It opens no segment. */
export function listFiles(service: Service, name: string, query: FileQuery, signal?: AbortSignal): Promise<FilePage> {
  const { skip = 0, take = DEFAULT_PAGE, orderBy = { field: "name" } } = query;
  checkWhole("take", take, LARGEST_PAGE);
  return withTable(service, DATASET_PREFIX + name, signal, async (session, union, members = []) => {
    const order = "column" in orderBy ? orderBy : undefined;
    const { snapshot, files, chosen } = await chooseFiles(session, union, members, query, order);
    if ("field" in orderBy) {
      const { field, descending } = orderBy;
      // A union has its files by name already.
      if (field !== "name")
        chosen.sort((a, b) => Number(files[a][field] > files[b][field]) - Number(files[a][field] < files[b][field]));
      if (descending) chosen.reverse();
    }
    const { sources } = snapshot.union;
    const positions = [...union.table.columns.keys()].filter((at) => sources[at].constants);
    return {
      columns: positions.map((at) => union.table.columns[at]),
      files: chosen
        .slice(skip, skip + take)
        .map((file) => ({ ...files[file], cells: positions.map((at) => sources[at].constants?.[file] ?? null) })),
      totalCount: chosen.length,
    };
  });
}
