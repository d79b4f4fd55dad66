// TestStand's own XML report: a tree of `Prop` elements, in which each step's result has the type `TEResult`.
import { statusOf } from "../../../table/test-result.ts";
import { isInCalendar } from "../calendar.ts";
import type { OpenFormat } from "../format.ts";
import { limitsAround, measuredIn, numberIn, singleLimit } from "./numbers.ts";
import { inGroup, type Limits, type Measurement, ofStep, openedReport, type ReportedUnit } from "./report.ts";
import { clockIn, propertiesOf, type ToUtc } from "./tables.ts";
import { type Element, walkXml } from "./xml-tree.ts";

const UNIT_ELEMENTS = ["Report", "TSReport"];

function propAt(from: Element | undefined, ...names: string[]): Element | undefined {
  let prop = from;
  for (const name of names) prop = prop?.children.find(({ attributes }) => attributes.Name === name);
  return prop;
}

function textAt(from: Element | undefined, ...names: string[]): string | undefined {
  return propAt(from, ...names)?.find("Value")?.text;
}

function numericLimits(result: Element): Limits {
  const comparison = textAt(result, "Comp");
  const limits = propAt(result, "Limits");
  const [low, high, nominal] = ["Low", "High", "Nominal"].map((name) => numberIn(textAt(limits, name)));
  if (comparison === "LOG") return {};
  // A comparison with one number keeps it in Low, even if it is an upper limit.
  if (comparison?.length === 2) return singleLimit(comparison, low ?? high);
  if (comparison !== "EQT") return { comparison, low, high };
  const kind = textAt(limits, "ThresholdType") ?? textAt(result, "ThresholdType");
  const [rawLow, rawHigh] = ["Low", "High"].map((name) => numberIn(textAt(result, "RawLimits", name)));
  const [below, above] = [rawLow ?? low, rawHigh ?? high];
  if (nominal === undefined || below === undefined || above === undefined || kind === undefined) return { comparison };
  return limitsAround(nominal, below, above, kind);
}

/** What a step's result holds, or one measurement of a step that has several. */
function measurementOf(result: Element, test: string): Measurement | undefined {
  const status = textAt(result, "Status");
  const number = textAt(result, "Numeric") ?? textAt(result, "Data");
  if (number !== undefined)
    return { test, status, unit: textAt(result, "Units"), ...measuredIn(number), ...numericLimits(result) };
  const text = textAt(result, "String") ?? textAt(result, "StringData") ?? textAt(result, "PassFail");
  if (text === undefined) return undefined;
  const expected = textAt(result, "Limits", "String") ?? textAt(result, "StringLimit");
  return { test, status, text, expected, comparison: textAt(result, "Comp") };
}

function multipleMeasurements(result: Element, step: string): Measurement[] {
  const stepStatus = textAt(result, "Status");
  const items = propAt(result, "Measurement")?.all("Value") ?? [];
  return items.flatMap(({ children: [item] }, at) => {
    const measurement =
      item && measurementOf(item, `${step}.${textAt(item, "MeasName") ?? item.attributes.Name ?? at}`);
    return measurement ? { ...measurement, status: measurement.status || stepStatus } : [];
  });
}

/** The values that a step was told to log besides its own result. */
function additionalResults(prop: Element | undefined, name: string, point?: string): Measurement[] {
  if (!prop) return [];
  const { Type: type, ElementType: elementType } = prop.attributes;
  const leaf = (text: string, at: string | undefined): Measurement => ({
    test: name,
    point: at,
    ...((elementType ?? type) === "Number" ? measuredIn(text) : { text }),
  });
  const named = (child: Element): string => (child.attributes.Name ? `${name}.${child.attributes.Name}` : name);
  return prop.children.flatMap((child) => {
    if (child.name === "Prop") return additionalResults(child, named(child), point);
    if (child.name !== "Value") return [];
    const [item] = child.children;
    const at = child.attributes.ID ?? point;
    return item ? additionalResults(item, named(item), item.attributes.Name ? point : at) : [leaf(child.text, at)];
  });
}

function stepMeasurements(result: Element): Measurement[] {
  const name = textAt(result, "TS", "StepName") ?? "";
  const status = textAt(result, "Status");
  const called = inGroup(name, result.measurementsBelow());
  const multiple = multipleMeasurements(result, name);
  const single = multiple.length > 0 ? undefined : measurementOf(result, name);
  const own = single ? [single] : multiple;
  // A step with no value of its own still counts if it was judged, or broke.
  if (own.length === 0 && called.length === 0 && /^(?:Passed|Failed|Error)$/.test(status ?? ""))
    own.push({ test: name, status });
  return [...called, ...own.map(ofStep), ...additionalResults(propAt(result, "AdditionalResults"), name)];
}

function startOf(report: Element, toUtc: ToUtc): string | undefined {
  const stated = report.all("ReportInfo").find(({ attributes }) => attributes.key === "Start")?.attributes.value;
  // The date's text is in the station's language, so its numbers are read.
  const [year, month, day] = ["Year", "Month", "MonthDay"].map((name) => Number(textAt(report, "StartDate", name)));
  const clock = ["Hours", "Minutes", "Seconds", "Milliseconds"].map((name) =>
    Number(textAt(report, "StartTime", name) ?? 0),
  );
  const local = Date.UTC(year, month - 1, day, ...clock);
  const time = isInCalendar(local) ? toUtc(local) : Date.parse(stated ?? "");
  return isInCalendar(time) ? new Date(time).toISOString() : undefined;
}

function unitOf(report: Element, toUtc: ToUtc): ReportedUnit {
  const main = report.children.find(({ attributes }) => attributes.Type === "TEResult");
  const socket = textAt(report, "UUT", "TestSocketIndex");
  const sequenceFile = textAt(main, "TS", "SequenceCall", "SequenceFile");
  return {
    serialNumber: textAt(report, "UUT", "SerialNumber"),
    status: statusOf(report.attributes.UUTResult ?? textAt(main, "Status") ?? "Done"),
    startedAt: startOf(report, toUtc),
    totalTimeInSeconds: numberIn(textAt(main, "TS", "TotalTime")),
    programName: sequenceFile?.split(/[\\/]/).at(-1),
    partNumber: textAt(report, "UUT", "PartNumber") || textAt(report, "UUT", "UUTPartNumber"),
    operator: textAt(report, "StationInfo", "LoginName"),
    hostName: textAt(report, "StationInfo", "StationID"),
    properties: propertiesOf({
      socket: socket === "-1" ? undefined : socket,
      batch: textAt(report, "UUT", "BatchSerialNumber"),
      program_version: textAt(main, "TS", "SequenceCall", "SequenceFileVersion"),
      error: textAt(main, "Error", "Msg"),
    }),
    measurements: report.measurementsBelow(),
  };
}

export const openTestStand: OpenFormat = async (file) => {
  const toUtc = clockIn(file.timeZone);
  const units: ReportedUnit[] = [];
  await walkXml(file, (element) => {
    const { name, attributes, parent } = element;
    if (UNIT_ELEMENTS.includes(name)) {
      // A batch's own report only lists the units, whose reports follow it.
      if (attributes.Type !== "Batch") units.push(unitOf(element, toUtc));
      return false;
    }
    if (name === "Prop" && attributes.Type === "TEResult" && !UNIT_ELEMENTS.includes(parent?.name ?? "")) {
      element.measurements = stepMeasurements(element);
      element.children = [];
    }
    return name !== "ArrayElementPrototype";
  });
  return openedReport(units);
};
