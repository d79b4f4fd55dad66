import { readdirSync } from "node:fs";
import { request } from "node:http";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createTable } from "../../storage/catalog/tables.ts";
import { Upkeep } from "../../worker/upkeep.ts";
import { tries } from "../support/tries.ts";
import { columnsOf, dataframeClient, INDEX } from "./dataframe.ts";

const api = dataframeClient();

test("every type comes back as it went in", async () => {
  const types = { b: "BOOL", n: "INT64", f: "FLOAT32", d: "FLOAT64", s: "STRING", t: "TIMESTAMP" };
  const id = await api.create(columnsOf(types));
  await api.append(id, [
    ["3", "TRUE", "-9223372036854775808", "0.100000001490116", "-Infinity", 'µ"\n', "2022-01-01 00:00:00"],
    ["1", "False", "9007199254740993", "NaN", "1e-3", "", "2022-01-01T02:00:00.9999999+02:00"],
    ["2", null, null, null, null, null, null],
  ]);
  expect(await api.rows(id)).toEqual([
    ["1", "false", "9007199254740993", "NaN", "0.001", "", "2022-01-01T00:00:00.999Z"],
    ["2", null, null, null, null, null, null],
    ["3", "true", "-9223372036854775808", "0.1", "-Infinity", 'µ"\n', "2022-01-01T00:00:00.000Z"],
  ]);
});

test("columns come in any order, and bare numbers keep their digits", async () => {
  const id = await api.create(columnsOf({ n: "INT64", left: "BOOL" }));
  const body =
    '\ufeff{ "frame": {"columns": ["n","i"], "index": [{"a":[]}],\r\n"data": [[9007199254740993, 1]]}, "endOfData": null}';
  expect((await api.post(`/tables/${id}/data`, body)).status).toBe(204);
  expect(await api.rows(id)).toEqual([["1", "9007199254740993", null]]);
});

test.each([
  ['{"frame":{"data":[["1","2"],["2","x"]]}}', 'Row 2, column "v": "x" is not an integer'],
  ['{"frame":{"data":[[null,"2"]]}}', 'Row 1, column "i": The cell is empty'],
  ['{"frame":{"data":[["1","2"],["2"]]}}', "Row 2 has 1 cell for 2 columns"],
  ['{"frame":{"data":[["1","2","3"]]}}', "Row 1 has 3 cells"],
  ['{"frame":{"columns":["i","w"],"data":[]}}', 'no column "w"'],
  ['{"frame":{"columns":["v"],"data":[["1"]]}}', '"i" is missing'],
  ['{"frame":{"data":[["1","2"]],"columns":["v","i"]}}', "columns follows frame.data"],
  ['{"frame":{"data":[["1","2"]]},"endOfData":true', "found the end"],
  ['{"frame":{"data":[["1","2"],]}}', "at byte 29"],
  ['{"frame":{"data":[["1",NaN]]}}', "expected a string or null"],
  ['{"frame":{"data":[["1","\\ud800"]]}}', "valid Unicode"],
  [Buffer.from('{"frame":{"data":[["1","\xb5"]]}}', "latin1"), "valid Unicode"],
  ['{"frame":{"data":[["1","2"]]}}{}', "expected the end"],
  ['{"endOfData":false}', "no frame"],
  ["", "found the end"],
])("nothing is kept of %s", async (body, says) => {
  const id = await api.create(columnsOf({ v: "INT32" }));
  const answer = await api.post(`/tables/${id}/data`, body);
  expect([answer.status, answer.body.error.message]).toEqual([400, expect.stringContaining(says)]);
  expect(await api.table(id)).toMatchObject({ rowCount: 0, supportsAppend: true });
});

