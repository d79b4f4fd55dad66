import { type ShownColumn, shownText, unitBesideName } from "../kit/columns.ts";
import type { Area, Cells } from "./cells.ts";
import type { Viewport } from "./viewport.ts";

// styles/grid.css takes these two from the grid's element.
export const ROW_HEIGHT = 28;
export const HEADER_HEIGHT = 46;

const DIGIT_WIDTH = 8.2;
const SMALL_LETTER_WIDTH = 6.8;
const PADDING = 26;
const SORT_MARK_WIDTH = 16;
const WIDEST_COLUMN = 380;
const SPARE_COLUMNS = 2;

/** Row -1 is the header. */
export interface Place {
  row: number;
  column: number;
}

export function widthOf(text: string): number {
  return Math.min(WIDEST_COLUMN, Math.ceil(text.length * DIGIT_WIDTH) + PADDING);
}

/** What stands below a column's name. */
export function subtitleOf(column: ShownColumn): string {
  return [unitBesideName(column), column.dataType].filter(Boolean).join(" · ");
}

/** Columns widen to the longest cell that has been in sight, so that no number is cut, and never narrow again. */
export class ColumnLayout {
  readonly widths: number[];
  /** Where each column starts, and at last where they end. */
  starts: number[] = [];
  readonly #columns: readonly ShownColumn[];

  constructor(columns: readonly ShownColumn[]) {
    this.#columns = columns;
    this.widths = columns.map((column) =>
      Math.max(
        widthOf(column.name) + SORT_MARK_WIDTH,
        Math.ceil(subtitleOf(column).length * SMALL_LETTER_WIDTH) + PADDING,
      ),
    );
    this.#place();
  }

  #place(): void {
    let end = 0;
    this.starts = [0, ...this.widths.map((width) => (end += width))];
  }

  areaIn({ top, left, width, height }: Viewport, rowCount: number): Area {
    const columnAt = (x: number): number => this.starts.findLastIndex((start) => start <= x);
    return {
      top: Math.floor(top / ROW_HEIGHT),
      bottom: Math.min(rowCount, Math.ceil((top + height - HEADER_HEIGHT) / ROW_HEIGHT)),
      left: Math.max(0, columnAt(left) - SPARE_COLUMNS),
      right: Math.min(this.widths.length, columnAt(left + width) + 1 + SPARE_COLUMNS),
    };
  }

  fit(cells: Cells, area: Area): void {
    let hasGrown = false;
    for (let column = area.left; column < area.right; column++) {
      for (let row = area.top; row < area.bottom; row++) {
        const width = widthOf(shownText(cells.at(row, column) ?? "", this.#columns[column]));
        if (width <= this.widths[column]) continue;
        this.widths[column] = width;
        hasGrown = true;
      }
    }
    if (hasGrown) this.#place();
  }
}

/** Where a key leads from `from`, before it is held within the grid. */
export function placeAfter(event: KeyboardEvent, from: Place, pageRows: number): Place | undefined {
  const { row, column } = from;
  const isFar = event.ctrlKey || event.metaKey;
  const step = isFar ? Number.POSITIVE_INFINITY : 1;
  const moves: Record<string, Place> = {
    ArrowUp: { row: isFar ? 0 : row - 1, column },
    ArrowDown: { row: row + step, column },
    ArrowLeft: { row, column: column - step },
    ArrowRight: { row, column: column + step },
    PageUp: { row: Math.max(0, row - pageRows), column },
    PageDown: { row: row + pageRows, column },
    Home: { row: isFar ? 0 : row, column: 0 },
    End: { row: isFar ? Number.POSITIVE_INFINITY : row, column: Number.POSITIVE_INFINITY },
  };
  return event.altKey ? undefined : moves[event.key];
}
