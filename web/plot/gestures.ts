// Turns a mouse's and fingers' moves over a chart into stretches of its horizontal axis.
import type { Range } from "../../table/plot.ts";
import { partOf } from "./zoom.ts";

/** In pixels. A shorter move is a click or a tap. */
const LEAST_DRAG = 4;
const LEAST_PINCH = 20;
const WHEEL_REST_MS = 200;
const WHEEL_RATE = 1 / 200;

export interface Zoomable {
  /** The stretch that is shown now. */
  range(): Range;
  isZoomed(): boolean;
  /** Shows a stretch with the rows at hand, while a gesture goes on. */
  preview(range: Range): void;
  zoom(range: Range): void;
  /** Marks what a drag would zoom to, in fractions of the chart's width, or takes the mark away. */
  select(fractions?: Range): void;
}

/** The stretch in which what lay at the fractions `from` of `range` lies at `to`. One fraction pans, and two zoom. */
export function dragged(range: Range, from: readonly number[], to: readonly number[]): Range {
  const scale = from.length > 1 ? Math.abs((from[1] - from[0]) / (to[1] - to[0])) : 1;
  const middle = (fractions: readonly number[]): number => (fractions[0] + (fractions[1] ?? fractions[0])) / 2;
  const start = middle(from) - middle(to) * scale;
  return partOf(range, [start, start + scale]);
}

/**
 * A mouse's drag selects a stretch, and with Shift pans. One finger pans, and two pinch. The wheel zooms with Ctrl,
 * which is also how a touchpad's pinch arrives. `area` is the part of the chart between its axes.
 */
export function followGestures(area: HTMLElement, chart: Zoomable, signal: AbortSignal): void {
  const pointers = new Map<number, { start: number; now: number }>();
  let startRange = chart.range();
  let isSelecting = false;
  /** What the gesture has come to, once it has moved far enough to count. */
  let reached: Range | undefined;
  let wheelTimer: ReturnType<typeof setTimeout> | undefined;

  function fractionAt({ clientX }: MouseEvent): number {
    const { left, width } = area.getBoundingClientRect();
    return (clientX - left) / width;
  }
  /** A finger that lands or lifts begins a new move from where the others are. */
  function restart(): void {
    startRange = chart.range();
    for (const pointer of pointers.values()) pointer.start = pointer.now;
  }
  function finish(isCancelled = false): void {
    chart.select();
    if (reached && !(isCancelled && isSelecting)) chart.zoom(reached);
    reached = undefined;
  }
  function onDown(event: PointerEvent): void {
    if (event.button !== 0 || pointers.size === 2) return;
    area.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { start: 0, now: fractionAt(event) });
    isSelecting = event.pointerType === "mouse" && !event.shiftKey;
    restart();
  }
  function onMove(event: PointerEvent): void {
    const pointer = pointers.get(event.pointerId);
    if (!pointer) return;
    pointer.now = fractionAt(event);
    const [from, to] = (["start", "now"] as const).map((when) => [...pointers.values()].map((each) => each[when]));
    const pixels = ([a, b]: number[]): number => Math.abs(a - b) * area.clientWidth;
    const hasMoved = pixels([pointer.start, pointer.now]) >= LEAST_DRAG;
    if (isSelecting) {
      const [start, end] = [from[0], Math.max(0, Math.min(to[0], 1))].sort((a, b) => a - b);
      reached = hasMoved ? partOf(startRange, [start, end]) : undefined;
      chart.select(reached && [start, end]);
      return;
    }
    const isUsable = pointers.size === 2 ? Math.min(pixels(from), pixels(to)) >= LEAST_PINCH : chart.isZoomed();
    if (!isUsable || !(hasMoved || reached)) return;
    reached = dragged(startRange, from, to);
    chart.preview(reached);
  }
  function onUp(event: PointerEvent): void {
    if (!pointers.delete(event.pointerId)) return;
    if (pointers.size > 0) restart();
    else finish(event.type === "pointercancel");
  }
  function onWheel(event: WheelEvent): void {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const [at, scale] = [fractionAt(event), Math.exp(event.deltaY * WHEEL_RATE)];
    reached = partOf(chart.range(), [at * (1 - scale), at + (1 - at) * scale]);
    chart.preview(reached);
    clearTimeout(wheelTimer);
    wheelTimer = setTimeout(() => signal.aborted || finish(), WHEEL_REST_MS);
  }
  area.addEventListener("pointerdown", onDown, { signal });
  area.addEventListener("pointermove", onMove, { signal });
  area.addEventListener("pointerup", onUp, { signal });
  area.addEventListener("pointercancel", onUp, { signal });
  area.addEventListener("wheel", onWheel, { signal, passive: false });
}
