import { readdirSync } from "node:fs";
import { join } from "node:path";
import { tableFromIPC } from "@uwdata/flechette";
import ExcelJS from "exceljs";
import { expect, test } from "vitest";
import { served } from "../api/served.ts";
import { csv } from "../support/station.ts";

const RUN =
  "Serial: SN1\n\ntime,volts,amps,note\n,V,A,\n2026-03-29 00:59:59,3.3,1,=on\n2026-03-29 01:00:00,3.4,2,off\n";

async function withRun() {
  const server = await (await served()).start();
  await server.load("run.csv", RUN);
  const get = (path: string, headers = {}, method = "GET") =>
    server.call(method, `/api/v1/exports/${path}`, undefined, headers);
  const text = async (path: string) => {
    const { bytes, body } = await get(path);
    return body?.error.message ?? bytes.toString().trim().split("\r\n").slice(1).join(" ");
  };
  return { server, get, text };
}

test("a URL names a table, a dataset, a view or a SELECT, and says what is wrong with it", async () => {
  const { server, text } = await withRun();
  await server.call("PUT", "/api/v1/views/high volts", { sql: "SELECT volts FROM run WHERE volts > 3.35" });
  for (const [path, want] of [
    ["run.CSV?columns=volts,note", "3.3,'=on 3.4,off"],
    ["run.csv?columns=note&take=1&exact=true", "=on"],
    ["run.csv?columns=amps&where=volts>3&where=note!=x&orderBy=volts desc", "2 1"],
    ["datasets.run.csv?columns=Serial,amps", "SN1,1 SN1,2"],
    ["views.high volts.csv", "3.4"],
    ["a.csv?sql=SELECT max(amps) FROM run", "2"],
    ["run.csv?columns=time&timeZone=Europe/Berlin", "2026-03-29T01:59:59.000+01:00 2026-03-29T03:00:00.000+02:00"],
    ["run.csv?columns=time&take=1&timeZone=UTC-03:30", "2026-03-28T21:29:59.000-03:30"],
    ["run.csv?columns=time&take=1&timeZone=Etc/GMT%2B1", "2026-03-28T23:59:59.000-01:00"],
    // Before 1893, Berlin was 53 minutes and 28 seconds ahead.
    ["a.csv?sql=SELECT '1880-01-01'::TIMESTAMPTZ&timeZone=Europe/Berlin", "1880-01-01T00:53:00.000+00:53"],
    ["run", expect.stringContaining("which format")],
    ["none.csv", expect.stringContaining('no table "none"')],
    ["run.csv?were=volts>9", expect.stringContaining('"were"')],
    ["run.csv?where=volts", expect.stringContaining("cannot be read")],
    ["run.csv?timeZone=Berlin", expect.stringContaining("is not a time zone")],
    ["views.high volts.csv?where=volts>9", expect.stringContaining('SELECT … FROM views."high volts" WHERE')],
  ]) {
    expect(await text(path), path).toEqual(want);
  }
});

test("a time that has no zone gets no Z, and no zone moves it", async () => {
  const { server, text } = await withRun();
  const sql = "SELECT time, time AT TIME ZONE 'Asia/Tokyo', time::DATE, volts FROM run ORDER BY time LIMIT 1";
  expect((await server.call("POST", "/api/v1/sql", { sql })).body).toMatchObject({
    frame: { data: [["2026-03-29T00:59:59.000Z", "2026-03-29T09:59:59.000", "2026-03-29T00:00:00.000", "3.3"]] },
    units: ["UTC", null, null, "V"],
  });
  expect(await text(`a.csv?sql=${sql}&timeZone=UTC-1`)).toBe(
    "2026-03-28T23:59:59.000-01:00,2026-03-29T09:59:59.000,2026-03-29T00:00:00.000,3.3",
  );
});

