import { useRef } from "preact/hooks";
import { DATASET_PREFIX, type DatasetSummary } from "../../table/files.ts";
import type { Readable } from "../../table/stored.ts";
import { columnsOfDataset, listDatasets } from "../http/datasets.ts";
import { type Loading, useLive } from "../kit/load.ts";

export interface Dataset extends DatasetSummary {
  /** Itself as a table, for whatever reads one. */
  table: Readable;
}

/** A dataset as it is now. As with `useLiveTable`, it and its columns are new objects only when they have changed. */
export function useLiveDataset(reference: string): Loading<Dataset> {
  const last = useRef<Dataset>(null);
  return useLive(async (signal) => {
    const known = last.current;
    // A link may give a name, which can change while it is open.
    const [summary] = await listDatasets({ dataset: known?.id ?? reference }, signal);
    if (known?.revision === summary.revision) return known;
    const { id, name, rowCount } = summary;
    const read = await columnsOfDataset(id, signal);
    const columns = known && JSON.stringify(known.table.columns) === JSON.stringify(read) ? known.table.columns : read;
    last.current = { ...summary, table: { id: DATASET_PREFIX + id, name, columns, rowCount } };
    return last.current;
  }, reference);
}
