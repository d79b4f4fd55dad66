// The test records that OpenHTF's `OutputToJSON` writes: one in a file, one on each line, or an array of them.

import { z } from "zod";
import { UserError } from "../../../table/errors.ts";
import { remembered } from "../../../table/remembered.ts";
import { statusOf } from "../../../table/test-result.ts";
import { isInCalendar } from "../calendar.ts";
import type { OpenFormat } from "../format.ts";
import { CLOSE_ARRAY, type JsonScanner, OPEN_ARRAY, scanFile } from "../json/scanner.ts";
import { limitsAround, measuredIn, numberIn } from "./numbers.ts";
import { type Limits, type Measured, type Measurement, openedReport, type ReportedUnit } from "./report.ts";
import { propertiesOf } from "./tables.ts";

/** Marks a string that stands for a number which JSON.parse would refuse or round. No real text begins so. */
const NUMBER_MARK = "\0";
const STRING_OR_ODD_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity|(?<![\d.eE+-])-?\d{16,}(?![\d.eE]))/g;
const MAY_HAVE_ODD_NUMBER = /NaN|Infinity|[:,[]-?\d{16,}[,\]}]/;
const RANGE = /^(?:(\S+) <= )?(?:Marginal:\S+ <= )?x(?: <= Marginal:\S+)?(?: <= (\S+))?$/;
const EQUAL = /^(?:x == (.*)|'x' is equal to '(.*)')$/s;
const PERCENT = /^'x' is within (\S+)% of (\S+?)\.?(?: Marginal.*)?$/;

const unmarked = (text: string): string => text.replace(NUMBER_MARK, "");
const label = z.union([z.string().transform(unmarked), z.number().transform(String)]).nullish();
const time = z.number().refine(isInCalendar).nullish();
const units = z.union([z.string(), z.object({ suffix: label, name: label })]).nullish();

const measurementSchema = z.object({
  outcome: label,
  measured_value: z.unknown().optional(),
  validators: z.array(z.string()).nullish(),
  dimensions: z.array(z.unknown()).nullish(),
  units,
});

const recordSchema = z.object({
  dut_id: label,
  station_id: label,
  outcome: label,
  start_time_millis: time,
  end_time_millis: time,
  outcome_details: z.array(z.object({ code: label, description: label })).nullish(),
  metadata: z.record(z.string(), z.unknown()).nullish(),
  phases: z.array(z.object({ name: label, measurements: z.record(z.string(), measurementSchema).nullish() })),
});

/** A station that passes on its instrument's answer records a number as text. It is one if `isQuantity`, unlike a version. */
function measuredOf(value: unknown, isQuantity: boolean): Measured {
  if (typeof value === "number") return { value };
  if (value === null || value === undefined) return {};
  if (typeof value !== "string") return { text: JSON.stringify(value).replace(/"\\u0000([^"]*)"/g, "$1") };
  // With `allow_nan` off, OpenHTF writes such floats as Python prints them.
  const isNumber = isQuantity || value.startsWith(NUMBER_MARK) || /^(?:nan|-?inf)$/.test(value);
  return isNumber ? measuredIn(unmarked(value)) : { text: value };
}

/** Limits exist only as the text of validators, such as `4.5 <= x <= 5`. */
const limitsOfValidator = remembered((text: string): Limits | undefined => {
  const [, lowText, highText] = RANGE.exec(text) ?? [];
  const [low, high] = [numberIn(lowText), numberIn(highText)];
  if (low !== undefined || high !== undefined) return { low, high };
  const [percent, nominal] = (PERCENT.exec(text) ?? []).slice(1).map(numberIn);
  if (percent !== undefined && nominal !== undefined) return limitsAround(nominal, percent, percent, "PERCENTAGE");
  const exact = numberIn(EQUAL.exec(text)?.[1]);
  return exact === undefined ? undefined : { low: exact, high: exact };
});

