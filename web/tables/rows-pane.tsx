import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Filter, Ordering } from "../../table/query.ts";
import type { Readable } from "../../table/stored.ts";
import { RemoteCells } from "../grid/cells.ts";
import { Grid } from "../grid/grid.tsx";
import { readRows } from "../http/tables.ts";
import { useOnChange, useRecovery } from "../kit/load.ts";
import { setParams } from "../kit/route.ts";
import { Failure } from "../kit/states.tsx";

const BLOCK_ROWS = 256;
/** A sort or a filter scans the table for each block, however small, so each brings more. */
const BLOCK_ROWS_OF_A_SCAN = 2048;

export function orderIn(params: URLSearchParams): Ordering[] {
  const column = params.get("sort");
  return column === null ? [] : [{ column, descending: params.has("descending") }];
}

export function RowsPane({
  table,
  filters,
  orderBy,
}: {
  table: Readable;
  filters: Filter[];
  orderBy: Ordering[];
}): VNode {
  const { id, columns } = table;
  const [, setChanges] = useState(0);
  const query = JSON.stringify({ filters, orderBy });
  const blockRows = filters.length + orderBy.length > 0 ? BLOCK_ROWS_OF_A_SCAN : BLOCK_ROWS;
  const cells = useMemo(
    () =>
      new RemoteCells(
        columns.length,
        blockRows,
        ({ top, bottom, left, right }, signal) => {
          const names = columns.slice(left, right).map(({ name }) => name);
          return readRows(id, { ...JSON.parse(query), columns: names, skip: top, take: bottom - top }, signal);
        },
        () => setChanges((count) => count + 1),
      ),
    [id, columns, query, blockRows],
  );
  useLayoutEffect(() => () => cells.close(), [cells]);
  useOnChange(table, () => cells.refresh());
  useRecovery(() => cells.reconnect());

  const [sort] = orderBy;
  /** Ascending, descending, and back to the INDEX. */
  function cycleSort(column: string): void {
    const isSorted = sort?.column === column;
    const descending = isSorted && !sort.descending ? "1" : undefined;
    setParams({ sort: isSorted && sort.descending ? undefined : column, descending });
  }
  return (
    <section class="card pane">
      <Failure error={cells.error} onRetry={() => cells.refresh()} />
      {!(cells.error && cells.rowCount === undefined) && (
        <Grid columns={columns} cells={cells} sort={sort} onHeader={cycleSort} />
      )}
    </section>
  );
}
