import { expect, test } from "vitest";
import { columnsOf, dataframeClient, INDEX } from "./dataframe.ts";

const api = dataframeClient();
const MISSING = "0".repeat(24);
const idsOf = ({ tables }: { tables: { id: string }[] }) => tables.map(({ id }) => id);

test("the service says that it takes Arrow", async () => {
  expect((await api.get("/")).body.operations.writeData).toEqual({ available: true, version: 2 });
  expect(Object.keys((await api.server.call("GET", "/nidataframe")).body.v1.operations)).toHaveLength(6);
});

test("a new table has NI's fields and defaults, and no others", async () => {
  const columns = [INDEX, { name: "v", dataType: "BOOL", columnType: null, properties: null }];
  const id = await api.create(columns, { name: null, properties: null, workspace: null, testResultId: "" });
  const time = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(await api.table(id)).toEqual({
    id,
    name: id,
    workspace: expect.any(String),
    columns: [
      { ...INDEX, properties: {} },
      { name: "v", dataType: "BOOL", columnType: "NORMAL", properties: {} },
    ],
    properties: {},
    rowCount: 0,
    supportsAppend: true,
    metadataRevision: 1,
    createdAt: time,
    metadataModifiedAt: time,
    rowsModifiedAt: time,
  });
});

test.each([
  { body: { columns: [] }, says: "exactly one INDEX" },
  { body: { columns: [{ ...INDEX, dataType: "STRING" }] }, says: "cannot be the INDEX" },
  { body: { columns: columnsOf({ i: "BOOL" }) }, says: 'Two columns are named "i"' },
  { body: { columns: columnsOf({ v: "DOUBLE" }) }, says: "columns[1].dataType" },
  { body: { columns: Array(2501).fill(INDEX) }, says: "2,500" },
  { body: { columns: [INDEX], properties: { a: 1 } }, says: "properties.a: expected a string" },
  { body: { columns: [INDEX], properties: { a: "x".repeat(1001) } }, says: "at most 1000" },
])("create refuses: $says", async ({ body, says }) => {
  const { status, body: answer } = await api.post("/tables", body);
  expect([status, answer.error.message]).toEqual([400, expect.stringContaining(says)]);
});

test("a malformed or missing id has NI's code, and a name is no id", async () => {
  await api.create([INDEX], { name: MISSING });
  for (const path of ["", "/data"]) {
    expect(await api.get(`/tables/nope${path}`)).toMatchObject({
      status: 400,
      body: { error: { code: -255134, message: expect.stringContaining("invalid table ID") } },
    });
    expect(await api.get(`/tables/${MISSING}${path}`)).toMatchObject({
      status: 404,
      body: { error: { code: -255130 } },
    });
  }
});

test("PATCH merges, resets with null, and checks the revision", async () => {
  const { workspace } = await api.table(await api.create());
  const id = await api.create([INDEX], {
    name: "a",
    workspace: "w",
    testResultId: "r",
    properties: { x: "1", y: "2" },
  });
  const patch = async (body: unknown) => (await api.call("PATCH", `/tables/${id}`, body)).status;
  const columns = [{ name: "i", properties: { unit: "s" } }];
  expect(await patch({ metadataRevision: 2, properties: { x: null, z: "3" }, columns })).toBe(204);
  expect(await api.table(id)).toMatchObject({ name: "a", workspace: "w", testResultId: "r", columns });
  expect(await patch({ metadataRevision: 2, name: "b" })).toBe(409);
  expect(await patch({ name: "b", columns: [{ name: "nope", properties: {} }] })).toBe(400);
  expect(await patch('{"name":null,"workspace":null,"testResultId":null,"properties":{"__proto__":"p"}}')).toBe(204);
  const table = await api.table(id);
  expect(table).toMatchObject({ name: id, workspace, metadataRevision: 3 });
  expect(table).not.toHaveProperty("testResultId");
  expect(JSON.stringify(table.properties)).toBe('{"y":"2","z":"3","__proto__":"p"}');
});

test("modify-tables ignores null, replaces on request, and fails item by item", async () => {
  const given = { name: "kept", testResultId: "r", properties: { old: "1" } };
  const [a, b] = [await api.create([INDEX], given), await api.create([INDEX], given)];
  const first = [
    { id: a, name: null, testResultId: null, properties: { new: "2" } },
    { id: b, testResultId: "" },
  ];
  expect((await api.post("/modify-tables", { tables: first, replace: true })).status).toBe(204);
  expect(await api.table(a)).toMatchObject({ name: "kept", testResultId: "r" });
  expect([(await api.table(a)).properties, (await api.table(b)).properties]).toEqual([{ new: "2" }, { old: "1" }]);
  expect(await api.table(b)).not.toHaveProperty("testResultId");

  const failing = [{ id: "nope", name: "x", workspace: null }, { id: MISSING }, { id: b, metadataRevision: 9 }];
  const { status, body } = await api.post("/modify-tables", { tables: [{ id: a, name: "x" }, ...failing] });
  expect([status, body.modifiedTableIds, body.failedModifications]).toEqual([200, [a], failing]);
  expect(body.error.innerErrors).toMatchObject([{ code: -255134 }, { code: -255130 }, { resourceId: b }]);
  expect((await api.post("/modify-tables", { tables: [{ id: a }, { id: a }] })).status).toBe(400);
});

