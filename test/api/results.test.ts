import { describe, expect, test } from "vitest";
import { csv, eventually } from "../support/station.ts";
import { served } from "./served.ts";

const BASE = "/nitestmonitor/v2";
const PASSED = { programName: "Test", status: { statusType: "PASSED" } };

const create = async (server, ...results) => (await server.call("POST", `${BASE}/results`, { results })).body.results;
const all = async (server) => (await server.get(`${BASE}/results`)).results;

test("there is a default workspace, and results go there", async () => {
  const server = await (await served()).start();
  const { workspaces } = await server.get("/niuser/v1/workspaces");
  expect(workspaces).toEqual([{ id: expect.any(String), name: "Default", enabled: true, default: true }]);
  expect((await create(server, { ...PASSED, workspace: null }))[0].workspace).toBe(workspaces[0].id);
  expect((await server.get(`${BASE}/`)).operations).toMatchObject({
    createResults: { available: true },
    createSteps: { available: false },
  });
});

test("a result outlives a restart, and is changed and deleted", async () => {
  const server = await (await served()).start();
  const given = {
    ...PASSED,
    serialNumber: "1",
    keywords: ["a"],
    properties: { a: "1" },
    fileIds: ["f"],
    dataTableIds: ["t"],
  };
  const [made] = await create(server, { ...given, startedAt: "2026-03-04T13:00:00.123456+01:00", operator: null });
  expect(made).toMatchObject({ ...given, startedAt: "2026-03-04T12:00:00.123Z" });
  await server.reopen();
  await server.start();
  expect(await server.get(`${BASE}/results/${made.id}`)).toEqual(made);

  const update = async (replace, ...results) =>
    (await server.call("POST", `${BASE}/update-results`, { results, replace })).body;
  const change = { id: made.id, keywords: ["b", "a"], properties: { b: "2" } };
  expect((await update(false, change)).results).toMatchObject([
    { keywords: ["a", "b"], properties: { a: "1", b: "2" } },
  ]);
  const { results, failed } = await update(true, { ...change, keywords: ["c"] }, { id: "nope" });
  expect([results[0].keywords, results[0].properties, results[0].fileIds]).toEqual([["c"], { b: "2" }, ["f"]]);
  expect(failed).toEqual([{ id: "nope" }]);

  const partly = await server.call("POST", `${BASE}/delete-results`, { ids: [made.id, "nope"] });
  expect(partly.body).toMatchObject({ ids: [made.id], failed: ["nope"] });
  for (const method of ["GET", "DELETE"])
    expect((await server.call(method, `${BASE}/results/${made.id}`)).status).toBe(404);
});

test.each([{ status: PASSED.status }, { ...PASSED, status: { statusType: "GOOD" } }, { ...PASSED, startedAt: "soon" }])(
  "a result like %j is refused",
  async (result) => {
    const server = await (await served()).start();
    expect((await server.call("POST", `${BASE}/results`, { results: [PASSED, result] })).status).toBe(400);
    expect(await all(server)).toEqual([]);
  },
);

test("results are filtered, sorted and paged", async () => {
  const server = await (await served()).start();
  const parts = ["b", undefined, "a", "b", undefined];
  await create(
    server,
    ...parts.map((partNumber, at) => ({ ...PASSED, partNumber, serialNumber: `${at}`, keywords: [`k${at}`] })),
  );
  const query = async (body) => (await server.call("POST", `${BASE}/query-results`, body)).body;
  for (const [order, want] of [
    [{}, "01234"],
    [{ orderBy: "PART_NUMBER" }, "14203"],
    [{ orderBy: "PART_NUMBER", descending: true }, "30241"],
  ]) {
    let [serials, continuationToken] = ["", undefined];
    while (continuationToken !== null) {
      const page = await query({ ...order, take: 1, continuationToken });
      serials += page.results[0].serialNumber;
      continuationToken = page.continuationToken;
    }
    expect(serials).toBe(want);
  }
  const filter = 'partNumber = @0 && status.statusType = "PASSED" && keywords.Any(it != "k0")';
  expect(await query({ filter, substitutions: ["b"], projection: ["SERIAL_NUMBER"], returnCount: true })).toEqual({
    results: [{ serialNumber: "3" }],
    continuationToken: null,
    totalCount: 1,
  });
  const count = async (filter) => (await query({ filter, returnCount: true })).totalCount;
  expect([await count('status.statusType = "Passed"'), await count('status.statusType != "Passed"')]).toEqual([5, 0]);
  expect(await server.get(`${BASE}/results?take=0&returnCount=True`)).toMatchObject({ results: [], totalCount: 5 });
  const values = async (body) => (await server.call("POST", `${BASE}/query-result-values`, body)).body;
  expect(await values({ field: "PART_NUMBER" })).toEqual(["a", "b"]);
  expect(await values({ field: "PART_NUMBER", startsWith: "b" })).toEqual(["b"]);
});

