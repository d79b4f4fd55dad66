import type { VNode } from "preact";
import type uPlot from "uplot";
import { mappingOf } from "./paint.ts";
import type { Scene } from "./scene.ts";

/** A row of the frame, and where on the chart it is drawn. */
export interface Spot {
  row: number;
  left: number;
  top?: number;
}

export function Swatch({ color }: { color: string }): VNode {
  return <i class="swatch" style={{ background: color }} />;
}

/** What is drawn nearest to a place on the chart. */
export function spotNear(
  plot: uPlot,
  { traces, isOneCurve }: Scene,
  pointerLeft: number,
  pointerTop: number,
): Spot | undefined {
  const x = mappingOf(plot);
  let [least, spot]: [number, Spot?] = [Number.POSITIVE_INFINITY];
  for (const { xs, ys, ends, firstRow, axis } of traces) {
    const y = mappingOf(plot, axis);
    for (const [at, value] of ys.entries()) {
      if (value === null && !isOneCurve) continue;
      const [left, top] = [x(ends ? (xs[at] + ends[at]) / 2 : xs[at]), value === null ? undefined : y(value)];
      const distance = Math.hypot(left - pointerLeft, (isOneCurve ? 0.001 : 1) * ((top ?? 0) - pointerTop));
      if (distance < least) [least, spot] = [distance, { row: firstRow + at, left, top }];
    }
  }
  return spot;
}

export function Readout({ scene, spot, width }: { scene: Scene; spot: Spot; width: number }): VNode {
  const { title, lines } = scene.read(spot.row);
  const left = `${spot.left}px`;
  const side = spot.left > width / 2 ? "before" : "after";
  return (
    <>
      <i class="cursor" style={{ left }} />
      {spot.top !== undefined && <i class="spot" style={{ left, top: `${spot.top}px` }} />}
      <div class={`readout ${side}`} style={{ "--at": left }}>
        <strong>{title}</strong>
        {lines.map(({ name, text, color }, at) => (
          <div key={at}>
            {color && <Swatch color={color} />}
            <span class="muted clipped">{name}</span>
            {text}
          </div>
        ))}
      </div>
    </>
  );
}
