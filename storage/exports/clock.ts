// How a column's times are shown: in UTC, in a zone that the user chose, or as a clock's reading with no zone.
import type { Value } from "../../table/batch.ts";
import { quote, UserError } from "../../table/errors.ts";
import { formatValue } from "../../table/format.ts";
import type { RowColumn, Rows } from "../../table/query.ts";
import { remembered } from "../../table/remembered.ts";
import { isTimeZone, Zone } from "../../table/zone.ts";

export interface Clock {
  /** What is added to a time to show it, in milliseconds. */
  offsetAt(time: number): number;
  /** What follows a time in ISO 8601. */
  suffixOf(offset: number): string;
}

const MINUTE_MS = 60_000;

function offsetText(offset: number): string {
  const minutes = Math.abs(offset) / MINUTE_MS;
  const [hh, mm] = [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0"));
  return `${offset < 0 ? "-" : "+"}${hh}:${mm}`;
}

const UTC: Clock = { offsetAt: () => 0, suffixOf: () => "Z" };
const NO_ZONE: Clock = { offsetAt: () => 0, suffixOf: () => "" };

const clockOfZone = remembered((name: string): Clock => {
  const zone = Zone.named(name);
  // ISO 8601 has no seconds in an offset, which local mean times have. Rounding keeps the text the same moment.
  return { offsetAt: (time) => Math.round((zone.toWall(time) - time) / MINUTE_MS) * MINUTE_MS, suffixOf: offsetText };
});

export function clockOf({ timeZone = "UTC" }: Pick<RowColumn, "timeZone"> = {}): Clock {
  return timeZone === null ? NO_ZONE : timeZone === "UTC" ? UTC : clockOfZone(timeZone);
}

/** The zone as Arrow's readers know it: an offset as `+01:00`, and a name in its proper case. */
export function zoneNamed(given: string | undefined): string | undefined {
  if (given === undefined) return undefined;
  if (!isTimeZone(given)) {
    throw new UserError({
      problem: `${quote(given)} is not a time zone`,
      fix: "Write it like Europe/Berlin or UTC+01:00. In a URL, write + as %2B.",
    });
  }
  if (/^(?:UTC|GMT)?[+-]/i.test(given)) return offsetText(Zone.named(given).toWall(0));
  const { timeZone: known } = new Intl.DateTimeFormat("en", { timeZone: given }).resolvedOptions();
  // Intl turns Asia/Kolkata into its old name, which some systems no longer install.
  return /^[A-Z]\w+\/[A-Z]/.test(given) && given.toLowerCase() !== known.toLowerCase() ? given : known;
}

/** The same rows, with their times shown in a zone from `zoneNamed`. A time that has no zone cannot move, and stays. */
export function inZone(rows: Rows, timeZone: string | undefined): Rows {
  if (timeZone === undefined) return rows;
  const columns = rows.columns.map((column) =>
    column.dataType === "TIMESTAMP" && column.timeZone !== null ? { ...column, timeZone } : column,
  );
  return { ...rows, columns };
}

/** The text of a cell, as `formatValue` gives it, with a time on its column's clock. */
export function cellText(value: Value, column: RowColumn): string | null {
  if (column.dataType !== "TIMESTAMP" || value === null) return formatValue(value, column.dataType);
  const { offsetAt, suffixOf } = clockOf(column);
  const offset = offsetAt(value as number);
  return (formatValue((value as number) + offset, "TIMESTAMP") as string).slice(0, -1) + suffixOf(offset);
}
