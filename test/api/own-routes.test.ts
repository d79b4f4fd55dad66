import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../api/server.ts";
import { runToEnd, tabledrop } from "../../bench/processes.ts";
import { csv, eventually } from "../support/station.ts";
import { formOf, served } from "./served.ts";

const STRICT = { read: { columns: { n: "INT32" } } };
const BAD = "n,v\n1,a\noops,b\n";

test("an upload answers with its tables", async () => {
  const server = await (await served()).start();
  const { status, body } = await server.load("a.csv", csv(1, 3));
  expect(status).toBe(201);
  expect(body.tables).toMatchObject([{ name: "a", rowCount: 3, properties: { sourceRun: body.runs[0].id } }]);
  expect(body.runs).toMatchObject([{ status: "succeeded", fileId: body.fileId, tableIds: [body.tables[0].id] }]);
  const queued = await server.call("POST", "/api/v1/uploads?wait=false", formOf({ file: ["b.csv", csv(1, 2)] }));
  expect([queued.status, queued.body.runs.length]).toEqual([202, 1]);
  await server.holds(3, 2);
});

test("a large upload, whose job starts before its commit, gives every row once", async () => {
  const server = await (await served()).start();
  expect((await server.load("big.csv", csv(1, 200_000))).body.tables).toMatchObject([{ rowCount: 200_000 }]);
  expect(server.stored("files")).toHaveLength(1);
});

test("an upload that fails answers with the line, the value and the fix", async () => {
  const server = await (await served(STRICT)).start();
  const { status, body } = await server.load("a.csv", BAD);
  expect([status, body.tables]).toEqual([422, []]);
  expect(body.error.message).toContain('a.csv:3, column "n": "oops"');
  expect(body.runs[0].fault).toMatchObject({ line: 3, text: "oops,b", fix: expect.any(String) });
});

test("an upload that no routine takes is refused, and not kept", async () => {
  const server = await (await served({ files: "*.tdms" }, { name: "folder", watch: "other", upload: false })).start({
    watches: true,
  });
  const { status, body } = await server.load("a.csv", csv(1, 3));
  expect([status, server.stored("files")]).toEqual([400, []]);
  expect(body.error.message).toContain('No routine takes an upload named "a.csv"');
});

test("runs are paged newest first, and filtered", async () => {
  const server = await (await served(STRICT)).start();
  const first = (await server.load("Ärger.csv", csv(1, 1))).body;
  await server.load("b.csv", BAD);
  await server.load("c.csv", csv(1, 1));
  const files = async (query) => (await server.get(`/api/v1/runs?${query}`)).runs.map(({ file }) => file);
  const page = await server.get("/api/v1/runs?take=2");
  expect([page.runs.map(({ file }) => file), page.totalCount]).toEqual([["c.csv", "b.csv"], 3]);
  const last = await server.get(`/api/v1/runs?take=1&continuationToken=${page.continuationToken}`);
  expect(last).toMatchObject({ runs: [{ file: "Ärger.csv" }], totalCount: 3, continuationToken: null });
  expect(await files("status=failed,queued")).toEqual(["b.csv"]);
  expect(await files("routine=other")).toEqual([]);
  for (const query of ["file=ärg", `tableId=${first.tables[0].id}`, `fileId=${first.fileId}`]) {
    expect(await files(query)).toEqual(["Ärger.csv"]);
  }
  for (const query of ["status=done", "take=1001", "continuationToken=x"]) {
    expect((await server.call("GET", `/api/v1/runs?${query}`)).status).toBe(400);
  }
  expect((await server.call("GET", "/api/v1/runs/99")).status).toBe(404);
});

test("retry queues a new run, and the failure is no longer the latest", async () => {
  const server = await (await served(STRICT)).start();
  const [failed] = (await server.load("a.csv", BAD)).body.runs;
  await server.reopen({ upload: true });
  await server.start();
  const { status, body } = await server.call("POST", "/api/v1/runs/retry-failed");
  expect([status, body.runs.length]).toEqual([202, 1]);
  await server.holds(2);
  expect(await server.get(`/api/v1/runs/${failed.id}`)).toMatchObject({ status: "failed", latest: false });
  expect((await server.get("/api/v1/runs?latest=true")).runs).toMatchObject([{ id: body.runs[0].id }]);
});

test("undo takes rows back, and has the file that skipped them bring its own", async () => {
  const server = await (await served({ table: { append: true, index: "n", onDuplicate: "skip" } })).start();
  const [first] = (await server.load("a.csv", csv(1, 3))).body.runs;
  await server.load("b.csv", csv(3, 4));
  const { body } = await server.call("POST", `/api/v1/runs/${first.id}/undo`);
  expect(body).toMatchObject({ rowCount: 3, reruns: [{ file: "b.csv", status: "succeeded" }] });
  expect(await server.rows("bench", ["n", "v"])).toEqual(["3,a3", "4,a4"]);
  expect((await server.call("POST", `/api/v1/runs/${first.id}/undo`)).status).toBe(409);
});

test("rejects are paged, and findings listed", async () => {
  const server = await (await served({ read: { ...STRICT.read, onBadRow: "reject" } })).start();
  const [{ id }] = (await server.load("a.csv", `${csv(1, 9)}x,a\n10,a\ny,b\n11,c\nz,c\n12,d\n`)).body.runs;
  const page = await server.get(`/api/v1/runs/${id}/rejects?skip=1&take=1`);
  expect(page).toMatchObject({ rejects: [{ line: 13, text: "y,b" }], totalCount: 3 });
  const [unclear] = (await server.load("b.csv", "n,day\n1,03/04/2026\n")).body.runs;
  const { findings } = await server.get(`/api/v1/runs/${unclear.id}/findings`);
  expect([findings.length, findings]).toEqual([1, unclear.findings]);
});

