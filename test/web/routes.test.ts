import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { served } from "../api/served.ts";
import { csv, eventually } from "../support/station.ts";

const PLOT = { x: "n", y: ["n"], filters: [], method: "MAX_MIN", intervals: 10, style: "lines" };

async function withTable(content = csv(1, 3)) {
  const server = await (await served()).start({ apiKey: "key" });
  const table = (await server.load("a.csv", content)).body.tables[0].id;
  const prepare = (format: string, query = {}) =>
    server.call("POST", "/api/v1/downloads", { name: "größe", format, source: { table, ...query } });
  const scratch = () =>
    readdirSync(join(server.root, "data", "processes"), { recursive: true }).filter((name) =>
      /download\.|\.tmp/.test(name),
    );
  return { server, table, prepare, scratch };
}

test("the page and its files need no key, and its routes do", async () => {
  const { server } = await withTable();
  const index = await fetch(server.url);
  expect(index.headers.get("content-security-policy")).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self';/,
  );
  const [, script] = /src="\.(.+?)"/.exec(await index.text());
  const { status, headers } = await fetch(server.url + script);
  expect([status, headers.get("content-type")]).toEqual([200, "text/javascript; charset=utf-8"]);
  expect((await fetch(`${server.url}/api/v1/panels`)).status).toBe(401);
  expect((await fetch(`${server.url}/api/v1/downloads`, { method: "POST" })).status).toBe(401);
});

test("panels outlast a restart, in their order, and name only columns that there are", async () => {
  const { server, table: tableId } = await withTable();
  const pin = (title: string, plot = PLOT) => server.call("POST", "/api/v1/panels", { tableId, title, plot });
  const pinned = [];
  for (let n = 0; n < 11; n++) pinned.push((await pin(`panel ${n}`)).body);
  expect((await pin("bad", { ...PLOT, y: ["nope"] })).body.error.message).toContain('There is no column "nope"');
  const remove = async () => (await server.call("DELETE", `/api/v1/panels/${pinned[0].id}`)).status;
  expect([await remove(), await remove()]).toEqual([204, 404]);
  await server.place.reopen();
  await server.start({ apiKey: "key" });
  expect((await server.get("/api/v1/panels")).panels).toEqual(pinned.slice(1));
});

test("a download's link works once, and leaves no file behind", async () => {
  const { server, prepare, scratch } = await withTable();
  const { url } = (await prepare("parquet")).body;
  expect(scratch()).toHaveLength(1);
  const first = await fetch(server.url + url);
  expect(decodeURIComponent(first.headers.get("content-disposition"))).toContain("UTF-8''größe.parquet");
  expect(await first.text()).toMatch(/^PAR1.*PAR1$/s);
  expect((await fetch(server.url + url)).status).toBe(404);
  await eventually(() => expect(scratch()).toEqual([]));
});

test("a download that cannot be made is refused before there is a link", async () => {
  const { prepare, scratch } = await withTable(`n,v\n1,a\n2,${"x".repeat(40_000)}\n`);
  expect((await prepare("csv", { columns: ["nope"] })).body.error.message).toContain('There is no column "nope"');
  expect((await prepare("xlsx")).body.error.message).toContain("a spreadsheet cell holds");
  expect(scratch()).toEqual([]);
});