test("a repeated INDEX value is refused and named", async () => {
  const id = await api.create([{ ...INDEX, dataType: "TIMESTAMP" }]);
  const append = async (...seconds: string[]) => {
    const { status, body } = await api.append(
      id,
      seconds.map((second) => [`2026-01-01T00:00:0${second}Z`]),
    );
    return body ? `${status} ${body.error.message}` : status;
  };
  expect(await append("1", "5")).toBe(204);
  expect(await append("3", "2", "3.0004")).toMatch(/^409 .*00:03.000Z" is in the INDEX more than once/);
  expect(await append("4", "5")).toMatch(/^409 .*00:05.000Z" is already in/);
  expect(await append("4", "0")).toBe(204);
  expect((await api.table(id)).rowCount).toBe(4);
});

test("of appends that race for a value, one wins", async () => {
  const id = await api.create();
  const answers = await Promise.all(
    Array.from({ length: 8 }, (_, at) => api.append(id, [[`${at % 4}`], [`${10 + at}`]])),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([204, 204, 204, 204, 409, 409, 409, 409]);
  expect(new Set((await api.rows(id)).flat()).size).toBe(8);
});

test("endOfData closes the table for good, and upkeep merges its segments, even after a restart", async () => {
  const id = await api.create();
  for (const value of "12345") await api.append(id, [[value]]);
  expect((await api.post(`/tables/${id}/data?endOfData=true`, { frame: { data: [] } })).status).toBe(400);
  expect((await api.post(`/tables/${id}/data`, { endOfData: true })).status).toBe(204);
  expect(await api.table(id)).toMatchObject({ rowCount: 5, supportsAppend: false });
  expect((await api.post(`/tables/${id}/data`, { endOfData: true })).status).toBe(409);
  expect((await api.append(id, [["6"]])).status).toBe(409);
  const { store } = api.server.service;
  expect(store.unleasedSnapshot(id).segments).toHaveLength(5);
  await new Upkeep(store, (event) => api.server.errors.push(event), true).once();
  expect(store.unleasedSnapshot(id).segments).toHaveLength(1);
  expect((await api.rows(id)).join("")).toBe("12345");
});

test("a routine's generated INDEX counts on, and a copy of its columns takes values", async () => {
  const columns = [
    { name: "row", dataType: "INT64", columnType: "INDEX", properties: { generated: "true" } },
    { name: "v", dataType: "STRING", columnType: "NORMAL", properties: {} },
  ] as const;
  const { catalog } = api.server.service.store;
  const id = createTable(catalog, { columns: [...columns], properties: {}, supportsAppend: true });
  for (const value of "ab") await api.append(id, [[value]]);
  expect((await api.rows(id)).join(" ")).toBe("0,a 1,b");
  const numbered = { frame: { columns: ["row", "v"], data: [["7", "c"]] } };
  expect((await api.post(`/tables/${id}/data`, numbered)).body.error.message).toContain("numbers this INDEX itself");
  const copy = await api.create([...columns]);
  await api.post(`/tables/${copy}/data`, numbered);
  expect(await api.rows(copy)).toEqual([["7", "c"]]);
});

test("any text survives, wherever the windows of a large body end", async () => {
  const cell = fc.option(fc.oneof(fc.string({ unit: "binary" }), fc.string()));
  await fc.assert(
    fc.asyncProperty(fc.array(cell, { minLength: 1 }), fc.nat(300), async (cells, shift) => {
      const id = await api.create(columnsOf({ s: "STRING" }));
      const data = ["x".repeat(2 ** 20 - 40 - shift), ...cells, "é".repeat(2 ** 17)].map((text, at) => [`${at}`, text]);
      expect((await api.append(id, data)).status).toBe(204);
      expect(await api.rows(id)).toEqual(data);
    }),
    { numRuns: tries(25) },
  );
});

test("a mistake at the end of a large append leaves no row and no file", async () => {
  const id = await api.create(columnsOf({ v: "FLOAT64" }));
  const segments = () => readdirSync(api.server.service.store.segmentsDirectory);
  const before = segments();
  const data = Array.from({ length: 200_000 }, (_, at) => [`${at}`, `${at / 8}`]);
  expect((await api.append(id, [...data, ["-1", "x"]])).body.error.message).toContain("Row 200001,");
  expect((await api.append(id, [...data, ["7", "1"]])).body.error.message).toContain('"7" is in the INDEX more');
  expect(segments()).toEqual(before);
  expect((await api.append(id, data)).status).toBe(204);
  const { body } = await api.get(`/tables/${id}/data?take=1&orderByDescending=true`);
  expect([body.totalRowCount, body.frame.data]).toEqual([200_000, [data.at(-1)]]);
});

test("a body past the limit is refused at once, and one that is cut off adds nothing", async () => {
  const id = await api.create();
  const start = (length: number) =>
    request(`${api.server.url}/nidataframe/v1/tables/${id}/data`, {
      method: "POST",
      headers: { "x-ni-api-key": "key", "content-type": "application/json", "content-length": length },
    }).on("error", () => {});
  const huge = start(2 ** 28 + 1);
  huge.write("{");
  expect(await new Promise((resolve) => huge.on("response", ({ statusCode }) => resolve(statusCode)))).toBe(413);
  huge.destroy();
  const cut = start(2 ** 22);
  await new Promise((resolve) => cut.write('{"frame":{"data":[["1"]]}}'.padEnd(2 ** 21), resolve));
  cut.destroy();
  expect((await api.append(id, [["1"]])).status).toBe(204);
  expect((await api.table(id)).rowCount).toBe(1);
});
