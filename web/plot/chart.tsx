import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Range } from "../../table/plot.ts";
import { Button } from "../kit/button.tsx";
import { grouped } from "../kit/text.tsx";
import { theme } from "../kit/theme.ts";
import { curveScene } from "./curve-scene.ts";
import { followGestures } from "./gestures.ts";
import { histogramScene } from "./histogram-scene.ts";
import { fromLog } from "./log-axis.ts";
import { chartOptions, shapeOf } from "./options.ts";
import { paint } from "./paint.ts";
import type { PlotData } from "./plot-data.ts";
import { Readout, type Spot, Swatch, spotNear } from "./readout.tsx";
import { rangeOf, type Scene } from "./scene.ts";
import { StatisticsTable } from "./statistics.tsx";
import { confined, partOf, widened } from "./zoom.ts";

const MOST_ENTRIES = 12;
/** The fractions of the x axis to which each key moves its ends. */
const KEYS: Record<string, Range> = {
  "+": [0.25, 0.75],
  "=": [0.25, 0.75],
  "-": [-0.5, 1.5],
  ArrowLeft: [-0.25, 0.75],
  ArrowRight: [0.25, 1.25],
};

interface Props {
  data: PlotData;
  /** It may be newer than the data's, whose rows are shown in it until finer ones come. */
  zoom?: Range;
  /** Called with nothing to show the whole again. Without it, the chart does not zoom. */
  onZoom?: (zoom?: Range) => void;
  /** They stand in the caption. */
  children?: ComponentChildren;
}

/** Of many entries, evenly spaced ones, which is enough to read the run of their colours. */
function Legend({ entries, onFocus }: { entries: Scene["legend"]; onFocus: (entry?: number) => void }): VNode {
  const count = Math.min(entries.length, MOST_ENTRIES);
  const shown = Array.from({ length: count }, (_, at) => Math.round((at * (entries.length - 1)) / (count - 1 || 1)));
  return (
    <ul class="legend" onMouseLeave={() => onFocus()}>
      {shown.map((at) => (
        <li key={at} onMouseEnter={() => onFocus(at)}>
          <Swatch color={entries[at].color} />
          {entries[at].label}
        </li>
      ))}
      {count < entries.length && <li class="muted">and {grouped(entries.length - count)} between</li>}
    </ul>
  );
}

export function Chart({ data, zoom: asked, onZoom, children }: Props): VNode {
  const scene = useMemo(() => (data.kind === "histogram" ? histogramScene(data) : curveScene(data)), [data]);
  const host = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot>(null);
  const [pointed, setPointed] = useState<{ scene: Scene; spot?: Spot }>();
  const [focus, setFocus] = useState<number>();
  const [selection, setSelection] = useState<Range>();
  const [preview, setPreview] = useState<Range>();

  const { x } = scene;
  const zoomed = asked && x.isLog ? (asked[0] > 0 ? rangeOf([asked.map(Math.log10)]) : undefined) : asked;
  // A zoom lies outside the whole once a time window has moved on.
  const whole = rangeOf([x.range ?? [], zoomed ?? []]) ?? [0, 1];
  const range = widened(x, preview ?? zoomed ?? whole);

  function zoomTo(wanted?: Range): void {
    const to = wanted && confined(widened(x, wanted), whole);
    setPreview(undefined);
    onZoom?.(to && x.isLog ? [fromLog(to[0]), fromLog(to[1])] : to);
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "0") zoomTo();
    else if (KEYS[event.key]) zoomTo(partOf(range, KEYS[event.key]));
  }
  function point({ clientX, clientY }: PointerEvent): void {
    const { left, top } = (host.current as HTMLElement).getBoundingClientRect();
    setPointed({ scene, spot: spotNear(chart.current as uPlot, scene, clientX - left, clientY - top) });
  }

  // uPlot is given only the ends of each axis.
  const ends = [range, ...scene.ys.map((axis) => axis.range ?? [0, 1])] as unknown as uPlot.AlignedData;
  const latest = useRef({ scene, focus, range, whole, zoomTo, ends });
  latest.current = { scene, focus, range, whole, zoomTo, ends };

  useLayoutEffect(() => {
    const element = host.current as HTMLElement;
    const size = (): { width: number; height: number } => ({
      width: element.clientWidth,
      height: element.clientHeight,
    });
    const draw = [(plot: uPlot): void => paint(plot, latest.current.scene, latest.current.focus)];
    const options = { ...size(), ...chartOptions(() => latest.current.scene), hooks: { draw } };
    const plot = new uPlot(options, latest.current.ends, element);
    chart.current = plot;
    const observer = new ResizeObserver(() => plot.setSize(size()));
    observer.observe(element);
    const gestures = new AbortController();
    const zoomable = {
      range: () => latest.current.range,
      isZoomed: () => confined(latest.current.range, latest.current.whole) !== undefined,
      preview: (wanted: Range) => setPreview(confined(wanted, latest.current.whole) ?? latest.current.whole),
      zoom: (wanted: Range) => latest.current.zoomTo(wanted),
      select: setSelection,
    };
    if (onZoom) followGestures(plot.over, zoomable, gestures.signal);
    return () => {
      gestures.abort();
      observer.disconnect();
      plot.destroy();
    };
  }, [shapeOf(scene), theme.use()]);

  useLayoutEffect(() => chart.current?.setData(ends), [scene, String(range), focus]);
  useLayoutEffect(() => setPointed(undefined), [String(range)]);

  const spot = pointed?.scene === scene && !preview && !selection ? pointed.spot : undefined;
  const area = chart.current?.over;
  return (
    <figure class="chart">
      <figcaption>
        <Legend entries={scene.legend} onFocus={setFocus} />
        {scene.notes.length > 0 && <span class="notes-of-chart">{scene.notes.join(" · ")}</span>}
        {children}
        {onZoom && (
          <div class="zoom">
            {zoomed ? (
              <Button kind="quiet" onClick={() => zoomTo()}>
                Reset zoom
              </Button>
            ) : (
              <span class="muted">{matchMedia("(pointer: coarse)").matches ? "Pinch" : "Drag"} to zoom</span>
            )}
            <Button
              kind="quiet"
              icon="minus"
              label="Zoom out"
              disabled={!zoomed}
              onClick={() => zoomTo(partOf(range, KEYS["-"]))}
            />
            <Button kind="quiet" icon="plus" label="Zoom in" onClick={() => zoomTo(partOf(range, KEYS["+"]))} />
          </div>
        )}
      </figcaption>
      <div class="chart-body">
        <div class="chart-area">
          <div
            ref={host}
            class={`chart-canvas ${onZoom ? "zoomable" : ""}`}
            role="img"
            aria-label={scene.title}
            tabIndex={onZoom && 0}
            onKeyDown={onKeyDown}
            onDblClick={() => zoomTo()}
            onPointerDown={point}
            onPointerMove={point}
            // A finger leaves as it lifts, and its reading is to stay.
            onPointerLeave={({ pointerType }) => pointerType === "touch" || setPointed(undefined)}
          />
          {selection && area && (
            <i
              class="selection"
              style={{
                left: `${area.offsetLeft + selection[0] * area.clientWidth}px`,
                width: `${(selection[1] - selection[0]) * area.clientWidth}px`,
              }}
            />
          )}
          {spot && <Readout scene={scene} spot={spot} width={host.current?.clientWidth ?? 0} />}
          {data.frame.data.length === 0 && <p class="chart-note">No rows to draw</p>}
        </div>
        {data.kind === "histogram" && <StatisticsTable data={data} />}
      </div>
    </figure>
  );
}
