import type { Vector } from "../../table/batch.ts";
import { type Field, GENERATED } from "../../table/schema.ts";

/** Where LabVIEW, and workbooks made on early Macs, count time from. */
export const EPOCH_1904 = Date.UTC(1904, 0, 1);
const FIRST_TIME = Date.parse("0001-01-01T00:00:00Z");
const AFTER_LAST_TIME = Date.UTC(10_000, 0, 1);

/** Whether a TIMESTAMP can hold the time. */
export function isInCalendar(milliseconds: number): boolean {
  return milliseconds >= FIRST_TIME && milliseconds < AFTER_LAST_TIME;
}

/** The column for the digits of a time below the millisecond. */
export function nanosecondField(name: string): Field {
  return { name: `${name} (ns)`, dataType: "INT32", properties: { ...GENERATED, unit: "ns" } };
}

export function timeVectors(times: Float64Array, nanoseconds: Int32Array, withNanoseconds: boolean): Vector[] {
  const vector: Vector = { dataType: "TIMESTAMP", values: times };
  return withNanoseconds ? [vector, { dataType: "INT32", values: nanoseconds }] : [vector];
}
