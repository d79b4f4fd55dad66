// biome-ignore-all lint/a11y/useSemanticElements: a <table> cannot lay out only the cells that are in sight
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus, and names its active cell
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid takes the keys for its cells
import type { HTMLAttributes, VNode } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Ordering } from "../../table/query.ts";
import { NUMERIC_TYPES } from "../../table/schema.ts";
import { type ShownColumn, shownText } from "../kit/columns.ts";
import { Icon } from "../kit/icon.tsx";
import { useOnChange } from "../kit/load.ts";
import { useKeptPlace } from "../kit/place.ts";
import { Spinner } from "../kit/states.tsx";
import { grouped } from "../kit/text.tsx";
import type { Cells } from "./cells.ts";
import { GridFooter } from "./footer.tsx";
import { ColumnLayout, HEADER_HEIGHT, type Place, placeAfter, ROW_HEIGHT, subtitleOf, widthOf } from "./layout.ts";
import { TALLEST_ELEMENT, useViewport } from "./viewport.ts";

/** More than the widest column shows. The footer has the rest. */
const LONGEST_SHOWN = 200;

interface Props {
  columns: readonly ShownColumn[];
  cells: Cells;
  sort?: Ordering;
  /** A column's name was clicked, or chosen with a key. */
  onHeader?: (column: string) => void;
}

type CellProps = Pick<HTMLAttributes<HTMLDivElement>, "id" | "class" | "style" | "aria-colindex" | "onMouseDown">;

const px = (length: number): string => `${length}px`;
const between = (start: number, end: number): number[] => Array.from({ length: end - start }, (_, at) => start + at);
const held = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