test("the event stream tells of what other processes do", async () => {
  const server = await (await served({ table: { append: true } })).start();
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const response = await fetch(`${server.url}/api/v1/events`, { signal: stop.signal });
  const chunks = [];
  const sink = new WritableStream({ write: (chunk) => void chunks.push(chunk) });
  response.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(sink)
    .catch(() => {});
  const events = () => [...chunks.join("").matchAll(/^data: (.*)\n\n/gm)].map(([, data]) => JSON.parse(data));
  const heard = (event) => eventually(() => expect(events()).toContainEqual(event));
  const cli = async (...args) => expect(await runToEnd(tabledrop(...args), server.root)).toMatchObject({ code: 0 });

  await heard({ kind: "reset" });
  writeFileSync(join(server.root, "a.csv"), csv(1, 3));
  await cli("ingest", join(server.root, "a.csv"));
  await heard({ kind: "run", run: expect.objectContaining({ file: "a.csv", status: "succeeded" }) });
  await heard({ kind: "table", table: expect.objectContaining({ name: "bench", rowCount: 3 }) });
  const [{ id }] = server.tables();
  await cli("delete", id);
  await heard({ kind: "table-removed", id });

  chunks.length = 0;
  const { catalog } = server.place.service.store;
  catalog.write(() => {
    for (let count = 0; count < 7000; count++) catalog.run("UPDATE runs SET failures = 0");
  });
  await heard({ kind: "reset" });
  expect(catalog.get("SELECT count(*) AS count FROM changes").count).toBeLessThanOrEqual(6000);
});

test("a listener that leaves is no fault of the server's", async () => {
  const server = await (await served()).start();
  const faults: unknown[] = [];
  const { url, close } = await startServer(server.place.service, { onError: (error) => faults.push(error) });
  const stop = new AbortController();
  await (await fetch(`${url}/api/v1/events`, { signal: stop.signal })).body.getReader().read();
  stop.abort();
  await close();
  expect(faults).toEqual([]);
});

test("routines are shown without their commands", async () => {
  const server = await (
    await served(
      { run: ["load", "--password=hunter2"], onFailure: ["mail", "hunter2"] },
      { name: "b", watch: undefined, command: ["cat", "hunter2"], steps: [{ sql: "SELECT 'hunter2' FROM input" }] },
    )
  ).start({ watches: true });
  const { body, bytes } = await server.call("GET", "/api/v1/routines");
  expect(body.routines).toMatchObject([{ watch: join(server.root, "inbox"), runsProgram: true }, { steps: ["sql"] }]);
  expect(bytes.toString()).not.toContain("hunter2");
});

test("preview stores nothing, and starts no program of a routine that takes no uploads", async () => {
  const folderOnly = { name: "convert", watch: undefined, upload: false, command: ["cat"] };
  const server = await (await served(folderOnly, STRICT)).start();
  const preview = (query, content) =>
    server.call("POST", `/api/v1/preview?${query}`, formOf({ file: ["a.csv", content] }));
  const { body } = await preview("rows=1", csv(1, 3));
  expect(body).toMatchObject({ routine: "bench", tables: [{ name: "a", rowCount: 3, data: [["1", "a1"]] }] });
  expect(await preview("", BAD)).toMatchObject({ status: 422, body: { fault: { file: "a.csv", line: 3 } } });
  expect((await preview("routine=convert", csv(1, 3))).status).toBe(404);
  expect([server.stored("files"), server.runs()]).toEqual([[], []]);
});

test("sql answers with a frame or a CSV file, and reads nothing but tables", async () => {
  const server = await (await served()).start();
  await server.load("a.csv", "n,v\n1,=A1\n2,b\n");
  const sql = "SELECT n, v FROM a ORDER BY n";
  expect((await server.call("POST", "/api/v1/sql", { sql, take: 1 })).body).toEqual({
    frame: { columns: ["n", "v"], data: [["1", "=A1"]] },
    dataTypes: [expect.stringMatching(/^INT/), "STRING"],
    units: [null, null],
    totalRowCount: 2,
  });
  const { bytes, headers } = await server.call("POST", "/api/v1/sql/csv", { sql });
  expect(bytes.toString()).toBe(`"n","v"\r\n1,'=A1\r\n2,b\r\n`);
  expect(headers.get("content-disposition")).toBe('attachment; filename="query.csv"');
  const outside = await server.call("POST", "/api/v1/sql", { sql: `SELECT * FROM read_text('${server.config}')` });
  expect(outside.status).toBe(400);
  expect(outside.bytes.toString()).not.toContain(readFileSync(server.config, "utf8").slice(2, 10));
});

test("the OpenAPI document describes the forms", async () => {
  const { paths } = await (await (await served()).start()).get("/api/v1/openapi.json");
  expect(paths["/api/v1/uploads"].post.requestBody.content["multipart/form-data"].schema.required).toEqual(["file"]);
});

test("a file with no rows does not turn its routine's numbers into text", async () => {
  const server = await (await served()).start();
  await server.load("aborted.csv", "t,current\n");
  await server.load("whole.csv", "t,current\n1,9.5\n2,10.5\n");
  const { body } = await server.call("POST", "/api/v1/sql", { sql: "SELECT max(current) FROM routines.bench" });
  expect([body.dataTypes, body.frame.data]).toEqual([["FLOAT64"], [["10.5"]]]);
});