function limitsOf(validators: readonly string[]): Limits {
  const limits: Limits = {};
  for (const validator of validators) {
    const own = limitsOfValidator(validator.replace(/^All values pass: /, ""));
    if (own?.low !== undefined) limits.low = Math.max(own.low, limits.low ?? -Infinity);
    if (own?.high !== undefined) limits.high = Math.min(own.high, limits.high ?? Infinity);
    if (own) continue;
    const expected = EQUAL.exec(validator)?.slice(1).join("") ?? validator;
    limits.expected = limits.expected === undefined ? expected : `${limits.expected}; ${expected}`;
  }
  const signs = `${limits.low === undefined ? "" : "GE"}${limits.high === undefined ? "" : "LE"}`;
  return { comparison: signs !== "" && limits.low === limits.high ? "EQ" : signs, ...limits };
}

function measurementsOf(
  test: string,
  group: string | undefined,
  given: z.infer<typeof measurementSchema>,
): Measurement[] {
  const { measured_value: value, units } = given;
  const unit = typeof units === "string" ? units : (units?.suffix ?? units?.name ?? undefined);
  const status = given.outcome ?? undefined;
  const { low, high, comparison, expected } = limitsOf(given.validators ?? []);
  const isQuantity = (unit ?? low ?? high) !== undefined;
  const measurementOf = (item: unknown, point?: string): Measurement => {
    const { value, text } = measuredOf(item, isQuantity);
    return { test, group, unit, status, low, high, comparison, expected, point, value, text };
  };
  const isList = Array.isArray(value) && value.length > 0;
  // Each point of a sweep is its coordinates, and then its value.
  if (isList && given.dimensions?.length && value.every(Array.isArray))
    return value.map((point) => measurementOf(point.at(-1), JSON.stringify(point.slice(0, -1))));
  if (isList && value.every((item) => measuredOf(item, isQuantity).value !== undefined))
    return value.map((item, at) => measurementOf(item, `[${at}]`));
  return [measurementOf(value)];
}

function unitOf(record: z.infer<typeof recordSchema>): ReportedUnit {
  const { start_time_millis: start, end_time_millis: end } = record;
  const scalars = Object.entries(record.metadata ?? {}).filter(([, value]) => typeof value !== "object");
  const metadata = propertiesOf(Object.fromEntries(scalars.map(([name, value]) => [name, unmarked(String(value))])));
  const details = record.outcome_details?.map(({ code, description }) =>
    [code, description].filter(Boolean).join(": "),
  );
  return {
    serialNumber: record.dut_id ?? undefined,
    status: statusOf(record.outcome ?? "Running"),
    startedAt: start ? new Date(start).toISOString() : undefined,
    totalTimeInSeconds: start && end ? (end - start) / 1000 : undefined,
    programName: metadata.test_name,
    partNumber: metadata.part_number,
    operator: metadata.operator,
    hostName: record.station_id ?? undefined,
    properties: { ...metadata, ...propertiesOf({ error: details?.join("; ") }) },
    measurements: record.phases.flatMap(({ name, measurements }) =>
      Object.entries(measurements ?? {}).flatMap(([test, given]) => measurementsOf(test, name ?? undefined, given)),
    ),
  };
}

function readRecord(json: JsonScanner): ReportedUnit {
  const { line } = json;
  const text = json.whole(() => json.value(1)) ?? "null";
  json.clearScratch();
  const marked = MAY_HAVE_ODD_NUMBER.test(text)
    ? text.replace(STRING_OR_ODD_NUMBER, (match, odd) => (odd ? JSON.stringify(NUMBER_MARK + odd) : match))
    : text;
  const fail = (what: string): never => {
    const fix = "Keep only records that OpenHTF wrote in this file.";
    throw new UserError({ line, problem: `The file begins as OpenHTF's, but this is no test record (${what})`, fix });
  };
  let parsed: unknown;
  try {
    parsed = JSON.parse(marked);
  } catch {
    fail("it is not strict JSON");
  }
  const { data, error } = recordSchema.safeParse(parsed);
  return data ? unitOf(data) : fail(`${error.issues[0].path.join(".")}: ${error.issues[0].message}`);
}

export const openOpenHtf: OpenFormat = async (file) => {
  const units: ReportedUnit[] = [];
  scanFile(file, (json) => {
    for (let opener = json.nextTopLevel(); opener !== undefined; opener = json.nextTopLevel()) {
      if (opener !== OPEN_ARRAY) units.push(readRecord(json));
      else for (const _ of json.members(CLOSE_ARRAY, 0)) units.push(readRecord(json));
    }
  });
  return openedReport(units);
};
