// ATML test results (IEEE 1636.1), in the versions 2.02, 5.00 and 6.01 that TestStand writes.
import { statusOf } from "../../../table/test-result.ts";
import { isInCalendar } from "../calendar.ts";
import type { OpenFormat } from "../format.ts";
import { limitsAround, measuredIn, numberIn, singleLimit } from "./numbers.ts";
import { inGroup, type Limits, type Measurement, ofStep, openedReport, type ReportedUnit } from "./report.ts";
import { clockIn, propertiesOf, type ToUtc } from "./tables.ts";
import { type Element, walkXml } from "./xml-tree.ts";

const STEPS = ["Test", "TestGroup", "SessionAction"];
/** TestStand's names for a step's one result. */
const OWN_RESULTS = ["Numeric", "String", "PassFail"];
const NOT_NUMERIC = /string|boolean|dateTime|enum|path/i;
const ZONED = /(?:Z|[+-]\d\d:\d\d)$/;

/** TestStand's statuses that ATML lacks, such as `Skipped` and `Error`, stand in the qualifier. */
function outcomeOf(element: Element | undefined): string | undefined {
  const { value, qualifier } = (element?.find("Outcome") ?? element?.find("ActionOutcome"))?.attributes ?? {};
  if (value === "NotStarted") return qualifier ?? "Skipped";
  return value === "Passed" || value === "Failed" ? value : (qualifier ?? value);
}

function textOf(datum: Element | undefined): string | undefined {
  return datum?.attributes.value ?? (datum?.find("Value") ?? datum?.find("EnumValue"))?.text;
}

function isNumeric(typed: Element | undefined): boolean {
  return !NOT_NUMERIC.test(typed?.attributes["xsi:type"] ?? "");
}

function unitIn(typed: Element): string | undefined {
  return typed.attributes.standardUnit ?? typed.attributes.nonStandardUnit ?? typed.attributes.unit;
}

/** The values in an element that holds a datum, an array, or a collection of those. */
function valuesIn(holder: Element | undefined, test: string, point?: string): Measurement[] {
  const read = (element: Element, typed: Element, at: string | undefined): Measurement => {
    const text = textOf(element);
    return { test, point: at, unit: unitIn(typed), ...(isNumeric(typed) ? measuredIn(text) : { text }) };
  };
  return (holder?.children ?? []).flatMap((child) => {
    if (child.name === "Datum") return [read(child, child, point)];
    if (child.name === "Collection")
      return child.all("Item").flatMap((item) => valuesIn(item, `${test}.${item.attributes.name ?? ""}`, point));
    if (child.name !== "IndexedArray") return [];
    return child.all("Element").map((element) => read(element, child, element.attributes.position));
  });
}

function pairLimits(pair: Element): Limits {
  const limits = pair.all("Limit").map((limit) => ({
    comparator: limit.attributes.comparator ?? "",
    value: numberIn(textOf(limit.find("Datum"))),
  }));
  // With OR, the value must lie outside: below the lower limit, or above the upper.
  const lowerSign = pair.attributes.operator === "OR" ? "L" : "G";
  const [lower, upper] = limits[1]?.comparator.startsWith(lowerSign) ? limits.toReversed() : limits;
  return { low: lower?.value, high: upper?.value, comparison: `${lower?.comparator ?? ""}${upper?.comparator ?? ""}` };
}

/** TestStand gives a tolerance as it was typed, and says in an extension whether that is in percent. */
function toleranceLimits(nominal: number, tolerance: Element, extension: Element | undefined): Limits {
  const { low = 0, high = 0 } = pairLimits(tolerance);
  return limitsAround(
    nominal,
    Math.abs(low),
    Math.abs(high),
    extension?.find("TSLimitProperties", "ThresholdType")?.text,
  );
}

function limitsIn(holder: Element): Limits {
  const limits = holder.find("TestLimits", "Limits");
  const extension = limits?.find("Extension") ?? holder.find("Extension");
  const pair = limits?.find("LimitPair");
  const nominal = numberIn(textOf(pair?.find("Nominal", "Datum")));
  const isTolerance = nominal !== undefined && extension?.find("TSLimitProperties", "ThresholdType");
  if (pair) return isTolerance ? toleranceLimits(nominal, pair, extension) : pairLimits(pair);
  const single = limits?.find("SingleLimit") ?? limits?.find("Expected");
  if (!single) return {};
  const datum = single.find("Datum");
  const comparison = single.attributes.comparator ?? "EQ";
  const limit = isNumeric(datum) ? numberIn(textOf(datum)) : undefined;
  if (limit === undefined) return { comparison, expected: textOf(datum) };
  const tolerance = datum?.find("ErrorLimits", "LimitPair");
  return tolerance ? toleranceLimits(limit, tolerance, extension) : singleLimit(comparison, limit);
}

