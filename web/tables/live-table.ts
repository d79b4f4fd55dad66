import { useRef } from "preact/hooks";
import type { Table } from "../../table/stored.ts";
import { getTable, summariesOf } from "../http/tables.ts";
import { type Loading, useLive } from "../kit/load.ts";

/**
 * A table as it is now, whoever changes it. It is a new object only when it has changed, and so are its columns, so
 * that views can tell when to read rows again.
 */
export function useLiveTable(id: string): Loading<Table> {
  const last = useRef<Table>(null);
  return useLive(async (signal) => {
    const known = last.current?.id === id ? last.current : undefined;
    const now = known && (await summariesOf([id], signal)).get(id);
    const marks = ["rowCount", "rowsModifiedAt", "metadataRevision"] as const;
    if (now && marks.every((mark) => now[mark] === known[mark])) return known;
    const table = await getTable(id, signal);
    if (known && JSON.stringify(known.columns) === JSON.stringify(table.columns)) table.columns = known.columns;
    last.current = table;
    return table;
  }, id);
}