export function Grid({ columns, cells, sort, onHeader }: Props): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const activeId = useId();
  const [active, setActive] = useState<Place>();
  const rowCount = cells.rowCount ?? 0;
  const contentHeight = HEADER_HEIGHT + rowCount * ROW_HEIGHT;
  const [viewport, scrollTo] = useViewport(scroller, contentHeight);
  const layout = useMemo(() => new ColumnLayout(columns), [columns]);
  const area = layout.areaIn(viewport, rowCount);
  layout.fit(cells, area);
  const gutter = widthOf(String(rowCount).padStart(3));
  const bodyHeight = viewport.height - HEADER_HEIGHT;

  const kept = useKeptPlace("grid", () => viewport);
  const isCounted = cells.rowCount !== undefined;
  useLayoutEffect(() => (kept && isCounted ? scrollTo(kept.top, kept.left) : undefined), [isCounted]);
  useLayoutEffect(() => cells.show?.(area));
  useOnChange(cells, () => setActive((place) => (place?.row === -1 ? place : undefined)));

  /** Scrolls no further from `from` than it must. */
  function reveal({ row, column }: Place, from: { top: number; left: number } = viewport): void {
    const rowTop = row * ROW_HEIGHT;
    const top = row < 0 ? from.top : held(from.top, rowTop + ROW_HEIGHT - bodyHeight, rowTop);
    const [start, end] = layout.starts.slice(column);
    scrollTo(top, Math.min(start, Math.max(from.left, end + gutter - viewport.width)));
  }

  function moveTo({ row, column }: Place, from?: { top: number; left: number }): void {
    const place = { row: held(row, -1, rowCount - 1), column: held(column, 0, columns.length - 1) };
    isFollowing.current = true;
    setActive(place);
    reveal(place, from);
  }

  /** Puts a row at the top, or a column at the left, and stays among the columns or rows that are in sight. */
  function jumpTo(place: Partial<Place>): void {
    const far = Number.POSITIVE_INFINITY;
    scroller.current?.focus();
    moveTo({ ...firstInSight, ...place }, { ...viewport, ...("row" in place ? { top: far } : { left: far }) });
  }

  // The cells that a move lands on arrive later, and may widen their columns and push the active one out of sight.
  const width = gutter + layout.starts[columns.length];
  const isFollowing = useRef(false);
  function stopFollowing(): void {
    isFollowing.current = false;
  }
  useOnChange(width, () => isFollowing.current && active && reveal(active));

  const firstInSight = {
    row: Math.min(rowCount - 1, Math.ceil(viewport.top / ROW_HEIGHT)),
    column: Math.min(
      columns.length - 1,
      layout.starts.findIndex((start) => start >= viewport.left),
    ),
  };
  const activeCell = active && active.row >= 0 ? cells.at(active.row, active.column) : undefined;

  function onKeyDown(event: KeyboardEvent): void {
    const next = placeAfter(event, active ?? firstInSight, Math.floor(bodyHeight / ROW_HEIGHT));
    if (next) moveTo(next);
    else if (active?.row === -1 && ["Enter", " "].includes(event.key)) onHeader?.(columns[active.column].name);
    else return;
    event.preventDefault();
  }

  function onCopy(event: ClipboardEvent): void {
    if (!active) return;
    event.clipboardData?.setData("text/plain", active.row < 0 ? columns[active.column].name : (activeCell ?? ""));
    event.preventDefault();
  }

  function cellProps(row: number, column: number, kind = ""): CellProps {
    const isActive = active?.row === row && active.column === column;
    const isNumber = NUMERIC_TYPES.includes(columns[column].dataType ?? "STRING");
    return {
      id: isActive ? activeId : undefined,
      class: `cell ${kind} ${isNumber ? "number" : ""} ${isActive ? "active" : ""}`,
      style: { left: px(gutter + layout.starts[column]), width: px(layout.widths[column]) },
      "aria-colindex": column + 2,
      onMouseDown: () => setActive({ row, column }),
    };
  }

  function header(position: number): VNode {
    const column = columns[position];
    const direction = sort?.column !== column.name ? undefined : sort.descending ? "descending" : "ascending";
    return (
      <div
        key={position}
        role="columnheader"
        aria-sort={direction}
        title={column.name}
        onClick={() => onHeader?.(column.name)}
        {...cellProps(-1, position, onHeader && "sortable")}
      >
        <strong>
          <span class="clipped">{column.name}</span>
          {direction && <Icon name={direction} />}
        </strong>
        <small class="clipped">{subtitleOf(column)}</small>
      </div>
    );
  }

  function cell(row: number, column: number): VNode {
    const text = cells.at(row, column);
    const kind = text === undefined ? "pending" : text === null ? "null" : "";
    return (
      <div key={column} role="gridcell" {...cellProps(row, column, kind)}>
        {text && shownText(text.slice(0, LONGEST_SHOWN), columns[column])}
      </div>
    );
  }

  const positions = between(area.left, area.right);
  return (
    <div class="grid" style={{ "--row": px(ROW_HEIGHT), "--header": px(HEADER_HEIGHT), "--gutter": px(gutter) }}>
      <div
        ref={scroller}
        class="grid-scroller"
        role="grid"
        tabIndex={0}
        aria-label="Rows"
        aria-rowcount={rowCount + 1}
        aria-colcount={columns.length + 1}
        aria-activedescendant={active && activeId}
        onFocus={() => setActive((place) => place ?? firstInSight)}
        onKeyDown={onKeyDown}
        onCopy={onCopy}
        onWheel={stopFollowing}
        onPointerDown={stopFollowing}
      >
        <div class="grid-content" style={{ width: px(width), height: px(Math.min(contentHeight, TALLEST_ELEMENT)) }}>
          <div class="grid-window" style={{ height: px(Math.min(contentHeight, viewport.height)) }}>
            <div class="grid-header" role="row" aria-rowindex={1}>
              <div class="gutter" />
              {positions.map(header)}
            </div>
            {between(area.top, area.bottom).map((row) => (
              <div
                key={row}
                class="grid-row"
                role="row"
                aria-rowindex={row + 2}
                style={{ top: px(HEADER_HEIGHT + row * ROW_HEIGHT - viewport.top) }}
              >
                <div class="gutter" role="rowheader">
                  {grouped(row + 1)}
                </div>
                {positions.map((column) => cell(row, column))}
              </div>
            ))}
          </div>
        </div>
      </div>
      {rowCount === 0 && <div class="grid-note">{cells.rowCount === 0 ? "No rows" : <Spinner />}</div>}
      <GridFooter
        columns={columns}
        rowCount={cells.rowCount}
        activeCell={active && activeCell !== undefined ? [columns[active.column].name, activeCell] : undefined}
        onJump={jumpTo}
      />
    </div>
  );
}
