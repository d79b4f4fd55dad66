import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { getFile } from "../../storage/catalog/files.ts";
import { Checksum } from "../../storage/disk/checksum.ts";
import { csv, eventually } from "../support/station.ts";
import { tries } from "../support/tries.ts";
import { FILES, formOf, served } from "./served.ts";

const CHUNK = 10_485_760;
const ID = "0123456789abcdef01234567";

/** A server on which uploads start nothing. */
async function plain(options = {}) {
  return (await served({ upload: false })).start(options);
}

const listed = async (server, query = "") => (await server.get(`${FILES}/files?${query}`)).availableFiles;
const data = (server, id, query = "") => server.call("GET", `${FILES}/files/${id}/data?${query}`);

test("the service lists its operations", async () => {
  const server = await plain();
  expect((await server.get("/nifile/v1/")).operations.listFiles).toEqual({ available: true, version: 3 });
  expect(Object.keys((await server.get("/nifile")).v1.operations)).toHaveLength(6);
});

test("an upload as Python sends it is listed and downloaded", async () => {
  const server = await plain();
  const form = formOf({ file: ["µ é.bin", "bytes"], metadata: ["metadata", '{"__proto__":"x"}'], id: ["id", ID] });
  const { status, body } = await server.call("POST", `${FILES}/upload-files?workspace=lab`, form);
  expect([status, body]).toEqual([201, { uri: `${FILES}/files/${ID}` }]);
  const [file] = await listed(server, "skip=0&take=0&orderByDescending=false&id=");
  expect(file).toMatchObject({ id: ID, size: 5, size64: 5, workspace: "lab", metaDataRevision: 1 });
  expect(Object.entries(file.properties)).toEqual([
    ["Name", "µ é.bin"],
    ["__proto__", "x"],
  ]);
  expect([file._links.self.href, await server.get(body.uri)]).toEqual([body.uri, file]);
  const { bytes, headers } = await server.call("GET", file._links.data.href);
  expect(bytes.toString()).toBe("bytes");
  expect(headers.get("content-disposition")).toMatch(/^attachment; filename="_ _.bin"; filename\*=/);
  expect((await data(server, ID, "inline=True")).headers.get("content-disposition")).toBeNull();
  expect((await server.call("POST", `${FILES}/upload-files`, form)).status).toBe(409);
  expect(server.stored("files")).toHaveLength(1);
});

test("any bytes come back as they were sent", async () => {
  const server = await plain();
  const piece = fc.oneof(
    fc.constantFrom("\r\n", "--edg", "\r\n-", "\r\n--edg\r\n", "--"),
    fc.string({ unit: "binary" }),
  );
  const comesBack = async (pieces: string[], padding: number) => {
    const bytes = Buffer.concat([randomBytes(padding), Buffer.from(pieces.join(""))]);
    fc.pre(!bytes.includes("--edge"));
    const id = await server.upload("a.bin", bytes);
    expect((await data(server, id)).bytes.equals(bytes)).toBe(true);
    expect(getFile(server.service.store.catalog, id).checksum).toBe(new Checksum().update(bytes).digest());
  };
  const padding = fc.constantFrom(0, 0, 65_400, 2 ** 20 - 3, 2 ** 21);
  await fc.assert(fc.asyncProperty(fc.array(piece), padding, comesBack), { numRuns: tries(25) });
});

test.each([
  { sent: "../../up.csv", name: "up.csv" },
  { sent: "C:\\\\runs\\\\a.csv", name: "runs/a.csv" },
  { sent: "3%22 pipe.csv", name: '3" pipe.csv' },
  { sent: "/A/SN1.csv", name: "A/SN1.csv" },
])("the name $sent does not decide where the file lies", async ({ sent, name }) => {
  const server = await plain();
  await server.upload(sent, "x");
  expect((await listed(server))[0].properties.Name).toBe(name);
  expect(server.stored("files")).toEqual([expect.stringMatching(/^[0-9a-f]{12}-\w+\.csv$/)]);
});

const whole = formOf({ file: ["a.csv", csv(1, 3)] });

test.each([
  { why: "no file", body: formOf({ other: ["a.csv", "x"] }), says: "has no file" },
  { why: "JSON", body: {}, says: "has no file" },
  { why: "no name", body: formOf({ file: ["", "x"] }), says: "has no name" },
  { why: "two files", body: Buffer.concat([whole.subarray(0, -10), whole]), says: "two files" },
  { why: "a cut file", body: whole.subarray(0, -15), says: "cannot be read" },
  { why: "no closing boundary", body: whole.subarray(0, -4), says: "cannot be read" },
  { why: "bad metadata", body: formOf({ file: ["a", "x"], metadata: ["", "{"] }), says: "not valid JSON" },
  { why: "a number as a property", body: formOf({ file: ["a", "x"], metadata: ["", '{"a":1}'] }), says: "a string" },
  { why: "a bad id", body: formOf({ file: ["a", "x"], id: ["", "../x"] }), says: "24 hex digits" },
])("an upload with $why is refused, and leaves nothing", async ({ body, says }) => {
  const server = await (await served()).start();
  const answer = await server.call("POST", `${FILES}/upload-files`, body);
  expect([answer.status, answer.body.error?.message]).toEqual([400, expect.stringContaining(says)]);
  expect([server.stored("files"), server.runs()]).toEqual([[], []]);
});

