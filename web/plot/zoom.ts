// Which stretches of the horizontal axis can be shown. On a logarithmic one, these are of the logarithms.
import type { Range } from "../../table/plot.ts";
import { FINEST_LOG_SPAN } from "./log-axis.ts";
import type { Scene } from "./scene.ts";

/** The narrowest stretch near `value` whose ticks still differ. uPlot never stops adding ticks that do not. */
function finestSpan({ isLog, isTime, isWhole }: Scene["x"], value: number): number {
  return isLog ? FINEST_LOG_SPAN : Math.max(isTime || isWhole ? 1 : 1e-20, Math.abs(value) * 1e-13);
}

export function widened(axis: Scene["x"], [from, to]: Range): Range {
  const room = Math.max(0, finestSpan(axis, from) - (to - from)) / 2;
  return [from - room, to + room];
}

/** `wanted`, moved so that it lies within `whole`. Nothing if it is as long as that. */
export function confined(wanted: Range, whole: Range): Range | undefined {
  const span = wanted[1] - wanted[0];
  if (!(span < (whole[1] - whole[0]) * 0.999)) return undefined;
  if (wanted[0] < whole[0]) return [whole[0], whole[0] + span];
  return wanted[1] > whole[1] ? [whole[1] - span, whole[1]] : wanted;
}

/** What lies at these two fractions of a stretch. */
export function partOf([from, to]: Range, [start, end]: Range): Range {
  return [from + start * (to - from), from + end * (to - from)];
}
