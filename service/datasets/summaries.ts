// The sizes and ages of datasets. The page asks every few seconds, so no tables are united for it.
import { type DatasetGroup, datasetGroups, findDatasetGroup } from "../../storage/catalog/datasets.ts";
import { isoTime } from "../../storage/catalog/fields.ts";
import type { DatasetSummary } from "../../table/files.ts";
import type { Service } from "../service.ts";
import { successorsOf } from "./successors.ts";

interface Totals {
  tableCount: number;
  rowCount: number;
  modifiedAt: number;
  marks: number;
}

function summaryOf({ store }: Service, { id, name, routine, aliases, kinds }: DatasetGroup): DatasetSummary {
  const { tableCount, rowCount, modifiedAt, marks } = store.catalog.get<Totals>(
    `SELECT count(*) AS tableCount, total(row_count) AS rowCount, coalesce(max(rows_modified_at), 0) AS modifiedAt,
       total(seq + metadata_revision) AS marks
     FROM tables WHERE kind_id IN (SELECT value FROM json_each(?))`,
    JSON.stringify(kinds.map((kind) => kind.id)),
  ) as Totals;
  const revision = JSON.stringify([name, tableCount, rowCount, modifiedAt, marks, aliases]);
  return { id, name, routine, tableCount, rowCount, rowsModifiedAt: isoTime(modifiedAt), revision };
}

/** By name: all of them, or the one that `dataset` means, or the one that `table` belongs to, if any. */
export function summarizeDatasets(service: Service, only: { dataset?: string; table?: string } = {}): DatasetSummary[] {
  const { catalog } = service.store;
  const groups = only.dataset === undefined ? datasetGroups(catalog) : [findDatasetGroup(catalog, only.dataset)];
  const own = catalog.get<{ kind_id: string }>("SELECT kind_id FROM tables WHERE id = ?", only.table ?? "");
  return groups
    .filter(({ kinds }) => only.table === undefined || kinds.some(({ id }) => id === own?.kind_id))
    .map((group) => ({
      ...summaryOf(service, group),
      successors: only.table === undefined ? undefined : successorsOf(catalog, only.table),
    }));
}
