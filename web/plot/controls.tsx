import type { VNode } from "preact";
import type { Plot } from "../../table/plot.ts";
import { type Column, indexPosition, isRowNumber } from "../../table/schema.ts";
import { ColumnMenu } from "../kit/column-menu.tsx";
import type { ShownColumn } from "../kit/columns.ts";
import { Select } from "../kit/fields.tsx";
import { Popover } from "../kit/popover.tsx";
import { type Params, setParams } from "../kit/route.ts";
import { datasetIn, type Plottable } from "./plottable.ts";
import { DecimationForm, LimitsForm } from "./settings.tsx";
import type { Suggestion } from "./suggest.ts";
import {
  isNumeric,
  isOwn,
  isScaled,
  isTime,
  KIND_TITLES,
  METHOD_TITLES,
  originIn,
  STATISTIC_TITLES,
  WINDOW_TITLES,
} from "./terms.ts";

interface Props {
  plottable: Plottable;
  plot: Plot;
  suggestion: Suggestion;
}

function labelled(role: string, text: string): VNode {
  return (
    <>
      <span class="muted">{role}</span> {text}
    </>
  );
}

function hasFiles({ source, columns }: Plottable): boolean {
  return datasetIn(source) !== undefined || originIn(columns) !== undefined;
}

/** What else changes with the kind. Where x is taken away, it is suggested anew. */
function changesForKind(kind: string, { plottable: { columns }, plot }: Props): Params {
  const common = { kind: kind === "curves" ? undefined : kind, zoom: undefined, statistic: undefined };
  const numbers = [plot.limits?.low, plot.limits?.high].map((limit) =>
    typeof limit === "number" ? `${limit}` : undefined,
  );
  const ownLimits = { low: numbers[0], high: numbers[1] };
  if (kind === "curves") {
    // A histogram keeps the x of the trend before it, for its time window.
    const isXOfFiles = plot.kind === "trend" || columns.some((column) => column.name === plot.x && !isOwn(column));
    return { ...common, ...ownLimits, ...(isXOfFiles && { x: undefined, style: undefined }) };
  }
  const split = plot.split === originIn(columns)?.name ? undefined : plot.split;
  if (kind === "histogram") {
    // A test report's measurements have their limits beside them.
    const hasLimits =
      plot.y[0] === "value" && ["low", "high"].every((name) => columns.some((one) => one.name === name));
    return { ...common, split, y: plot.y[0], ...(hasLimits && !plot.limits && { low: "low", high: "high" }) };
  }
  const times = columns.filter(isTime);
  const x = times.find((column) => !isOwn(column)) ?? times[0] ?? columns[indexPosition(columns)];
  return { ...common, ...ownLimits, split, x: x.name, style: "points", align: undefined };
}

function XMenu({ plottable: { columns }, plot, suggestion }: Props): VNode {
  const isTrend = plot.kind === "trend";
  const nameOf = (column: Column): string => (isTrend && isRowNumber(column) ? "files, by name" : column.name);
  const byTitle = new Map(columns.map((column) => [nameOf(column), column]));
  function pick(column: Column): void {
    const style = isTrend ? plot.style : suggestion.ordered.includes(column.name) ? "lines" : "points";
    setParams({ x: column.name, style, zoom: undefined, align: undefined });
  }
  const x = columns.find(({ name }) => name === plot.x);
  return (
    <ColumnMenu
      label={labelled("X", x ? nameOf(x) : plot.x)}
      columns={[...byTitle].map(([name, column]) => ({ ...column, name }))}
      onPick={({ name }) => pick(byTitle.get(name) as Column)}
    />
  );
}

function YMenu({ plottable: { columns }, plot }: Props): VNode {
  const isHistogram = plot.kind === "histogram";
  function pick({ name }: ShownColumn): void {
    const y = isHistogram ? [name] : plot.y.includes(name) ? plot.y.filter((own) => own !== name) : [...plot.y, name];
    // Limits belong to the first column.
    const forgotten = y[0] !== plot.y[0] && { low: undefined, high: undefined };
    if (y.length > 0) setParams({ y, ...forgotten, ...(isHistogram && { zoom: undefined }) });
  }
  return (
    <ColumnMenu
      label={isHistogram ? labelled("Of", plot.y[0]) : labelled("Y", plot.y.join(", "))}
      columns={columns.filter(isNumeric)}
      chosen={isHistogram ? undefined : plot.y}
      staysOpen={!isHistogram}
      onPick={pick}
    />
  );
}

