import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Column } from "../../table/schema.ts";
import type { Frame } from "../../table/stored.ts";
import { Button } from "../kit/button.tsx";
import { labelOf, shownText, unitOf } from "../kit/columns.ts";
import { theme } from "../kit/theme.ts";
import { FINEST_LOG_SPAN, fromLog, logRange, toLog } from "./log-axis.ts";
import { type Appearance, chartOptions, colorOf } from "./options.ts";
import { canShow, coordinateOf, finestSpan, type Range } from "./query.ts";

const LEAST_DRAG = 4;
/** How each key moves the two ends of the x axis, in fractions of its span. */
const KEYS: Record<string, Range> = {
  "+": [0.25, -0.25],
  "=": [0.25, -0.25],
  "-": [-0.5, 0.5],
  ArrowLeft: [-0.25, -0.25],
  ArrowRight: [0.25, 0.25],
};

interface Props {
  /** x, and then each y. */
  columns: readonly Column[];
  frame: Frame;
  appearance: Appearance;
  range?: Range;
  /** Called with nothing to show the whole again. Without it, the chart does not zoom. */
  onZoom?: (range?: Range) => void;
}

function Swatch({ series }: { series: number }): VNode {
  return <i class="swatch" style={{ background: `var(${colorOf(series)})` }} />;
}

function hasNonPositive({ columns, data }: Frame, ys: readonly Column[]): boolean {
  const positions = ys.map(({ name }) => columns.indexOf(name));
  return data.some((row) => positions.some((at) => row[at] !== null && Number(row[at]) <= 0));
}

export function Chart({ columns, frame, appearance: { style, log = [] }, range: zoomed, onZoom }: Props): VNode {
  const [x, ...ys] = columns;
  const isLogX = log.includes("x");
  // From here on, positions are as uPlot has them: on a logarithmic axis, the logarithms.
  const range = zoomed && isLogX ? logRange(zoomed) : zoomed;
  const host = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot>(null);
  const [pointer, setPointer] = useState<{ row: number; left: number; isPastMiddle: boolean }>();
  const shape = JSON.stringify([columns, style, log, theme.use()]);
  const data = useMemo(
    () =>
      columns.map((column, series) => {
        const at = frame.columns.indexOf(column.name);
        const values = frame.data.map((row) => coordinateOf(row[at], column));
        return log.includes(series === 0 ? "x" : "y") ? values.map(toLog) : values;
      }) as uPlot.AlignedData,
    [columns, frame, String(log)],
  );

  const whole = useRef<Range>(null);
  if (!range && data[0].length > 0) whole.current = [data[0][0], data[0][data[0].length - 1]];

  function zoom(to?: Range): void {
    const isWhole = !to || (whole.current && to[0] <= whole.current[0] && to[1] >= whole.current[1]);
    const values = to && isLogX ? ([fromLog(to[0]), fromLog(to[1])] as const) : to;
    if (isWhole) onZoom?.();
    else if (values && canShow(x, values)) onZoom?.(values);
  }
  function shift([start, end]: Range): void {
    const { min, max } = chart.current?.scales.x ?? {};
    if (min != null && max != null) zoom([min + start * (max - min), max + end * (max - min)]);
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "0") zoom();
    else if (KEYS[event.key]) shift(KEYS[event.key]);
  }

  const latest = useRef({ data, range, zoom });
  latest.current = { data, range, zoom };

  useLayoutEffect(() => {
    const element = host.current as HTMLElement;
    const size = (): { width: number; height: number } => ({
      width: element.clientWidth,
      height: element.clientHeight,
    });
    const xRange = (_: uPlot, min: number | null, max: number): uPlot.Range.MinMax => {
      const [from, to] = latest.current.range ?? (min === null ? [0, 1] : [min, max]);
      // uPlot never stops adding ticks whose step is too small to change a double.
      const room = Math.max(0, (isLogX ? FINEST_LOG_SPAN : finestSpan(x, from)) - (to - from)) / 2;
      return [from - room, to + room];
    };
    const onSelect = (plot: uPlot): void => {
      const { left, width } = plot.select;
      plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      if (width >= LEAST_DRAG) latest.current.zoom([plot.posToVal(left, "x"), plot.posToVal(left + width, "x")]);
    };
    const onCursor = ({ cursor: { idx, left = 0 }, over }: uPlot): void =>
      setPointer(
        idx == null ? undefined : { row: idx, left: over.offsetLeft + left, isPastMiddle: left > over.clientWidth / 2 },
      );
    const plot = new uPlot(
      {
        ...size(),
        ...chartOptions(x, ys, { style, log }),
        scales: { x: { time: x.dataType === "TIMESTAMP", range: xRange } },
        legend: { show: false },
        cursor: {
          y: false,
          drag: { x: onZoom !== undefined, y: false, setScale: false },
          bind: { dblclick: () => null },
        },
        hooks: { setSelect: [onSelect], setCursor: [onCursor] },
      },
      latest.current.data,
      element,
    );
    chart.current = plot;
    const observer = new ResizeObserver(() => plot.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [shape]);

  // A new range redraws the rows at hand, until finer ones come.
  useLayoutEffect(() => chart.current?.setData(data), [data, String(range)]);

  const hidesValues = useMemo(() => log.includes("y") && hasNonPositive(frame, ys), [data]);
  const row = pointer && frame.data[pointer.row];
  const textOf = (column: Column): string => {
    const cell = row?.[frame.columns.indexOf(column.name)];
    return cell == null ? "null" : `${shownText(cell, column)} ${unitOf(column) ?? ""}`;
  };
  return (
    <figure class="chart">
      <figcaption>
        <ul class="legend">
          {ys.map((column, at) => (
            <li key={column.name}>
              <Swatch series={at} />
              {labelOf(column)}
            </li>
          ))}
        </ul>
        {hidesValues && <span class="muted">Values of 0 or less are not drawn</span>}
        {onZoom && (
          <div class="zoom">
            {range ? (
              <Button kind="quiet" onClick={() => zoom()}>
                Reset zoom
              </Button>
            ) : (
              <span class="muted">Drag to zoom</span>
            )}
            <Button kind="quiet" icon="minus" label="Zoom out" disabled={!range} onClick={() => shift(KEYS["-"])} />
            <Button kind="quiet" icon="plus" label="Zoom in" onClick={() => shift(KEYS["+"])} />
          </div>
        )}
      </figcaption>
      <div class="chart-area">
        <div
          ref={host}
          class="chart-canvas"
          role="img"
          aria-label={`${ys.map(labelOf).join(", ")} against ${labelOf(x)}`}
          tabIndex={onZoom && 0}
          onKeyDown={onKeyDown}
          onDblClick={() => zoom()}
        />
        {row && (
          <div class={`readout ${pointer.isPastMiddle ? "before" : ""}`} style={{ left: `${pointer.left}px` }}>
            <strong>{textOf(x)}</strong>
            {ys.map((column, at) => (
              <div key={column.name}>
                <Swatch series={at} />
                <span class="muted clipped">{column.name}</span>
                {textOf(column)}
              </div>
            ))}
          </div>
        )}
        {frame.data.length === 0 && <p class="chart-note">No rows to draw</p>}
      </div>
    </figure>
  );
}
