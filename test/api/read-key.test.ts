import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { READING_ROUTES } from "../../api/common/reading-routes.ts";
import { csv } from "../support/station.ts";
import { served } from "./served.ts";
import { testServer } from "./server.ts";

const KEYS = { apiKey: "ours", readKey: "theirs" };
const READER = { "x-ni-api-key": KEYS.readKey };
/** The page's files hold no data, and a download's token is its own secret. */
const NEEDS_NO_KEY = /^GET (\/|\/healthz|\/[\w-]+\.\w+|\/.*\/downloads\/:token)$/;

/** A server with something of each kind, and for each route a request that names it. */
async function filled() {
  const server = await (await served({ result: { programName: "p" } })).start(KEYS);
  const { fileId, runs, tables } = (await server.load("a.csv", csv(1, 3))).body;
  await server.call("PUT", "/api/v1/views/v", { sql: "SELECT 1 AS one" });
  const named = {
    tables: tables[0].id,
    runs: runs[0].id,
    files: fileId,
    views: "v",
    exports: "a.parquet",
    results: (await server.get("/nitestmonitor/v2/results")).results[0].id,
    datasets: (await server.get("/api/v1/datasets")).datasets[0].name,
  };
  const requests = server.routes
    .filter((route) => !NEEDS_NO_KEY.test(route))
    .map((route) => {
      const [method, pattern] = route.split(" ");
      const path = pattern.replace(/(\w+)\/:\w+/, (_, kind) => `${kind}/${named[kind] ?? "1"}`);
      return { route, method, path };
    });
  // One body with what any reading route requires.
  const source = { table: named.tables };
  const body = { sql: "SELECT 1", url: "/", name: "a", format: "csv", responseFormat: "CSV", field: "ID", source };
  const send = async ({ method, path }, headers) => {
    const init = { method, headers: { "content-type": "application/json", ...headers } };
    const answer = await fetch(server.url + path, { ...init, body: method === "POST" ? JSON.stringify(body) : null });
    await answer.body?.cancel();
    return answer.status;
  };
  return { server, requests, send };
}

test("over all routes: the read key is refused wherever a route is not listed as reading", async () => {
  const { server, requests, send } = await filled();
  const changing = requests.filter(({ route }) => !READING_ROUTES.has(route));
  expect(changing.length).toBeGreaterThan(25);
  const session = (await server.call("POST", "/user/create-api-session", {})).body.sessionKey.secret;
  for (const request of changing) {
    const statuses = [await send(request, READER), await send(request, { "x-ni-api-key": session })];
    expect(statuses, request.route).toEqual([403, 403]);
  }
  for (const request of requests) expect(await send(request, {}), request.route).toBe(401);

  const hint = "add each to api/common/reading-routes.ts";
  expect(
    changing.filter(({ method }) => method === "GET" || method === "HEAD"),
    hint,
  ).toEqual([]);
  expect([...READING_ROUTES].filter((route) => !server.routes.includes(route))).toEqual([]);
});

test("over all routes: those listed as reading answer the read key, and leave the store as it was", async () => {
  const { server, requests, send } = await filled();
  // With nothing at work in the background, any write is a route's.
  await server.place.reopen();
  await server.start({ ...KEYS, works: false });
  const state = () => [
    server.place.service.store.catalog.get("SELECT total_changes() AS changes"),
    ...["files", "segments"].map((folder) => readdirSync(join(server.root, "data", folder), { recursive: true })),
  ];
  const before = state();
  for (const request of requests.filter(({ route }) => READING_ROUTES.has(route))) {
    // A route whose request needs more than the common body may answer 400.
    expect([200, 201, 400], request.route).toContain(await send(request, READER));
    expect(state(), request.route).toEqual(before);
  }
  await server.call("DELETE", "/api/v1/views/v");
  expect(state()).not.toEqual(before);
});

test("only the read key may stand in a URL, and only in a GET", async () => {
  const server = await (await served()).start({ ...KEYS, works: false });
  const ask = async (key: string) => (await fetch(`${server.url}/api/v1/access?key=${key}`)).json();
  expect(await ask("theirs")).toEqual({ mayChange: false });
  expect(await server.get("/api/v1/access")).toEqual({ mayChange: true });
  expect((await ask("ours")).error.message).toContain("Only the read key");
  expect((await ask("theirs&key=theirs")).error.name).toBe("Tabledrop.Unauthorized");
  expect((await fetch(`${server.url}/api/v1/sql?key=theirs`, { method: "POST" })).status).toBe(401);
});

test("a read key that would protect nothing is refused at the start", async () => {
  await expect(testServer({ readKey: "a" })).rejects.toThrow("a read key but no API key");
  await expect(testServer({ apiKey: "a", readKey: "a" })).rejects.toThrow("the same as the API key");
});
