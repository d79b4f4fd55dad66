import type { VNode } from "preact";
import { counted } from "../../table/errors.ts";
import { ColumnMenu } from "../kit/column-menu.tsx";
import type { ShownColumn } from "../kit/columns.ts";
import type { Place } from "./layout.ts";

const FEW_COLUMNS = 12;

interface Props {
  columns: readonly ShownColumn[];
  rowCount: number | undefined;
  activeCell?: [column: string, text: string | null];
  onJump: (place: Partial<Place>) => void;
}

export function GridFooter({ columns, rowCount, activeCell, onJump }: Props): VNode {
  function jumpToRow(event: KeyboardEvent & { currentTarget: HTMLInputElement }): void {
    const row = Number(event.currentTarget.value.replace(/[\s,.]/g, ""));
    if (event.key === "Enter" && row >= 1) onJump({ row: Math.floor(row) - 1 });
  }
  return (
    <footer class="grid-footer">
      <span role="status">{rowCount !== undefined && counted(rowCount, "row")}</span>
      <span class="grid-value">
        {activeCell && (
          <>
            <span class="muted">{activeCell[0]}</span> {activeCell[1] ?? <i>null</i>}
          </>
        )}
      </span>
      {columns.length > FEW_COLUMNS && (
        <ColumnMenu label="Go to column" columns={columns} onPick={(one) => onJump({ column: columns.indexOf(one) })} />
      )}
      <input inputMode="numeric" placeholder="Go to row" aria-label="Go to row" onKeyDown={jumpToRow} />
    </footer>
  );
}