test("tables are deleted alone or together", async () => {
  const [a, b, c] = [await api.create(), await api.create(), await api.create()];
  expect((await api.call("DELETE", `/tables/${a}`)).status).toBe(204);
  expect((await api.post("/delete-tables", { ids: [b, b] })).status).toBe(204);
  expect((await api.post("/delete-tables", { ids: [a, c, "nope"] })).body).toMatchObject({
    deletedTableIds: [c],
    failedTableIds: [a, "nope"],
    error: { innerErrors: [{ code: -255130 }, { code: -255134 }] },
  });
  expect((await api.get(`/tables?id=${a},${b}&id=${c}`)).body).toEqual({ tables: [], continuationToken: null });
});

test.each(["CREATED_AT", "METADATA_MODIFIED_AT", "NAME", "NUMBER_OF_ROWS", "ROWS_MODIFIED_AT"])(
  "paging by %s gives each table once, ties included",
  async (orderBy) => {
    const ids = [];
    for (const name of "BabB") ids.push(await api.create([INDEX], { name, workspace: orderBy }));
    await api.append(ids[0], [["1"]]);
    await api.call("PATCH", `/tables/${ids[2]}`, { name: "b" });
    const order = { CREATED_AT: "0123", NAME: "1023", METADATA_MODIFIED_AT: "0132" }[orderBy] ?? "1230";
    const want = [...order].map((at) => ids[+at]);
    for (const [descending, filter] of [
      ["False", `workspace=${orderBy}`],
      ["True", `id=${ids}`],
    ]) {
      const path = `/tables?${filter}&orderBy=${orderBy}&orderByDescending=${descending}`;
      const first = (await api.get(`${path}&take=1`)).body;
      const second = (await api.get(`${path}&take=3&continuationToken=${first.continuationToken}`)).body;
      expect([...idsOf(first), ...idsOf(second)]).toEqual(descending === "True" ? want.toReversed() : want);
      expect(second.continuationToken).toBeNull();
    }
  },
);

test("query-tables filters and projects", async () => {
  const a = await api.create(columnsOf({ volts: "FLOAT64" }), {
    name: "Ärger",
    testResultId: "q",
    properties: { k: "v" },
  });
  const b = await api.create([INDEX], { testResultId: "q" });
  const query = (filter: string, rest = {}) =>
    api.post("/query-tables", { filter: `testResultId = @0 and ${filter}`, substitutions: ["q", true, 1], ...rest });
  expect((await query("true", { take: 1 })).body.tables).toEqual([await api.table(a)]);
  const filter = "createdWithin <= RelativeTime.CurrentYear and supportsAppend == @1 and rowCount < @2";
  expect(idsOf((await query(`${filter} and workspaceName = "Default"`)).body)).toEqual([a, b]);
  expect(idsOf((await query('!columns.any(it.name.Contains("olt"))')).body)).toEqual([b]);
  expect(idsOf((await query('columns.any(columnType != "Index")')).body)).toEqual([a]);
  expect(idsOf((await query('columns.any(dataType = "Int32" || dataType = "Int64")')).body)).toEqual([a, b]);
  expect(idsOf((await query('name.ToLower().Contains("är")')).body)).toEqual([a]);
  const projection = ["NAME", "COLUMN_COUNT", "COLUMN_NAME"];
  expect((await query('properties["k"] = "v"', { projection, orderBy: "NAME" })).body.tables).toEqual([
    { id: a, name: "Ärger", columnCount: 2, columns: [{ name: "i" }, { name: "volts" }] },
  ]);
  expect((await query("true", { projection: ["ROW_COUNT"], take: 1 })).body.tables).toEqual([{ id: a, rowCount: 0 }]);
  expect((await query("true", { projection, orderBy: "NUMBER_OF_ROWS" })).status).toBe(400);
  expect((await query("true", { continuationToken: "nope" })).status).toBe(400);
  expect((await query("nope")).body.error.message).toContain('no field "nope"');
});

test("the OpenAPI document has the routes' schemas, and every reference in it resolves", async () => {
  const { body, text } = await api.server.call("GET", "/api/v1/openapi.json");
  const bodyOf = (path: string) =>
    body.paths[`/nidataframe/v1${path}`].post.requestBody.content["application/json"].schema;
  expect(bodyOf("/tables").required).toEqual(["columns"]);
  expect(bodyOf("/tables/{id}/data").properties).toHaveProperty("frame");
  const names = [...text.matchAll(/#\/components\/schemas\/(\w+)/g)].map((match) => match[1]);
  expect(names).toContain("Table");
  expect(Object.keys(body.components.schemas)).toEqual(expect.arrayContaining(names));
});
