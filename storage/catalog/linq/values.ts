import { orNothing } from "../../../runtime/system-error.ts";
import { quote } from "../../../table/errors.ts";
import { parseValue } from "../../../table/parse.ts";
import { type Expression, filterError, type Literal } from "./parse.ts";

/** A time counts milliseconds since 1970 UTC, and a span counts milliseconds. */
export type ScalarType = "text" | "number" | "boolean" | "time" | "span";

const DAY_MS = 86_400_000;
const TIME_SPAN = /^(?:(\d+)\.)?(\d+):(\d\d):(\d\d(?:\.\d+)?)$/;

export const TYPE_IN_WORDS: Record<ScalarType, string> = {
  text: "text in quotes",
  number: "a number",
  boolean: "true or false",
  time: 'a time, such as "2026-03-04T12:00:00Z"',
  span: 'a span, such as RelativeTime.CurrentDay or "1.12:00:00"',
};

function converted(text: string, type: Exclude<ScalarType, "text">): number | undefined {
  if (type === "span") {
    const [, days = 0, hours, minutes, seconds] = TIME_SPAN.exec(text) ?? [];
    return hours === undefined ? undefined : (((+days * 24 + +hours) * 60 + +minutes) * 60 + +seconds) * 1000;
  }
  const dataType = ({ number: "FLOAT64", boolean: "BOOL", time: "TIMESTAMP" } as const)[type];
  return orNothing(() => Number(parseValue(text, dataType)));
}

/** The literal as SQLite holds a value of this type. Grafana puts numbers, booleans and times in quotes. */
export function coerce(value: Literal, type: ScalarType, at: number): string | number | null {
  if (value === null) return null;
  if (typeof value === type) return Number(value);
  const result = typeof value !== "string" ? undefined : type === "text" ? value : converted(value, type);
  if (result !== undefined) return result;
  throw filterError(at, `${typeof value === "string" ? quote(value) : value} is not ${TYPE_IN_WORDS[type]}`);
}

/** A cast alone would read "12 mA" as 12 and "n/a" as 0. SQLite's comparison converts only text that is wholly a number. */
export function numberOrNullSql(text: string): string {
  return `(CASE WHEN CAST(${text} AS NUMERIC) = ${text} THEN CAST(${text} AS NUMERIC) END)`;
}

/** What all spellings of an enumeration's value have in common: `TIMED_OUT`, `TimedOut` and `Timed out`. */
function memberKey(text: string): string {
  return text.replace(/[ _-]/g, "").toUpperCase();
}

/** `memberKey` in SQL. Stored values are in capitals already, which spares each row a call out of SQLite to `upper`. */
export function memberKeySql({ sql, members }: { sql: string; members?: readonly string[] }): string {
  const joined = `replace(${sql}, '_', '')`;
  return members ? joined : `upper(replace(replace(${joined}, ' ', ''), '-', ''))`;
}

/** A misspelt value would silently match nothing, or with `!=` everything. Dashboards send "" for no choice. */
export function checkMember(members: readonly string[] | undefined, expression: Expression): void {
  if (!members || expression.kind !== "literal" || !expression.value) return;
  const text = String(expression.value);
  if (members.some((member) => memberKey(member) === memberKey(text))) return;
  throw filterError(expression.at, `this field is never ${quote(text)}`, `Its values are ${members.join(", ")}.`);
}

/** The moment that ages count to, and the spans from the start of its day, week, month and year, in its own zone. */
export function referenceOf(referenceTime: string | undefined): { now: number; spans: Map<string, number> } {
  const now = referenceTime ? (parseValue(referenceTime, "TIMESTAMP") as number) : Date.now();
  const [, sign, hours = 0, minutes = 0] = /:[\d.]+\s*([+-])(\d\d):?(\d\d)?$/.exec(referenceTime ?? "") ?? [];
  const local = new Date(now + (sign === "-" ? -1 : 1) * (+hours * 60 + +minutes) * 60_000);
  const [year, month] = [local.getUTCFullYear(), local.getUTCMonth()];
  const day = +local - Date.UTC(year, month, local.getUTCDate());
  const spans = new Map([
    ["currentday", day],
    // Weeks begin on Monday, as in ISO 8601.
    ["currentweek", day + ((local.getUTCDay() + 6) % 7) * DAY_MS],
    ["currentmonth", +local - Date.UTC(year, month)],
    ["currentyear", +local - Date.UTC(year, 0)],
  ]);
  return { now, spans };
}
