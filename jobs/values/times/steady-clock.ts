// `03/04/2026 23:00` and then `04/04/2026 00:00` are an hour apart if the day is first, and a month if it is not.
import { type DateOrder, fullYear, isDate } from "../../../table/scan-time.ts";
import { Trait } from "../../../table/traits.ts";

/** The steps from row to row of a column whose dates can be read in several orders. All are in milliseconds. */
export interface ClockSteps {
  /** Its first and last times, read with the day first. */
  first: number;
  last: number;
  longestWithinDay: number;
  dateChanges: number;
  /** The least and the greatest step at a change of date, under each order. */
  atDateChange: Partial<Record<DateOrder, [least: number, greatest: number]>>;
}

const DAY_MS = 86_400_000;
const ORDERS = ["DMY", "MDY", "YMD"] as const;
/** How much longer than any other step the one over midnight may be. */
const MIDNIGHT_SLACK = 2;
/** Months differ in length by a tenth. */
const CALENDAR_SLACK = 1.2;

/** A time that was read with the day first, as another order gives it. NaN if that makes no date. */
function reordered(time: number, order: DateOrder): number {
  if (order === "DMY") return time;
  const date = new Date(time);
  const [first, middle, last] = [date.getUTCDate(), date.getUTCMonth() + 1, date.getUTCFullYear()];
  const [year, month, day] = order === "MDY" ? [last, first, middle] : [fullYear(first), middle, last % 100];
  return isDate(year, month, day) ? date.setUTCFullYear(year, month - 1, day) : Number.NaN;
}

function widen(steps: ClockSteps, order: DateOrder, least: number, greatest: number): void {
  const known = steps.atDateChange[order] ?? [least, greatest];
  steps.atDateChange[order] = [Math.min(known[0], least), Math.max(known[1], greatest)];
}

export function startSteps(time: number): ClockSteps {
  return { first: time, last: time, longestWithinDay: 0, dateChanges: 0, atDateChange: {} };
}

export function addStep(steps: ClockSteps, time: number): void {
  const { last } = steps;
  steps.last = time;
  if (Math.floor(time / DAY_MS) === Math.floor(last / DAY_MS)) {
    steps.longestWithinDay = Math.max(steps.longestWithinDay, Math.abs(time - last));
    return;
  }
  steps.dateChanges++;
  for (const order of ORDERS) {
    // JSON has no NaN, and a step this long is never steady.
    const step = reordered(time, order) - reordered(last, order) || Number.MAX_SAFE_INTEGER;
    widen(steps, order, step, step);
  }
}

/** The steps of two stretches of rows, one after the other. */
export function joinSteps(earlier: ClockSteps, later: ClockSteps): ClockSteps {
  const steps = structuredClone(earlier);
  addStep(steps, later.first);
  for (const [order, [least, greatest]] of Object.entries(later.atDateChange))
    widen(steps, order as DateOrder, least, greatest);
  steps.last = later.last;
  steps.longestWithinDay = Math.max(steps.longestWithinDay, later.longestWithinDay);
  steps.dateChanges += later.dateChanges;
  return steps;
}

function isSteady({ atDateChange, longestWithinDay, dateChanges }: ClockSteps, order: DateOrder): boolean {
  const [least, greatest] = atDateChange[order] ?? [0, 0];
  if (least * greatest <= 0 || greatest === Number.MAX_SAFE_INTEGER) return false;
  const [shortest, longest] = least > 0 ? [least, greatest] : [-greatest, -least];
  if (longestWithinDay > 0) return longest <= longestWithinDay * MIDNIGHT_SLACK;
  return dateChanges > 2 && longest <= shortest * CALENDAR_SLACK;
}

/** The order of day, month and year under which the clock runs steadily, if there is exactly one. */
export function steadyOrder(steps: ClockSteps, traits: number): DateOrder | undefined {
  const isPossible = {
    DMY: !(traits & Trait.MONTH_FIRST),
    MDY: !(traits & Trait.DAY_FIRST),
    YMD: traits & Trait.YEAR_EITHER_END && !(traits & Trait.YEAR_LAST),
  };
  const steady = ORDERS.filter((order) => isPossible[order] && isSteady(steps, order));
  return steady.length === 1 ? steady[0] : undefined;
}