test("a SELECT's column has a unit only if it holds stored values unchanged", async () => {
  const { server, get } = await withRun();
  await server.call("PUT", "/api/v1/views/run", { sql: "SELECT amps AS volts, volts * 1000 AS amps FROM run" });
  for (const [sql, want] of [
    ["FROM run", ",V,A,"],
    ["SELECT volts AS v, volts * 1000 AS volts, avg(amps) OVER () FROM run", "V,,"],
    ["FROM views.run", "A,"],
    ["SELECT a.volts, b.volts FROM run a, views.run b", "V,A"],
    ["SELECT volts FROM run UNION ALL SELECT volts FROM datasets.run", "V"],
    ["SELECT volts FROM run UNION ALL SELECT amps FROM run", ""],
    ["WITH run AS (SELECT 1 AS volts) SELECT volts FROM run", ""],
    ["SELECT COLUMNS('volts') * 2, amps FROM run", ",A"],
  ]) {
    const { fields } = tableFromIPC((await get(`a.arrow?sql=${encodeURIComponent(sql)}`)).bytes).schema;
    expect(fields.map(({ metadata }) => metadata?.get("unit")).join(), sql).toBe(want);
  }
});

test("an exported workbook has units and properties, and is read back as the same table", async () => {
  const { server, get } = await withRun();
  const { bytes } = await get("run.xlsx");
  const { worksheets } = await new ExcelJS.Workbook().xlsx.load(bytes);
  const textOf = (sheet, row) => [1, 2, 3].map((at) => sheet.getCell(row, at).text).join();
  expect([textOf(worksheets[0], 2), worksheets[1].name, textOf(worksheets[1], 2)]).toEqual([
    "UTC,V,A",
    "Properties",
    "Serial,SN1,",
  ]);
  const [back] = (await server.load("back.xlsx", bytes)).body.tables;
  expect(back).toMatchObject({
    rowCount: 2,
    columns: [{ dataType: "TIMESTAMP" }, { properties: { unit: "V" } }, {}, {}],
  });
});

test("an exported Parquet file is read back with its units and properties", async () => {
  const { server, get } = await withRun();
  const [{ columns, properties }] = (await server.load("back.parquet", (await get("run.parquet")).bytes)).body.tables;
  expect(columns.map((column) => column.properties.unit).join()).toBe(",V,A,");
  expect(properties).toEqual({ Serial: "SN1", sourceFile: "back.parquet", sourceRun: "2" });
});

test("the parts of a file fit together while its table grows, and the next HEAD sees the new rows", async () => {
  const server = await (await served({ table: { name: "log", append: true } })).start();
  const ask = (method: string, headers = {}) => server.call(method, "/api/v1/exports/log.csv", undefined, headers);
  await server.load("a.csv", csv(1, 3));
  const before = (await ask("GET")).bytes.toString();
  const head = async () => (await fetch(`${server.url}/api/v1/exports/log.csv`, { method: "HEAD" })).headers;
  const first = await head();
  expect(first.get("content-length")).toBe(String(before.length));
  expect((await head()).get("etag")).toBe(first.get("etag"));

  await server.load("b.csv", csv(4, 9));
  const parts = await Promise.all(["0-4", "5-", "-3"].map((range) => ask("GET", { range: `bytes=${range}` })));
  expect(parts.map(({ status, bytes }) => `${status} ${bytes}`)).toEqual(
    [before.slice(0, 5), before.slice(5), before.slice(-3)].map((part) => `206 ${part}`),
  );
  expect((await ask("GET", { range: `bytes=${before.length}-` })).status).toBe(416);
  const other = await ask("GET", { range: "bytes=0-4", "user-agent": "another program" });
  expect([other.status, other.bytes.length > before.length]).toEqual([200, true]);

  expect((await head()).get("content-length")).toBe(String(other.bytes.length));
  expect((await ask("GET", { range: "bytes=0-4", "if-match": first.get("etag") })).status).toBe(412);
  const kept = readdirSync(join(server.root, "data", "processes"), { recursive: true });
  expect(kept.filter((name) => name.includes("download."))).toHaveLength(1);
});