function resultMeasurements(step: Element, stepName: string, result: Element): Measurement[] {
  const { name = result.attributes.ID } = result.attributes;
  const isOwn = name === undefined || name === stepName || OWN_RESULTS.includes(name);
  const isAlone = step.all("TestResult").length === 1;
  const limits = limitsIn(result.find("TestLimits") || !(isOwn || isAlone) ? result : step);
  // A value that was only logged does not share its step's verdict.
  const status = outcomeOf(result) ?? (isOwn || limits.comparison ? outcomeOf(step) : undefined);
  const values = valuesIn(result.find("TestData"), isOwn ? stepName : `${stepName}.${name}`);
  return values.map((value) => ofStep({ status, ...value, ...limits }));
}

function nameOf({ attributes }: Element): string {
  const caller =
    attributes.callerName ?? /^SequenceCallStepName ?= ?'(.*)'$/.exec(attributes.userDefinedType ?? "")?.[1];
  return caller ?? attributes.name ?? attributes.ID ?? "";
}

function stepMeasurements(step: Element): Measurement[] {
  const name = nameOf(step);
  const below = step.measurementsBelow();
  // Version 2.02 wraps the whole run in a group, which the later ones do not.
  const isWholeRun =
    step.name === "ResultSet" || (step.parent?.name === "ResultSet" && name === "MainSequence Callback");
  const called = isWholeRun ? below : inGroup(name, below);
  const own = step.all("TestResult").flatMap((result) => resultMeasurements(step, name, result));
  const status = outcomeOf(step);
  const isJudged = (step.name === "Test" && status !== "Skipped") || (status === "Error" && !isWholeRun);
  const lacksVerdict = isJudged && called.length === 0 && own.every((measurement) => measurement.status === undefined);
  const logged = valuesIn(step.find("Data"), name).filter(({ test }) => test !== `${name}.ReportText`);
  return [...called, ...(lacksVerdict ? [{ test: name, status }] : []), ...own, ...logged];
}

function timeIn(text: string | undefined, toUtc: ToUtc): number | undefined {
  const isZoned = ZONED.test(text ?? "");
  const time = Date.parse(isZoned ? (text as string) : `${text}Z`);
  if (!isInCalendar(time)) return undefined;
  return isZoned ? time : toUtc(time);
}

function unitOf(results: Element, toUtc: ToUtc): ReportedUnit {
  const set = results.find("ResultSet");
  const [start, end] = [set?.attributes.startDateTime, set?.attributes.endDateTime].map((text) => timeIn(text, toUtc));
  const numbers = results.find("UUT", "Definition", "Identification", "IdentificationNumbers")?.children;
  const extension = results.find("Extension", "TSResultSetProperties");
  const socket = textOf(extension?.find("TestSocketIndex"));
  const operator = results.find("Personnel", "SystemOperator")?.attributes;
  return {
    serialNumber: results.find("UUT", "SerialNumber")?.text,
    status: statusOf(outcomeOf(set) ?? "Done"),
    startedAt: start === undefined ? undefined : new Date(start).toISOString(),
    totalTimeInSeconds: start === undefined || end === undefined ? undefined : (end - start) / 1000,
    programName: set?.attributes.name
      ?.split(/[\\/]/)
      .at(-1)
      ?.replace(/#MainSequence$/, ""),
    partNumber: numbers?.find(({ attributes }) => attributes.type === "Part")?.attributes.number,
    operator: operator?.name ?? operator?.ID,
    hostName: results.find("TestStation", "SerialNumber")?.text,
    properties: propertiesOf({
      socket: socket === "-1" ? undefined : socket,
      batch: textOf(extension?.find("BatchSerialNumber")),
    }),
    measurements: set ? stepMeasurements(set) : [],
  };
}

export const openAtml: OpenFormat = async (file) => {
  const toUtc = clockIn(file.timeZone);
  const units: ReportedUnit[] = [];
  await walkXml(file, (element) => {
    if (element.name === "TestResults") {
      units.push(unitOf(element, toUtc));
      return false;
    }
    if (STEPS.includes(element.name)) {
      element.measurements = stepMeasurements(element);
      element.children = [];
    }
    return true;
  });
  return openedReport(units);
};