/** A click on the chosen column takes the split back. */
function SplitMenu({ plottable: { columns }, plot: { split } }: Props): VNode {
  return (
    <ColumnMenu
      label={split === undefined ? "Split" : labelled("Split by", split)}
      columns={columns.filter(({ columnType }) => columnType !== "INDEX")}
      chosen={split === undefined ? [] : [split]}
      onPick={({ name }) => setParams({ split: name === split ? undefined : name })}
    />
  );
}

function limitsTitle({ limits, kind }: Plot): VNode | string {
  if (!limits) return kind === "histogram" ? "Limits and bins" : "Limits";
  const { low, high } = limits;
  return labelled("Limits", low === undefined ? `≤ ${high}` : high === undefined ? `≥ ${low}` : `${low} to ${high}`);
}

export function PlotControls(props: Props): VNode {
  const { plottable, plot } = props;
  const { columns } = plottable;
  const { kind = "curves" } = plot;
  const x = columns.find(({ name }) => name === plot.x);
  const { trend: _, ...kindsOfOneFile } = KIND_TITLES;
  const isScale = x !== undefined && isScaled(x) && kind !== "histogram";
  const canAlign =
    kind === "curves" && isScale && (datasetIn(plottable.source) !== undefined || plot.split !== undefined);
  const isOfProperties = !columns.some((column) => plot.y.includes(column.name) && isOwn(column));
  const canLogX = isScale && (!isTime(x) || plot.isAligned);
  const isZoomed = plot.zoom !== undefined && kind !== "histogram";
  const windows = [...WINDOW_TITLES].map(([length, title]): [string, string] => [String(length), title]);
  return (
    <>
      <Select
        aria-label="Kind of plot"
        value={kind}
        choices={hasFiles(plottable) ? KIND_TITLES : kindsOfOneFile}
        onChange={(value) => setParams(changesForKind(value, props))}
      />
      {kind !== "histogram" && <XMenu {...props} />}
      <YMenu {...props} />
      {kind !== "curves" && hasFiles(plottable) && !isOfProperties && (
        <Select
          aria-label="Value of each file"
          value={plot.statistic ?? (kind === "trend" ? "mean" : "")}
          choices={{ ...(kind === "histogram" && { "": "Every row" }), ...STATISTIC_TITLES }}
          onChange={(statistic) => setParams({ statistic, zoom: undefined })}
        />
      )}
      <SplitMenu {...props} />
      {kind !== "histogram" && (
        <Select
          aria-label="Style"
          value={plot.style}
          choices={{ lines: "Lines", points: "Points", bars: "Bars" }}
          onChange={(style) => setParams({ style })}
        />
      )}
      {kind === "curves" && plot.style !== "points" && (
        <Popover label={METHOD_TITLES[plot.method]}>{() => <DecimationForm plot={plot} />}</Popover>
      )}
      <Popover label={limitsTitle(plot)}>
        {(close) => <LimitsForm plot={plot} columns={columns.filter(isNumeric)} onDone={close} />}
      </Popover>
      <Select
        aria-label="Scales"
        value={plot.log?.filter((axis) => canLogX || axis === "y").join("")}
        choices={{ "": "Linear", y: "Log Y", ...(canLogX && { x: "Log X", xy: "Log X and Y" }) }}
        onChange={(axes) => setParams({ log: [...axes] })}
      />
      {isTime(x) && (
        <Select
          aria-label="Time window"
          value={isZoomed ? "" : plot.lastMs?.toString()}
          choices={[["", isZoomed ? "Zoomed" : "All time"], ...windows]}
          onChange={(last) => setParams({ last, zoom: undefined })}
        />
      )}
      {canAlign && (
        <label class="choice">
          <input
            type="checkbox"
            checked={plot.isAligned === true}
            onChange={() => setParams({ align: plot.isAligned ? undefined : "1", zoom: undefined })}
          />
          Start each at 0
        </label>
      )}
    </>
  );
}
