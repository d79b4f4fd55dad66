// What the two tables of every test report have in common, whatever its format.

import { type Batch, batchRowsFor, type TableStream, type Value, vectorOf } from "../../../table/batch.ts";
import { counted, type Finding } from "../../../table/errors.ts";
import type { DataType, Field, Properties } from "../../../table/schema.ts";
import type { Status, TestedUnit } from "../../../table/test-result.ts";
import { Zone } from "../../../table/zone.ts";
import { MAX_TESTED_UNITS } from "../../limits.ts";
import type { TypedPart } from "../format.ts";

/** The two tables as parts of the file. `findings` are those on the measurements. */
export function reportParts(
  properties: Properties,
  open: Record<"parts" | "measurements", TypedPart["open"]>,
  findings: Finding[] = [],
): TypedPart[] {
  return [
    { kind: "typed", name: "parts", properties, findings: [], open: open.parts },
    { kind: "typed", name: "measurements", properties, findings, open: open.measurements },
  ];
}

export function field(name: string, dataType: DataType, unit?: string): Field {
  return { name, dataType, properties: unit === undefined ? {} : { unit } };
}

/** A unit may be tested twice, so `part_index`, its place in the file, is what joins the two tables. */
export const PART_FIELDS: readonly Field[] = [
  field("serial", "STRING"),
  field("passed", "BOOL"),
  field("status", "STRING"),
  field("part_index", "INT32"),
];

export function measurementFields(numbers: "FLOAT32" | "FLOAT64"): Field[] {
  return [
    field("serial", "STRING"),
    field("test", "STRING"),
    ...["value", "low", "high"].map((name) => field(name, numbers)),
    field("unit", "STRING"),
    field("passed", "BOOL"),
    field("part_index", "INT32"),
  ];
}

/** A unit whose test was cut short has not passed. One that is still running, or was only `Done`, has no verdict. */
export function passedOf({ statusType }: Status): boolean | null {
  if (statusType === "PASSED") return true;
  return ["FAILED", "ERRORED", "TERMINATED", "TIMED_OUT"].includes(statusType) ? false : null;
}

/** The values of `PART_FIELDS`. */
export function partCells(
  { serialNumber, status }: Pick<TestedUnit, "serialNumber" | "status">,
  index: number,
): Value[] {
  return [serialNumber ?? null, passedOf(status), status.statusName ?? null, index];
}

export function streamOfRows(schema: Field[], rows: Iterable<readonly Value[]>): TableStream {
  function batchOf(gathered: (readonly Value[])[]): Batch {
    const cellsAt = (at: number): Value[] => gathered.map((row) => row[at]);
    return { rowCount: gathered.length, vectors: schema.map(({ dataType }, at) => vectorOf(dataType, cellsAt(at))) };
  }
  async function* batches(): AsyncGenerator<Batch> {
    const gathered: (readonly Value[])[] = [];
    const most = batchRowsFor(schema.length);
    for (const row of rows) if (gathered.push(row) === most) yield batchOf(gathered.splice(0));
    if (gathered.length > 0) yield batchOf(gathered);
  }
  return { schema, batches: batches() };
}

/** The entries that have a value, as text. */
export function propertiesOf(values: Record<string, string | number | null | undefined>): Properties {
  const properties: Properties = {};
  for (const [name, value] of Object.entries(values)) if ((value ?? "") !== "") properties[name] = String(value);
  return properties;
}

export function findingsOnUnitCount(count: number): Finding[] {
  if (count <= MAX_TESTED_UNITS) return [];
  const first = counted(MAX_TESTED_UNITS, "unit");
  return [
    {
      message: `Only the first ${first} of ${count.toLocaleString("en-US")} became test results. The tables have all.`,
    },
  ];
}

/** Turns the time on a tester's own clock, in milliseconds, into UTC. */
export type ToUtc = (local: number) => number;

/** In the hour that a change of clocks skips or repeats, the offset from before the change holds. */
export function clockIn(timeZone = "UTC"): ToUtc {
  const zone = Zone.named(timeZone);
  return (local) => {
    const time = zone.toUtc(local);
    return Number.isNaN(time) ? local - zone.shiftNear(local).before : time;
  };
}