test("a large file in the wrong part is told what to do", async () => {
  const answer = await (await plain()).call("POST", `${FILES}/upload-files`, formOf({ data: ["a", randomBytes(8e6)] }));
  expect([answer.status, answer.body.error.message]).toEqual([413, expect.stringContaining("curl -F file=")]);
});

test.each([
  { when: "in the file", start: formOf({ file: ["a.csv", randomBytes(3e6)] }).subarray(0, -100) },
  {
    when: "after the file",
    start: formOf({ file: ["a.csv", "x"], metadata: ["", " ".repeat(200)] }).subarray(0, -100),
  },
])("an upload that is broken off $when leaves nothing", async ({ start }) => {
  const server = await (await served()).start();
  const sending = server.begin(`${FILES}/upload-files`, start);
  await eventually(() => expect(server.stored("files")).toHaveLength(1));
  sending.destroy();
  await eventually(() => expect(server.stored("files")).toEqual([]));
  expect(server.runs()).toEqual([]);
});

test("files are sorted, paged and filtered, those of watched folders too", async () => {
  const server = await plain({ watches: true });
  const ids = [await server.upload("b.tar.gz", "22", { line: "A" }), await server.upload("v1.0/none", "1")];
  server.write("sub/c.csv", csv(1, 3));
  await server.holds(3);
  const names = (files) => files.map(({ properties }) => properties.Name);
  expect(names(await listed(server, "orderBy=size&orderByDescending=True&skip=1&take=1"))).toEqual(["b.tar.gz"]);
  expect(await server.get(`${FILES}/files?id=${ids},Invalid-Id&take=1`)).toMatchObject({ totalCount: 2 });
  const query = (body) => server.call("POST", `${FILES}/query-files-linq`, body);
  for (const [filter, want] of [
    ["", ["sub/c.csv", "v1.0/none", "b.tar.gz"]],
    ['extension == "gz"', ["b.tar.gz"]],
    ['extension == ""', ["v1.0/none"]],
    ["properties['line'] == \"A\" or properties['Name'].EndsWith(\".csv\")", ["sub/c.csv", "b.tar.gz"]],
    ['name.StartsWith("v") and size < 2 and DateTime(created) > DateTime.parse("2020-01-01T00:00:00Z")', ["v1.0/none"]],
    ['userId == "x"', []],
  ]) {
    expect(names((await query({ filter })).body.availableFiles), filter).toEqual(want);
  }
  expect((await query({ take: 2 })).body.totalCount).toEqual({ value: 2, relation: "gte" });
  expect((await query({ take: 2, skip: 1 })).body.totalCount).toEqual({ value: 2, relation: "eq" });
  expect((await query({ filter: "invalid filter syntax:" })).status).toBe(400);
});

test("metadata is merged or replaced, by revision, and the name survives", async () => {
  const server = await plain();
  const id = await server.upload("a.bin", "x", { one: "1" });
  const update = async (body) => (await server.call("POST", `${FILES}/files/${id}/update-metadata`, body)).status;
  expect(await update({ replaceExisting: false, properties: { Name: "b.bin", two: "2" }, expectedRevision: 1 })).toBe(
    204,
  );
  expect((await listed(server))[0].properties).toEqual({ Name: "b.bin", one: "1", two: "2" });
  expect(await update({ replaceExisting: true, properties: {}, expectedRevision: 1 })).toBe(409);
  expect(await update({ replaceExisting: true, properties: { three: "3" }, workspace: "lab" })).toBe(204);
  const [{ properties, workspace, metaDataRevision }] = await listed(server);
  expect([properties, workspace, metaDataRevision]).toEqual([{ Name: "b.bin", three: "3" }, "lab", 3]);
});

