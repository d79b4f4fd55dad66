import { readdirSync } from "node:fs";
import { beforeAll, expect, test, vi } from "vitest";
import { columnsOf, dataframeClient } from "./dataframe.ts";

const api = dataframeClient();
let table: string;

beforeAll(async () => {
  const id = await api.create(columnsOf({ v: "FLOAT64", "a,b": "STRING" }), { name: "run 1" });
  await api.append(id, [
    ["1", "2.5", "=1+1"],
    ["2", null, ""],
    ["3", "-1", null],
    ["4", "NaN", "dog"],
  ]);
  table = `/tables/${id}`;
});

test("GET takes lists as Python and as others send them", async () => {
  const first = (await api.get(`${table}/data?columns=v&columns=a,b&orderBy=i&orderByDescending=True&take=1`)).body;
  expect(first).toEqual({
    frame: { columns: ["v", "a,b"], data: [["NaN", "dog"]] },
    totalRowCount: 4,
    continuationToken: expect.any(String),
  });
  const path = `${table}/data?columns=v,i&orderBy=i&orderByDescending=true&take=3`;
  const second = (await api.get(`${path}&continuationToken=${first.continuationToken}`)).body;
  expect([second.frame.data.join(" "), second.continuationToken]).toEqual(["-1,3 ,2 2.5,1", null]);
});

test("query-data filters and sorts, and takes null for what is left out", async () => {
  const indexes = async (query: object) =>
    (await api.post(`${table}/query-data`, { columns: ["i"], ...query })).body.frame.data.join("");
  expect(await indexes({ filters: null, orderBy: null, take: null, continuationToken: null })).toBe("1234");
  expect(await indexes({ orderBy: [{ column: "v", descending: null }], take: 2 })).toBe("31");
  expect(await indexes({ filters: [{ column: "v", operation: "EQUALS" }] })).toBe("2");
  expect(await indexes({ filters: [{ column: "v", operation: "GREATER_THAN", value: "0" }] })).toBe("1");
  expect(await indexes({ skip: 3 })).toBe("4");
});

test.each([
  ["query-data", { take: 10_001 }],
  ["query-data", { columns: ["nope"] }],
  ["query-data", { filters: [{ column: "v", operation: "CONTAINS", value: "1" }] }],
  ["query-data", { filters: [{ column: "v", operation: "EQUALS", value: "x" }] }],
  ["query-data", { continuationToken: "nope" }],
  ["query-decimated-data", { decimation: { xColumn: "a,b" } }],
  ["export-data", { responseFormat: "XLSX" }],
  ["export-data", { responseFormat: "CSV", columns: ["nope"] }],
  ["export-data", { responseFormat: "CSV", columns: ["nope"], destination: "DOWNLOAD_LINK" }],
])("%s refuses %j", async (route, body) => {
  expect(await api.post(`${table}/${route}`, body)).toMatchObject({ status: 400, body: { error: {} } });
});

test("decimation answers with a frame alone", async () => {
  const decimation = { method: "MAX_MIN", intervals: 1, yColumns: ["v"] };
  const { body } = await api.post(`${table}/query-decimated-data`, { columns: ["v"], decimation });
  expect(body).toEqual({ frame: { columns: ["v"], data: [["2.5"], ["-1"]] } });
});

test("an inline export is exact; a download needs no key, works once, and keeps a formula text", async () => {
  const csv = '"i","v","a,b"\r\n1,2.5,=1+1\r\n2,,""\r\n3,-1,\r\n4,NaN,dog\r\n';
  expect((await api.post(`${table}/export-data`, { responseFormat: "CSV" })).text).toBe(csv);
  const { status, headers } = await api.post(`${table}/export-data`, {
    responseFormat: "CSV",
    destination: "DOWNLOAD_LINK",
  });
  const link = headers.get("location") as string;
  const download = await fetch(link);
  expect([status, download.headers.get("content-disposition")]).toEqual([201, 'attachment; filename="run 1.csv"']);
  expect(await download.text()).toBe(csv.replace("=", "'="));
  expect((await fetch(link)).status).toBe(404);
});

test("a client that goes away ends its export, which meanwhile holds up nobody", async () => {
  const id = await api.create(columnsOf({ s: "STRING" }));
  await api.append(
    id,
    Array.from({ length: 20_000 }, (_, at) => [`${at}`, "x".repeat(100)]),
  );
  const leases = () =>
    readdirSync(api.server.service.store.presence.enter()).filter((name) => name.startsWith("lease"));
  const leave = new AbortController();
  await fetch(`${api.server.url}/nidataframe/v1/tables/${id}/export-data`, {
    method: "POST",
    headers: { "x-ni-api-key": "key", "content-type": "application/json" },
    body: JSON.stringify({ responseFormat: "CSV", columns: Array(40).fill("s") }),
    signal: leave.signal,
  });
  expect((await api.get(`${table}/data`)).body.totalRowCount).toBe(4);
  expect(leases()).toHaveLength(1);
  leave.abort();
  await vi.waitFor(() => expect(leases()).toEqual([]), 30_000);
});
