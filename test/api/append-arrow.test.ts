import { compress, init } from "@bokuweb/zstd-wasm";
import * as arrow from "@uwdata/flechette";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { tries } from "../support/tries.ts";
import { ARROW, columnsOf, dataframeClient } from "./dataframe.ts";

const api = dataframeClient();
const { ZSTD } = arrow.CompressionType;

beforeAll(async () => {
  await init();
  arrow.setCompressionCodec(ZSTD, { encode: (bytes) => compress(bytes, 1), decode: (bytes) => bytes });
});

/** A stream of `i`, counting from 0, and one more column. */
function streamOf(values: unknown[], type: arrow.DataType, { name = "v", maxBatchRows = 2, format = "stream" } = {}) {
  const table = arrow.tableFromArrays(
    { [name]: values, i: [...values.keys()] },
    { types: { [name]: type, i: arrow.int64() }, maxBatchRows },
  );
  return arrow.tableToIPC(table, { format: format as "stream", codec: ZSTD }) as Uint8Array;
}

/** Timestamps as ticks, which the builder would otherwise make from milliseconds. */
function ticksOf(ticks: bigint[], unit: arrow.TimeUnit_) {
  const type = arrow.timestamp(unit, "Europe/Berlin");
  const v = new arrow.Column([
    new arrow.Batch({
      type,
      length: ticks.length,
      nullCount: 0,
      validity: new Uint8Array(0),
      values: BigInt64Array.from(ticks),
    }),
  ]);
  const i = arrow.columnFromArray([...ticks.keys()], arrow.int32());
  return arrow.tableToIPC(arrow.tableFromColumns({ i, v }), { format: "stream" }) as Uint8Array;
}

async function stored(dataType: string, body: Uint8Array) {
  const id = await api.create(columnsOf({ v: dataType }));
  const answer = await api.post(`/tables/${id}/data`, body, ARROW);
  const values = (await api.rows(id)).map(([, value]: string[]) => value);
  if (answer.status === 204) return values;
  expect([answer.status, values]).toEqual([400, []]);
  return answer.body.error.message;
}

const TEXTS = ["\ufeffµ", null, "", "longer than twelve bytes", "\ufeffµ"];

test.each([
  ["BOOL", arrow.bool(), [true, null, false], ["true", null, "false"]],
  ["INT32", arrow.int8(), [-128, null], ["-128", null]],
  ["INT64", arrow.uint32(), [2 ** 32 - 1], ["4294967295"]],
  ["INT64", arrow.int64(), [2n ** 63n - 1n, null], ["9223372036854775807", null]],
  ["STRING", arrow.uint64(), [2n ** 64n - 1n], ["18446744073709551615"]],
  ["INT32", arrow.float64(), [3, null], ["3", null]],
  ["FLOAT32", arrow.float64(), [0.1, Number.NaN], ["0.1", "NaN"]],
  ["FLOAT32", arrow.float16(), [1.5], ["1.5"]],
  ["FLOAT64", arrow.decimal(10, 3), [-0.005, 12.5, null], ["-0.005", "12.5", null]],
  ["FLOAT64", arrow.nullType(), [null], [null]],
  ["TIMESTAMP", arrow.dateDay(), [new Date("2026-03-04")], ["2026-03-04T00:00:00.000Z"]],
  ["STRING", arrow.utf8(), TEXTS, TEXTS],
  ["STRING", arrow.largeUtf8(), TEXTS, TEXTS],
  ["STRING", arrow.dictionary(arrow.utf8()), TEXTS, TEXTS],
])("%s takes case %#", async (dataType, type, values, want) => {
  expect(await stored(dataType, streamOf(values, type))).toEqual(want);
});

test("times are cut to the millisecond, never rounded up", async () => {
  const { NANOSECOND, MICROSECOND, SECOND } = arrow.TimeUnit;
  expect(await stored("TIMESTAMP", ticksOf([1_700_000_000_999_999_999n, -1n], NANOSECOND))).toEqual([
    "2023-11-14T22:13:20.999Z",
    "1969-12-31T23:59:59.999Z",
  ]);
  expect(await stored("TIMESTAMP", ticksOf([1_999n], MICROSECOND))).toEqual(["1970-01-01T00:00:00.001Z"]);
  expect(await stored("TIMESTAMP", ticksOf([1_700_000_000_000n], SECOND))).toContain("years 0 to 9999");
});

test("any count of nanoseconds gives the millisecond that holds it", async () => {
  const ticks = fc.sample(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }), 2000).flatMap((tick) => {
    const whole = (tick / 2_000_000n) * 1_000_000n;
    return [tick, whole, whole - 1n];
  });
  const want = ticks.map((tick) => new Date(Number((tick < 0n ? tick - 999_999n : tick) / 1_000_000n)).toISOString());
  expect(await stored("TIMESTAMP", ticksOf(ticks, arrow.TimeUnit.NANOSECOND))).toEqual(want);
});

test("what would change a value, or is no whole stream, is refused", async () => {
  const good = streamOf([1, 2, 3], arrow.int32());
  expect(await stored("INT32", streamOf([1, 2, 3.5], arrow.float64()))).toContain('Row 3, column "v": "3.5"');
  expect(await stored("INT32", streamOf([[1]], arrow.list(arrow.int32())))).toContain("type List cannot be stored");
  expect(await stored("INT32", streamOf([1], arrow.int32(), { name: "w" }))).toContain('no column "w"');
  expect(await stored("INT32", streamOf([1], arrow.int32(), { format: "file" }))).toContain("not the file format");
  expect(await stored("INT32", good.subarray(0, -12))).toContain("ends within a message");
  expect(await stored("INT32", Buffer.concat([good, good]))).toContain("more follows its end");
  expect(await stored("INT32", new Uint8Array(0))).toContain("The body is empty");
});

test("a large compressed stream with a dictionary arrives whole, and endOfData is in the query", async () => {
  const id = await api.create(columnsOf({ v: "STRING" }));
  const values = Array.from({ length: 600_000 }, (_, at) => `${(at * at) % 50_021}`);
  const body = streamOf(values, arrow.dictionary(arrow.utf8()), { maxBatchRows: 10_000 });
  expect(body.length).toBeGreaterThan(2 ** 20);
  expect((await api.post(`/tables/${id}/data?endOfData=True`, body, ARROW)).status).toBe(204);
  expect(await api.table(id)).toMatchObject({ rowCount: 600_000, supportsAppend: false });
  const { frame } = (await api.post(`/tables/${id}/query-data`, { columns: ["v"], skip: 595_000, take: 5000 })).body;
  expect(frame.data.flat()).toEqual(values.slice(595_000));
  expect((await api.post(`/tables/${id}/data`, body, ARROW)).status).toBe(409);
});

test("a damaged stream is taken or refused, and what is taken can be read", async () => {
  const good = streamOf(Array(40).fill(TEXTS).flat(), arrow.utf8(), { maxBatchRows: 200 });
  await fc.assert(
    fc.asyncProperty(fc.nat(good.length - 1), fc.nat(255), async (at, byte) => {
      const id = await api.create(columnsOf({ v: "STRING" }));
      const { status } = await api.post(`/tables/${id}/data`, Uint8Array.from(good).with(at, byte), ARROW);
      expect([204, 400, 409, 413]).toContain(status);
      expect(await api.rows(id)).toHaveLength((await api.table(id)).rowCount);
    }),
    { numRuns: tries(150) },
  );
});
