// The requests of NI's Grafana plugins for data frames and test results, in the order and spelling that they use.
import { request } from "node:http";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { type TestServer, testServer } from "./server.ts";

const GRAFANA = "http://grafana.test:3000";
const HTTP = { apiKey: "ours", readKey: "theirs", allowOrigins: [GRAFANA] };
const FRAMES = "/nidataframe/v1";
const RESULTS = "/nitestmonitor/v2";
const at = (second: number) => new Date(Date.UTC(2026, 2, 4, 12, 0, second)).toISOString();

let server: TestServer;
let table: string;
let secret: string;

/** Through Grafana's server, which adds the data source's key and passes the browser's headers on. */
const proxied = (path: string, body?: object) =>
  server.call(body ? "POST" : "GET", path, body, { "x-ni-api-key": HTTP.readKey, "sec-fetch-site": "same-origin" });
/** Straight from the browser, with a session's key. */
const direct = (path: string, body: object, key = secret, origin = GRAFANA) =>
  server.call("POST", path, body, { "x-ni-api-key": key, origin, "sec-fetch-site": "cross-site" });

beforeAll(async () => {
  server = await testServer(HTTP);
  const columns = [
    { name: "time", dataType: "TIMESTAMP", columnType: "INDEX" },
    { name: "volts", dataType: "FLOAT64", columnType: "NULLABLE", properties: { unit: "V" } },
    { name: "state", dataType: "STRING" },
  ];
  const create = async (name: string, properties = {}) =>
    (await server.call("POST", `${FRAMES}/tables`, { name, columns, properties })).body.id;
  table = await create("burn-in", { station: "A" });
  await create("other");
  const data = ["1", "9", null, "NaN", "2", "3"].map((volts, second) => [at(second), volts, "on"]);
  await server.call("POST", `${FRAMES}/tables/${table}/data`, { frame: { data } });
  const result = (second: number, statusType: string, own: object) => ({
    ...own,
    programName: "eol",
    status: { statusType },
    startedAt: at(second),
  });
  const results = [
    result(0, "PASSED", { serialNumber: "S1", partNumber: "P1", properties: { temp: "100" }, dataTableIds: [table] }),
    result(1, "TIMED_OUT", { serialNumber: "S2", partNumber: "P2", properties: { temp: "9.5" }, keywords: ["hot"] }),
    result(2, "FAILED", { properties: { temp: "n/a" } }),
  ];
  await server.call("POST", `${RESULTS}/results`, { results });
  secret = (await proxied("/user/create-api-session", {})).body.sessionKey.secret;
});
afterAll(() => server.close());

test("the connection tests, and what the editors load", async () => {
  expect((await proxied(`${FRAMES}/tables?take=1`)).body.tables).toHaveLength(1);
  expect((await proxied(`${RESULTS}/results?take=1`)).body.results).toHaveLength(1);
  for (const path of ["/niauth/v1/auth", "/niauth/v1/user"]) {
    expect((await proxied(path)).body.workspaces).toMatchObject([{ id: expect.any(String), name: "Default" }]);
  }
  expect((await proxied(`${RESULTS}/query-result-values`, { field: "partNumber" })).body).toEqual(["P1", "P2"]);
  expect((await proxied(`${RESULTS}/query-product-values`, { field: "partNumber" })).body).toEqual(["P1", "P2"]);
  expect((await proxied(`${RESULTS}/query-product-values`, { field: "family" })).body).toEqual([]);
});

test("a data-frame panel: results, then their tables, then rows", async () => {
  const { results } = (
    await proxied(`${RESULTS}/query-results`, {
      filter: 'PartNumber = "P1" && Status.statusType = "Passed"',
      projection: ["id", "dataTableIds"],
      take: 1000,
      orderBy: "UPDATED_AT",
      descending: true,
    })
  ).body;
  expect(results).toEqual([{ id: expect.any(String), dataTableIds: [table] }]);

  const found = await direct(`${FRAMES}/query-tables`, {
    interactive: true,
    orderBy: "ROWS_MODIFIED_AT",
    orderByDescending: true,
    filter: [
      "((new[]{@0}.Contains(testResultId))||(new[]{@1}.Contains(id)))",
      '(properties["station"] = "A" && rowCount > "5")',
      '(columns.any(it.name = "volts" || it.name = "amps"))',
    ].join("&&"),
    take: 1000,
    projection: ["COLUMN_NAME", "COLUMN_DATA_TYPE", "COLUMN_COLUMN_TYPE", "COLUMN_PROPERTIES", "ROWS_MODIFIED_AT"],
    substitutions: [results[0].id, table],
  });
  expect(found.headers.get("access-control-allow-origin")).toBe(GRAFANA);
  expect(found.body.tables).toMatchObject([{ id: table, columns: [{}, { properties: { unit: "V" } }, {}] }]);

  const filters = [
    { column: "volts", operation: "NOT_EQUALS", value: null },
    { column: "volts", operation: "NOT_EQUALS", value: "NaN" },
    { column: "time", operation: "GREATER_THAN_EQUALS", value: at(0) },
    { column: "time", operation: "LESS_THAN_EQUALS", value: at(4) },
  ];
  const decimated = async (columns: string[], decimation: object) => {
    const { body } = await direct(`${FRAMES}/tables/${table}/query-decimated-data`, { columns, filters, decimation });
    return body.frame?.data.flat() ?? body.error;
  };
  expect(await decimated(["volts"], { method: "MAX_MIN", yColumns: ["volts"], intervals: 1 })).toEqual(["1", "9"]);
  expect(await decimated(["volts"], { method: "LOSSY", xColumn: "time", yColumns: ["volts"], intervals: 1e6 })).toEqual(
    ["1", "9", "2"],
  );
  // A panel of text alone has no y columns, and one that has not been laid out yet has no intervals.
  expect(await decimated(["state"], { method: "ENTRY_EXIT", yColumns: [], intervals: 1 })).toEqual(["on", "on"]);
  expect(await decimated(["volts"], { method: "LOSSY", yColumns: ["volts"], intervals: 0 })).toEqual([]);

  const whole = await direct(`${FRAMES}/tables/${table}/export-data`, {
    columns: ["time", "volts"],
    orderBy: [{ column: "time" }],
    filters,
    take: 2,
    destination: "INLINE",
    responseFormat: "CSV",
  });
  expect(whole.headers.get("access-control-allow-origin")).toBe(GRAFANA);
  expect(whole.text).toBe(`"time","volts"\r\n${at(0)},1\r\n${at(1)},9\r\n`);
});