describe("deleting", () => {
  const remove = (server, id) => server.call("DELETE", `${FILES}/files/${id}?force=True`);

  test("frees the space, and says which ids are unknown", async () => {
    const server = await plain();
    const [a, b] = [await server.upload("a", "x"), await server.upload("b", "x")];
    expect((await remove(server, a)).status).toBe(204);
    for (const id of [a, "Invalid-Id"]) {
      expect([(await remove(server, id)).status, (await data(server, id)).status]).toEqual([404, 404]);
    }
    const { status, body } = await server.call("POST", `${FILES}/delete-files`, { ids: [a, b] });
    expect([status, body.error.innerErrors]).toMatchObject([200, [{ resourceId: a }]]);
    await eventually(() => expect(server.stored("files")).toEqual([]));
  });

  test("lets a queued run read the file first", async () => {
    const server = await (await served()).start({ works: false });
    const id = await server.upload("a.csv", csv(1, 3));
    await remove(server, id);
    expect([await listed(server), (await data(server, id)).status]).toEqual([[], 404]);
    await server.serve();
    await server.holds(3);
    await eventually(() => expect(server.stored("files")).toEqual([]));
    expect(await server.rows("a")).toHaveLength(3);
  });

  test("keeps the table through a retry, also when another file takes the id", async () => {
    const server = await (await served()).start();
    const upload = (name, text) => server.call("POST", "/api/v1/uploads", formOf({ file: [name, text], id: ["", ID] }));
    const [run] = (await upload("a.csv", csv(1, 3))).body.runs;
    await remove(server, ID);
    expect((await upload("b.csv", csv(1, 5))).status).toBe(201);
    await server.call("POST", `/api/v1/runs/${run.id}/retry`);
    await server.holds(3, 5);
  });

  test("keeps rows that were skipped as another file's", async () => {
    const server = await (await served({ table: { append: true, index: "n", onDuplicate: "skip" } })).start();
    const [first] = (await server.load("a.csv", csv(1, 3))).body.runs;
    await remove(server, (await server.load("b.csv", csv(3, 4))).body.fileId);
    await server.call("POST", `/api/v1/runs/${first.id}/undo`);
    expect(await server.rows("bench", ["n"])).toEqual(["3", "4"]);
  });

  test("leaves a watched file where it is, and follows it when it grows", async () => {
    const server = await plain({ watches: true });
    server.write("a.csv", csv(1, 3));
    await server.holds(3);
    await remove(server, (await listed(server))[0].id);
    await eventually(() => expect(server.stored("files")).toEqual([]));
    expect(existsSync(server.path("a.csv"))).toBe(true);
    server.save("a.csv", csv(1, 5));
    await server.holds(5);
  });
});

describe("a session", () => {
  const full = randomBytes(CHUNK);

  async function session(server) {
    const { id } = (await server.call("POST", `${FILES}/upload-sessions/start`)).body;
    const path = (chunk, close) => `${FILES}/upload-sessions/append?sessionId=${id}&chunk=${chunk}&close=${close}`;
    return {
      path,
      append: async (chunk, bytes, close = "False") =>
        (await server.call("POST", path(chunk, close), formOf({ file: ["file", bytes] }))).status,
      finish: (name) =>
        server.call("POST", `${FILES}/upload-sessions/finish?sessionId=${id}`, { name, properties: { a: "b" } }),
    };
  }

  test("takes chunks in any order, and again", async () => {
    const server = await plain();
    const { append, finish } = await session(server);
    expect(await append(3, "a longer first try", "True")).toBe(204);
    expect((await finish("a.bin")).body.error.message).toContain("Chunk 1 has not arrived");
    const second = full.toReversed();
    expect(await Promise.all([append(2, second), append(1, full), append(3, "end", "True")])).toEqual([204, 204, 204]);
    const id = (await finish("a.bin")).body.uri.split("/").at(-1);
    expect((await data(server, id)).bytes.equals(Buffer.concat([full, second, Buffer.from("end")]))).toBe(true);
    expect((await listed(server))[0].properties).toEqual({ Name: "a.bin", a: "b" });
    expect((await finish("a.bin")).status).toBe(404);
  });

  test("refuses chunks that do not fit, and starts the routines at its end", async () => {
    const server = await (await served()).start();
    expect((await server.call("POST", `${FILES}/upload-sessions/start?workspace=nope`)).status).toBe(400);
    const { append, finish } = await session(server);
    expect(await append(0, full)).toBe(400);
    expect(await append(1, "short")).toBe(400);
    expect(await append(1, Buffer.concat([full, full]))).toBe(400);
    expect(await append(1e6, full)).toBe(413);
    expect(await append(1, csv(1, 3), "True")).toBe(204);
    expect(await append(2, full)).toBe(400);
    await finish("a.csv");
    await server.holds(3);
    expect(server.stored("files")).toEqual([expect.stringMatching(/\.csv$/)]);
  });

  test("does not take a last chunk that was cut short", async () => {
    const server = await plain();
    const { path, finish } = await session(server);
    const cut = formOf({ file: ["file", full] }).subarray(0, 2e6);
    const isMissing = async () => expect((await finish("a")).body.error?.message).toContain("has not arrived");
    expect((await server.call("POST", path(1, "True"), cut)).status).toBe(400);
    await isMissing();
    const sending = server.begin(path(1, "True"), cut);
    await server.idle();
    sending.destroy();
    await server.idle();
    await isMissing();
  });

  test("leaves nothing when the server stops in mid-chunk", async () => {
    const server = await plain();
    const { append, path } = await session(server);
    await append(1, full);
    server.begin(path(2, "False"), formOf({ file: ["file", full] }).subarray(0, 2e6));
    await server.idle();
    await server.place.service.close();
    expect(server.stored("files")).toEqual([]);
  });

  test("leaves nothing when it is abandoned", async () => {
    const server = await plain();
    const timers = vi.spyOn(globalThis, "setTimeout");
    onTestFinished(() => timers.mockRestore());
    const { append, finish } = await session(server);
    await append(1, "x", "True");
    const [expire] = timers.mock.calls.find(([, delay]) => delay === 3_600_000);
    expire();
    await eventually(() => expect(server.stored("files")).toEqual([]));
    expect((await finish("a")).status).toBe(404);
  });
});
