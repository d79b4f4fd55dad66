import { readFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll, expect, test } from "vitest";
import { expectChangesSurvived, expectCutsNoticed } from "../support/damage.ts";
import { inputOf } from "../support/grid.ts";
import { cellsOf, read } from "../support/read.ts";

const duckdb = await (await DuckDBInstance.create()).connect();
afterAll(() => duckdb.closeSync());

async function parquetOf(select: string, options = "") {
  const { path } = inputOf("");
  await duckdb.run(`COPY (${select}) TO '${path}' (FORMAT parquet ${options})`);
  return readFileSync(path);
}

test.each([
  ["true", "v BOOL true"],
  ["-5::TINYINT", "v INT32 -5"],
  ["4294967295::UINTEGER", "v INT64 4294967295"],
  ["9007199254740993", "v INT64 9007199254740993"],
  ["5::UBIGINT", "v INT64 5"],
  ["18446744073709551615::UBIGINT", "v STRING 18446744073709551615"],
  ["0.1::FLOAT", "v FLOAT32 0.1"],
  ["'007 µ'", "v STRING 007 µ"],
  ["'ab'::BLOB", "v STRING ab"],
  ["'\\xFF\\x00'::BLOB", "v STRING ff00"],
  ["'00112233-4455-6677-8899-aabbccddeeff'::UUID", "v STRING 00112233-4455-6677-8899-aabbccddeeff"],
  ["-0.07::DECIMAL(9,2)", "v FLOAT64 -0.07"],
  ["-1.1::DECIMAL(38,30)", "v FLOAT64 -1.1"],
  ["9007199254740993.25::DECIMAL(20,2)", "v FLOAT64 9007199254740994, v (exact) STRING 9007199254740993.25"],
  ["9007199254740993::DECIMAL(38,0)", "v INT64 9007199254740993"],
  ["99999999999999999999::DECIMAL(38,0)", "v STRING 99999999999999999999"],
  ["DATE '1969-12-31'", "v TIMESTAMP 1969-12-31T00:00:00.000Z"],
  ["TIMESTAMP '2026-07-01 12:00:00.25'", "v TIMESTAMP 2026-07-01T12:00:00.250Z"],
  ["TIMESTAMP '1969-12-31 23:59:59.999999'", "v TIMESTAMP 1969-12-31T23:59:59.999Z, v (ns) INT32 999000"],
  ["TIMESTAMP_NS '2026-07-01 12:00:00.123456789'", "v TIMESTAMP 2026-07-01T12:00:00.123Z, v (ns) INT32 456789"],
  ["DATE '10000-01-01'", "v STRING 253402300800.000000000 s since 1970"],
  ["TIME '09:30:00.000025'", "v STRING 09:30:00.000025"],
  ["{dut: {sn: 'A'}, t: 1.5::DOUBLE}", "v.dut.sn STRING A, v.t FLOAT64 1.5"],
  [
    "[{a: 9007199254740993, b: 0.10, c: DATE '2026-07-01'}, NULL]",
    'v STRING [{"a":9007199254740993,"b":0.10,"c":"2026-07-01T00:00:00.000Z"},null]',
  ],
  ["MAP {'k': ['x']}", 'v STRING {"k":["x"]}'],
])("%s", async (value, want) => {
  // With a null and without, since the values then arrive in different kinds of array.
  for (const more of ["", "UNION ALL SELECT NULL"]) {
    const [{ columns, data }] = (await read(await parquetOf(`SELECT ${value} AS v ${more}`))).tables;
    const own = [...columns.keys()].filter((at) => columns[at].name !== "row");
    expect(own.map((at) => `${columns[at].name} ${columns[at].dataType} ${data[0][at]}`).join(", ")).toBe(want);
    if (more) expect(own.map((at) => data[1][at])).toEqual(own.map(() => null));
  }
});

test.each(["uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4"])("%s, in several row groups", async (codec) => {
  const select =
    "SELECT range AS n, 's' || range % 3 AS s, make_timestamp((range // 4999)::BIGINT) AS t FROM range(5000)";
  const [table] = (
    await read(await parquetOf(select, `, COMPRESSION ${codec}, ROW_GROUP_SIZE 2048, KV_METADATA {rig: '4'}`))
  ).tables;
  expect(cellsOf(table, "n s")).toEqual(Array.from({ length: 5000 }, (_, n) => `${n}|s${n % 3}`));
  expect([table.properties, table.data.at(-1).at(-1)]).toEqual([{ rig: "4" }, "1000"]);
});

test("text that begins with PAR1 is text", async () => {
  expect((await read("PAR1,PAR2\n1,2\n")).tables[0].columns.map(({ name }) => name)).toEqual(["PAR1", "PAR2"]);
});

test("cut short or changed, it never crashes or passes for whole", async () => {
  const file = await parquetOf("SELECT range AS n, 's' || range % 2 AS s, [range] AS l, {d: 1.5} AS o FROM range(20)");
  await expectCutsNoticed(file, 5, 80);
  await expectChangesSurvived(file, 64, 600, ({ tables }) => expect(tables[0].rowCount).toBe(20));
});