describe("a routine's result", () => {
  const RESULT = {
    pathFields: "{serial}.csv",
    result: { serialNumber: "{serial}", partNumber: "P", status: "{Result}" },
  };
  const unit = (verdict, rows, v = "a") => `Result: ${verdict}\n\n${csv(1, rows, v)}`;

  test("follows its file as it grows, is retried and is undone", async () => {
    const server = await (await served(RESULT)).start({ watches: true });
    server.write("SN1.csv", unit("PASS", 3));
    await server.holds(3);
    const [first] = await all(server);
    const [table] = server.tables();
    expect(first).toMatchObject({
      programName: "bench",
      serialNumber: "SN1",
      partNumber: "P",
      dataTableIds: [table.id],
    });
    expect([first.status, table.testResultId]).toEqual([{ statusType: "PASSED", statusName: "PASS" }, first.id]);
    await server.call("POST", `${BASE}/update-results`, { results: [{ id: first.id, keywords: ["seen"] }] });

    const act = async (what) => server.call("POST", `/api/v1/runs/${server.runs().at(-1).id}/${what}`);
    const isOnly = async (statusType) => {
      const fileIds = [server.runs().at(-1).fileId];
      expect(await all(server)).toMatchObject([{ id: first.id, status: { statusType }, keywords: ["seen"], fileIds }]);
    };
    server.save("SN1.csv", unit("PASS", 4));
    await server.holds(4);
    await isOnly("PASSED");
    server.save("SN1.csv", unit("Failed", 5));
    await server.holds(5);
    await isOnly("FAILED");
    await act("retry");
    await server.holds(5);
    await isOnly("FAILED");
    await act("undo");
    expect(await all(server)).toEqual([]);
    server.save("SN1.csv", unit("Failed", 6));
    await eventually(() =>
      expect(server.service.store.catalog.get("SELECT size FROM sources").size).toBe(unit("Failed", 6).length),
    );
    await server.holds();
    expect(await all(server)).toEqual([]);
    await act("retry");
    await server.holds(6);
    expect(await all(server)).toMatchObject([{ dataTableIds: [server.tables()[0].id] }]);
  });

  test.each([
    { onChange: "keep-both", rowCounts: [3, 2], want: ["PASSED", "FAILED"] },
    { onChange: "replace", rowCounts: [2], want: ["FAILED"] },
  ])("of an overwritten file, under $onChange", async ({ onChange, rowCounts, want }) => {
    const server = await (await served({ ...RESULT, onChange })).start({ watches: true });
    server.write("SN1.csv", unit("OK", 3));
    await server.holds(3);
    server.save("SN1.csv", unit("NOK", 2, "b"));
    await server.holds(...rowCounts);
    expect((await all(server)).map(({ status }) => status.statusType)).toEqual(want);
  });

  test("is stored with its tables or not at all", async () => {
    const server = await (await served(RESULT)).start();
    expect((await server.load("SN1.csv", csv(1, 3))).body.error.message).toContain("result.status uses {Result}");
    expect([server.tables(), await all(server)]).toEqual([[], []]);
  });

  test("reads an upload's metadata, guesses no verdict, and owns no appending table", async () => {
    const server = await (await served({ ...RESULT, table: { append: true } })).start();
    await server.upload("SN1.csv", csv(1, 3), { result: "1" });
    await server.holds(3);
    const [{ id, testResultId }] = server.tables();
    expect(await all(server)).toMatchObject([
      { status: { statusType: "CUSTOM", statusName: "1" }, dataTableIds: [id] },
    ]);
    expect(testResultId).toBeUndefined();
  });

  test("can be deleted, which leaves its table", async () => {
    const server = await (await served(RESULT)).start();
    const [{ testResultId }] = (await server.load("SN1.csv", unit("PASS", 3))).body.tables;
    expect((await server.call("DELETE", `${BASE}/results/${testResultId}`)).status).toBe(204);
    expect(server.tables()).toEqual([expect.not.objectContaining({ testResultId })]);
  });

  test("is made for a program too, and undone", async () => {
    const server = await (
      await served({ run: [process.execPath, "-e", ""], result: { serialNumber: "{stem}" } })
    ).start();
    const [run] = (await server.load("SN1.bin", "x")).body.runs;
    expect(await all(server)).toMatchObject([{ serialNumber: "SN1", status: { statusType: "DONE" } }]);
    await server.call("POST", `/api/v1/runs/${run.id}/undo`);
    await eventually(async () => expect(await all(server)).toEqual([]));
  });
});

test("SQL reads the results, also those of units that have no rows", async () => {
  const server = await (await served({ result: { serialNumber: "{stem}", status: "{Result}" } })).start();
  const select = async (sql: string) => (await server.call("POST", "/api/v1/sql", { sql })).body.frame.data;
  expect(await select("SELECT count(*) FROM test_results")).toEqual([["0"]]);
  await server.load("SN1.csv", "Result: NOK\n\nt,current\n");
  const posted = Array.from({ length: 1500 }, (_, at) => ({
    programName: "p",
    status: { statusType: "PASSED" },
    startedAt: "2026-03-04T12:00:00Z",
    properties: { lot: `L${at % 2}` },
  }));
  await server.call("POST", "/nitestmonitor/v2/results", { results: posted });
  expect(
    await select(
      "SELECT serialNumber, status, statusName FROM TEST_RESULTS ANTI JOIN (FROM test_results WHERE programName = 'p') USING (id)",
    ),
  ).toEqual([["SN1", "FAILED", "NOK"]]);
  expect(
    await select(
      "SELECT properties->>'lot', max(startedAt), count(*) FROM test_results WHERE status = 'PASSED' GROUP BY ALL ORDER BY ALL",
    ),
  ).toEqual([
    ["L0", "2026-03-04T12:00:00.000Z", "750"],
    ["L1", "2026-03-04T12:00:00.000Z", "750"],
  ]);
});