const SHOWN = ["programName", "partNumber", "serialNumber", "status", "hostName", "startedAt", "updatedAt"];
const panel = async (filter?: string, projection = [...SHOWN, "workspace"], take = 1000) => {
  const query = { filter, orderBy: "STARTED_AT", descending: true, projection, take, returnCount: true };
  return (await proxied(`${RESULTS}/query-results`, query)).body;
};

test("a results panel has each of its columns, though the newest result lacks some", async () => {
  expect(Object.keys((await panel()).results[0]).sort()).toEqual([...SHOWN, "workspace"].sort());
  const others = ["totalTimeInSeconds", "statusTypeSummary", "keywords"];
  expect((await panel(undefined, others, 1)).results).toEqual([{ keywords: [] }]);
  expect(await panel(undefined, [], 0)).toMatchObject({ results: [], totalCount: 3 });
  expect((await panel(undefined, ["DATA_TABLE_IDS"])).results.at(-1)).toEqual({ dataTableIds: [table] });
});

test.each([
  [`(startedAt >= "${at(1)}" && startedAt <= "${at(2)}")`, [null, "S2"]],
  ['Status.statusType = "Timed out"', ["S2"]],
  ['SafeConvert.ToDecimal(Properties["temp"]) > 25', ["S1"]],
  ['SafeConvert.ToDecimal(Properties["temp"]) <= 9.5', ["S2"]],
  ['!Properties["temp"].Contains("1")', [null, "S2"]],
  ['Keywords.Any(it.Contains("ho"))', ["S2"]],
  ['!(Keywords.Contains("hot"))', [null, "S1"]],
  ["string.IsNullOrEmpty(SerialNumber)", [null]],
  ['(PartNumber.StartsWith("P1") || PartNumber.EndsWith("2")) && HostName != "x"', ["S2", "S1"]],
])("the query builder's %s", async (filter, want) => {
  expect((await panel(filter)).results.map(({ serialNumber }) => serialNumber)).toEqual(want);
});

test("only a named origin gets CORS, also with its errors, and it changes nothing with any key", async () => {
  const preflight = (origin: string) =>
    new Promise<object>((resolve) => {
      const headers = { origin, "access-control-request-headers": "content-type,x-ni-api-key" };
      request(`${server.url}${FRAMES}/query-tables`, { method: "OPTIONS", headers, agent: false }, (answer) =>
        resolve({ status: answer.resume().statusCode, ...answer.headers }),
      ).end();
    });
  expect(await preflight(GRAFANA)).toMatchObject({
    status: 204,
    "access-control-allow-origin": GRAFANA,
    "access-control-allow-headers": "content-type,x-ni-api-key",
  });
  for (const origin of ["http://grafana.test", `${GRAFANA}0`, "null"]) {
    const refused = await preflight(origin);
    expect(refused).toMatchObject({ status: 403 });
    expect(refused).not.toHaveProperty("access-control-allow-origin");
    expect((await direct(`${FRAMES}/query-tables`, {}, secret, origin)).status).toBe(403);
  }
  const unknown = await direct(`${FRAMES}/query-tables`, {}, "wrong");
  expect([unknown.status, unknown.headers.get("access-control-allow-origin")]).toEqual([401, GRAFANA]);
  expect((await direct(`${FRAMES}/delete-tables`, { ids: [table] }, HTTP.apiKey)).status).toBe(403);
});

test("a session's key ends, cannot be renewed by itself, and holds wherever the keys are the same", async () => {
  const { endpoint, sessionKey } = (await proxied("/user/create-api-session", {})).body;
  expect(endpoint).toBe(server.url);
  // The plugins take a key with under five minutes left for expired.
  expect(Date.parse(sessionKey.expiry) - Date.now()).toBeGreaterThan(20 * 60_000);
  const status = async (key: string, { call } = server) =>
    (await call("GET", "/api/v1/access", undefined, { "x-ni-api-key": key })).status;
  expect(await status(secret.replace(/\d+/, (expires) => String(Number(expires) + 1)))).toBe(401);
  expect((await direct("/user/create-api-session", {})).status).toBe(403);

  const restarted = await testServer({ ...HTTP, publicUrl: "https://lab.test/tabledrop" });
  const rekeyed = await testServer({ ...HTTP, readKey: "new" });
  const now = vi.spyOn(Date, "now");
  try {
    expect([await status(secret, restarted), await status(secret, rekeyed)]).toEqual([200, 401]);
    expect((await restarted.call("POST", "/user/create-api-session")).body.endpoint).toBe("https://lab.test/tabledrop");
    now.mockReturnValue(Date.parse(sessionKey.expiry));
    expect(await status(sessionKey.secret)).toBe(401);
  } finally {
    now.mockRestore();
    await Promise.all([restarted.close(), rekeyed.close()]);
  }
});
