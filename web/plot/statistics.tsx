import type { VNode } from "preact";
import type { HistogramDrawing, Statistics } from "../../table/plot.ts";
import { grouped } from "../kit/text.tsx";
import { groupNames } from "./histogram-scene.ts";
import type { PlotData } from "./plot-data.ts";
import { numberText } from "./scene.ts";

const NONE = "–";
const SIGMA_DIGITS = 4;

/** Down to the digits that σ is given in: a mean of 10,000,000.3 Hz with a σ of 0.02 must not read as 10,000,000. */
function meanText({ mean, sigma }: Statistics): string {
  if (mean === null) return NONE;
  const lead = sigma ? Math.ceil(Math.log10(Math.abs(mean) / sigma)) : Number.POSITIVE_INFINITY;
  return numberText(mean, Math.max(SIGMA_DIGITS, Math.min(lead + SIGMA_DIGITS, 15)));
}

const exact = (value: number | null): string => (value === null ? NONE : numberText(value, 15));
const hasLimit = ({ low, high, doLimitsVary }: Statistics): boolean => low !== null || high !== null || doLimitsVary;

const FIGURES: [title: string, text: (of: Statistics) => string][] = [
  ["n", ({ count }) => grouped(count)],
  ["Mean", meanText],
  ["σ", ({ sigma }) => (sigma === null ? NONE : numberText(sigma, SIGMA_DIGITS))],
];

const FIGURES_OF_LIMITS: typeof FIGURES = [
  ["Cpk", ({ cpk }) => cpk?.toFixed(2) ?? NONE],
  ["Below", ({ belowCount }) => grouped(belowCount)],
  ["Above", ({ aboveCount }) => grouped(aboveCount)],
];

const EXTREMES: typeof FIGURES = [
  ["Min", ({ min }) => exact(min)],
  ["Max", ({ max }) => exact(max)],
];

const OWN_LIMITS: typeof FIGURES = [
  ["Lower", ({ low }) => exact(low)],
  ["Upper", ({ high }) => exact(high)],
];

/** Of all values, whatever the zoom, and of each group. */
export function StatisticsTable({ data }: { data: PlotData<HistogramDrawing> }): VNode {
  const { all, groups, plot } = data;
  const figures = [
    ...FIGURES,
    ...(hasLimit(all) ? FIGURES_OF_LIMITS : []),
    ...(all.doLimitsVary ? OWN_LIMITS : []),
    ...EXTREMES,
  ];
  const isSplit = plot.split !== undefined;
  const rows = [
    ["All", all] as const,
    ...(isSplit ? groupNames(data).map((name, at) => [name, groups[at]] as const) : []),
  ];
  return (
    <div class="statistics">
      <table aria-label="Statistics">
        <thead>
          <tr>
            {isSplit && <th>{plot.split}</th>}
            {figures.map(([title]) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, statistics], at) => (
            <tr key={at}>
              {isSplit && <th scope="row">{name}</th>}
              {figures.map(([title, text]) => (
                <td key={title}>{text(statistics)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
