// Reports of a test executive, which are small enough to be held as objects: one for each unit.

import type { Value } from "../../../table/batch.ts";
import type { Properties } from "../../../table/schema.ts";
import { RESULT_TEXTS, statusOf, type TestedUnit } from "../../../table/test-result.ts";
import { MAX_TESTED_UNITS } from "../../limits.ts";
import type { OpenedFile } from "../format.ts";
import {
  field,
  findingsOnUnitCount,
  measurementFields,
  PART_FIELDS,
  partCells,
  passedOf,
  propertiesOf,
  reportParts,
  streamOfRows,
} from "./tables.ts";

/** A number, or else text. An integer that a float cannot hold has both. */
export interface Measured {
  value?: number;
  text?: string;
}

export interface Limits {
  low?: number;
  high?: number;
  /** How the value is held against them, such as `GELE`. */
  comparison?: string;
  /** What a text is compared with. */
  expected?: string;
}

export interface Measurement extends Measured, Limits {
  test: string;
  unit?: string;
  status?: string;
  /** The sequence calls or the phase that it was taken in. */
  group?: string;
  /** Its place in an array or a sweep. */
  point?: string;
}

export interface ReportedUnit extends TestedUnit {
  measurements: Measurement[];
}

const TEXT_COLUMNS = {
  program: "programName",
  part_number: "partNumber",
  operator: "operator",
  station: "hostName",
} as const;

const REPORT_PART_FIELDS = [
  ...PART_FIELDS,
  field("started_at", "TIMESTAMP"),
  field("duration", "FLOAT64", "s"),
  ...[...Object.keys(TEXT_COLUMNS), "socket", "error"].map((name) => field(name, "STRING")),
];

const MEASUREMENT_TEXTS = ["status", "text", "comparison", "expected", "group", "point"] as const;
const REPORT_MEASUREMENT_FIELDS = [
  ...measurementFields("FLOAT64"),
  ...MEASUREMENT_TEXTS.map((name) => field(name, "STRING")),
];

/** Such a step has not measured, and its report shows the number that its variable started with. */
const UNMEASURED = ["SKIPPED", "ERRORED", "TERMINATED", "RUNNING", "WAITING"];

/** A step's result, in which the number of a step that did not run to its end is no value. */
export function ofStep(measurement: Measurement): Measurement {
  const { statusType } = statusOf(measurement.status ?? "");
  if (!UNMEASURED.includes(statusType)) return measurement;
  const text = statusType === "SKIPPED" ? undefined : (measurement.text ?? measurement.value?.toString());
  return { ...measurement, value: undefined, text };
}

/** Puts the measurements of a called sequence under the name of the step that called it. */
export function inGroup(name: string, measurements: Measurement[]): Measurement[] {
  for (const measurement of measurements) measurement.group = measurement.group ? `${name}/${measurement.group}` : name;
  return measurements;
}

function partRow(unit: ReportedUnit, index: number): Value[] {
  return [
    ...partCells(unit, index),
    unit.startedAt === undefined ? null : Date.parse(unit.startedAt),
    unit.totalTimeInSeconds ?? null,
    ...Object.values(TEXT_COLUMNS).map((key) => unit[key] ?? null),
    unit.properties.socket ?? null,
    unit.properties.error ?? null,
  ];
}

function* measurementRows(units: readonly ReportedUnit[]): Generator<Value[]> {
  const verdicts = new Map<string, boolean | null>();
  for (const [index, { serialNumber = null, measurements }] of units.entries()) {
    for (const measurement of measurements) {
      const { test, value = null, low = null, high = null, unit, status = "" } = measurement;
      if (!verdicts.has(status)) verdicts.set(status, passedOf(statusOf(status)));
      const row: Value[] = [serialNumber, test, value, low, high, unit || null, verdicts.get(status) ?? null, index];
      for (const name of MEASUREMENT_TEXTS) row.push(measurement[name] || null);
      yield row;
    }
  }
}

/** What all the file's units agree on. */
function sharedProperties(units: readonly ReportedUnit[]): Properties {
  const [first = {}, ...others] = units.map((unit) => ({
    ...unit.properties,
    ...propertiesOf({ serial: unit.serialNumber, status: unit.status.statusName, started_at: unit.startedAt }),
    ...propertiesOf(Object.fromEntries(Object.entries(TEXT_COLUMNS).map(([name, key]) => [name, unit[key]]))),
  }));
  return Object.fromEntries(
    Object.entries(first).filter(([name, text]) => others.every((other) => other[name] === text)),
  );
}

export function openedReport(units: ReportedUnit[]): OpenedFile {
  for (const unit of units) for (const key of RESULT_TEXTS) unit[key] = unit[key]?.trim() || undefined;
  const parts = reportParts(sharedProperties(units), {
    parts: () => streamOfRows(REPORT_PART_FIELDS, units.map(partRow)),
    measurements: () => streamOfRows(REPORT_MEASUREMENT_FIELDS, measurementRows(units)),
  });
  return {
    parts: units.length > 0 ? parts : [],
    findings: findingsOnUnitCount(units.length),
    units: units.slice(0, MAX_TESTED_UNITS).map(({ measurements: _, ...unit }) => unit),
    close: async () => {},
  };
}
