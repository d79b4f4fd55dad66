// The tables that the HTTP benchmark appends and reads, as the bodies of requests.
import { compress, init } from "@bokuweb/zstd-wasm";
import * as arrow from "@uwdata/flechette";
import type { DataType } from "../table/schema.ts";
import { seeded } from "./random.ts";

const START = Date.parse("2026-01-01T00:00:00Z");
const STATES = ["idle", "ramp", "hold", "fault"];

export interface BenchColumn {
  name: string;
  dataType: DataType;
  value(row: number): number | string | boolean;
}

const ARROW_TYPES: Partial<Record<DataType, arrow.DataType>> = {
  TIMESTAMP: arrow.timestamp(arrow.TimeUnit.MICROSECOND),
  FLOAT64: arrow.float64(),
  INT32: arrow.int32(),
  STRING: arrow.utf8(),
  BOOL: arrow.bool(),
};

/** A time, `count` measured values, a counter, a state word and a flag. */
export function benchColumns(count: number, seed: number): BenchColumn[] {
  const random = seeded(seed);
  const measured = (): number => Math.round(random() * 1e6) / 1e4;
  return [
    { name: "time", dataType: "TIMESTAMP", value: (row) => START + row * 10 },
    ...Array.from(
      { length: count },
      (_, at): BenchColumn => ({ name: `v${at}`, dataType: "FLOAT64", value: measured }),
    ),
    { name: "count", dataType: "INT32", value: () => Math.floor(random() * 1000) },
    { name: "state", dataType: "STRING", value: () => STATES[Math.floor(random() * STATES.length)] },
    { name: "ok", dataType: "BOOL", value: () => random() < 0.9 },
  ];
}

export function jsonBody(columns: readonly BenchColumn[], rowCount: number): Uint8Array {
  const data = Array.from({ length: rowCount }, (_, row) =>
    columns.map(({ dataType, value }) =>
      dataType === "TIMESTAMP" ? new Date(value(row) as number).toISOString() : String(value(row)),
    ),
  );
  return Buffer.from(JSON.stringify({ frame: { data } }));
}

/** As NI's client sends it: several batches, with each buffer compressed. */
export async function arrowBody(columns: readonly BenchColumn[], first: number, rowCount: number): Promise<Uint8Array> {
  const { ZSTD } = arrow.CompressionType;
  if (!arrow.getCompressionCodec(ZSTD)) await init();
  arrow.setCompressionCodec(ZSTD, { encode: (bytes) => compress(bytes, 1), decode: (bytes) => bytes });
  const arrays = columns.map(({ name, dataType, value }): [string, arrow.Column<unknown>] => {
    const values = Array.from({ length: rowCount }, (_, row) => value(first + row));
    return [name, arrow.columnFromArray(values, ARROW_TYPES[dataType], { maxBatchRows: 65_536 })];
  });
  return arrow.tableToIPC(arrow.tableFromColumns(arrays), { format: "stream", codec: ZSTD }) as Uint8Array;
}
