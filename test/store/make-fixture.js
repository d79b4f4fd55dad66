// Makes test/fixtures/store-VERSION: a store with one of everything that can be stored, and what it answers.
// Run `npm run build && node test/store/make-fixture.js VERSION` at a release that stores something new.
// A fixture that has been released is never made again.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Daemon, freePort, runToEnd, tabledrop, until } from "../../dist/bench/processes.js";
import { Catalog } from "../../dist/storage/catalog/catalog.js";

assert.match(process.argv[2] ?? "", /^[\d.]+$/, "Give the version.");
const target = join(import.meta.dirname, "../fixtures", `store-${process.argv[2]}`);
assert(!existsSync(target), `${target} is there already.`);
const root = mkdtempSync(join(tmpdir(), "tabledrop-fixture-"));
const [TABLES, FILES, RESULTS] = [
  "/nidataframe/v1/tables",
  "/nifile/v1/service-groups/Default",
  "/nitestmonitor/v2/results",
];

const routines = [
  { name: "plain", upload: true, files: "!*.bin" },
  { name: "rigs", pathFields: "{rig}/*.csv", table: { append: true } },
  { name: "logger", table: { append: true, index: "n", onDuplicate: "skip" } },
  {
    name: "strict",
    read: { columns: { n: "INT32" }, onBadRow: "reject" },
    table: { index: "n" },
    result: { serialNumber: "{stem}" },
  },
].map((routine) => ({ watch: `inbox/${routine.name}`, settleMs: 50, ...routine }));
const config = { http: { port: 0 }, routines };
let serve;
let url;

async function start(more) {
  writeFileSync(join(root, "tabledrop.yaml"), JSON.stringify({ ...config, ...more }));
  serve = new Daemon(tabledrop("serve"), root);
  ({ url } = JSON.parse(await serve.says('"listening"')));
}

async function call(method, path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const sent = isJson ? { body: JSON.stringify(body), headers: { "content-type": "application/json" } } : { body };
  const response = await fetch(url + path, { method, ...sent });
  const text = await response.text();
  assert(response.ok, `${path}: ${text}`);
  return response.headers.get("content-type")?.startsWith("application/json") ? JSON.parse(text) : text;
}

async function drop(name, content, write = writeFileSync) {
  const from = serve.lines.length;
  mkdirSync(dirname(join(root, "inbox", name)), { recursive: true });
  write(join(root, "inbox", name), content);
  return JSON.parse(await serve.says('"finished"', from)).run;
}

async function upload(name, content, metadata) {
  const form = new FormData();
  form.set("file", new Blob([content]), name);
  form.set("metadata", JSON.stringify(metadata));
  return (await call("POST", `${FILES}/upload-files`, form)).uri.split("/").at(-1);
}

async function fillFromFolders() {
  const first = await drop("plain/unit.csv", "Serial: SN-1\n\ntime,volts [V]\n2026-03-14T09:30:00Z,3.31\n");
  const edit = {
    name: "renamed",
    properties: { note: "edited" },
    columns: [{ name: "time", properties: { role: "x" } }],
  };
  await call("PATCH", `${TABLES}/${first.tableIds[0]}`, edit);
  await drop("plain/unit.csv", "2026-03-14T09:30:01Z,3.29\n", appendFileSync);
  await drop("plain/reused.csv", "n,v\n1,first unit\n");
  await drop("plain/reused.csv", "n,v\n2,second unit\n");
  await drop("plain/final-test.xlsx", join(import.meta.dirname, "../../examples/final-test.xlsx"), (to, from) =>
    cpSync(from, to),
  );
  await drop(
    "plain/long.csv",
    `n,note\n${Array.from({ length: 220 }, (_, n) => `${n},${"x".repeat(10_000)}\n`).join("")}`,
  );
  await call("DELETE", `${TABLES}/${(await drop("plain/deleted.csv", "n,v\n1,deleted\n")).tableIds[0]}`);
  const runs = [];
  for (const rig of ["A", "B", "C", "D", "E"])
    runs.push(await drop(`rigs/${rig}/day.csv`, `step,volts\n1,1.5\n2,${runs.length}.25\n`));
  const catalog = new Catalog(join(root, "data", "catalog.sqlite"));
  await until("a merge", () => catalog.get("SELECT 1 FROM segments WHERE json_array_length(spans) > 3"));
  catalog.close();
  await call("POST", `/api/v1/runs/${runs[1].id}/undo`);
  await drop("logger/first.csv", "n,v\n1,a\n2,b\n");
  await drop("logger/second.csv", "n,v\n2,b\n3,c\n");
  await drop("strict/SN-7.csv", "n,v\n1,a\ntwo,b\n3,c\n");
  assert.equal((await drop("strict/failed.csv", "other,v\n1,a\n")).status, "failed");
}

async function fillOverHttp() {
  const types = ["BOOL", "INT32", "INT64", "FLOAT32", "FLOAT64", "STRING", "TIMESTAMP"];
  const columns = [
    { name: "key", dataType: "INT64", columnType: "INDEX", properties: { unit: "1" } },
    ...types.map((dataType) => ({ name: dataType.toLowerCase(), dataType, columnType: "NULLABLE" })),
  ];
  const data = [
    [
      "9223372036854775807",
      "true",
      "2147483647",
      "9007199254740993",
      "0.1",
      "0.30000000000000004",
      'µ, "Ω"\n温',
      "2026-03-14T09:30:00.123Z",
    ],
    ["-9223372036854775808", "false", "-2147483648", "-1", "-Infinity", "NaN", "", "1969-12-31T23:59:59.999Z"],
    ["0", ...types.map(() => null)],
  ];
  const fileId = await upload("photo.bin", "no routine takes this", { kind: "attachment" });
  await call("POST", `${FILES}/files/${fileId}/update-metadata`, {
    replaceExisting: false,
    properties: { seen: "yes" },
  });
  await call("DELETE", `${FILES}/files/${await upload("gone.bin", "deleted", {})}`);
  await upload("uploaded.csv", "n,v\n1,uploaded\n", { line: "A" });
  await serve.says("uploaded.csv -> ");
  const result = {
    programName: "End of line",
    status: { statusType: "PASSED" },
    keywords: ["k"],
    properties: { p: "q" },
    fileIds: [fileId],
  };
  const [{ id: testResultId }] = (await call("POST", RESULTS, { results: [result] })).results;
  const { id } = await call("POST", TABLES, { name: "types", columns, properties: { line: "A" }, testResultId });
  for (const row of data) await call("POST", `${TABLES}/${id}/data`, { frame: { data: [row] } });
  const closed = await call("POST", TABLES, { name: "closed", columns: columns.slice(0, 2) });
  await call("POST", `${TABLES}/${closed.id}/data`, { frame: { data: [["1", "true"]] }, endOfData: true });
  await call("POST", TABLES, { name: "empty", columns, workspace: "11111111-2222-4333-8444-555555555555" });
  const filters = [{ column: "bool", operation: "EQUALS", value: "true" }];
  const plot = { x: "key", y: ["float64"], filters, method: "MAX_MIN", intervals: 100, style: "lines" };
  await call("POST", "/api/v1/panels", { tableId: id, title: "Pinned", plot });
}

/** Enough small files to be bundled and packed, and all that users can say of their dataset. */
async function fillDataset() {
  const folder = join(root, "inbox/plain/cells");
  mkdirSync(folder);
  for (let cell = 0; cell < 40; cell++) {
    const rows = `1,${cell === 7 ? "OL" : "3.5"},ERR\n2,3.25,${cell}.5\n3,3,2.5\n`;
    writeFileSync(
      join(folder, `cell${cell}.csv`),
      `Serial: C${cell}\n\nt,${cell < 39 ? "Vout" : "Uout"},amps\n${rows}`,
    );
  }
  const from = serve.lines.length;
  await until("the cells", () => serve.lines.slice(from).filter((line) => line.includes('"finished"')).length === 40);
  const [{ id: run }] = (await call("GET", "/api/v1/runs")).runs.filter(({ file }) => file === "cells/cell7.csv");
  await call("POST", "/api/v1/lessons", { run, options: { nulls: ["ERR"] }, only: true });
  await call("PATCH", "/api/v1/datasets/cell", { name: "cells", aliases: { Uout: "Vout" } });
  const sql = "SELECT t, avg(Vout) AS mean FROM datasets.cells GROUP BY t ORDER BY t";
  await call("PUT", "/api/v1/views/means", { sql });
  const plot = { x: "t", y: ["mean"], filters: [], method: "MAX_MIN", intervals: 100, style: "lines" };
  await call("POST", "/api/v1/panels", { sql, title: "Means", plot });
  const catalog = new Catalog(join(root, "data", "catalog.sqlite"));
  await until("a bundle", () => catalog.get("SELECT 1 FROM bundles"));
  await until("packed copies", () => catalog.get("SELECT 1 FROM packed_copies"), 120_000);
  catalog.close();
}

/** Each GET, with its answer. The long file's rows and bytes are left to the test, which knows them. */
async function answers() {
  const paths = [TABLES, `${FILES}/files`, RESULTS, "/api/v1/runs", "/api/v1/panels", "/niuser/v1/workspaces"];
  const [{ tables }, { availableFiles }, , { runs }] = await Promise.all(paths.map((path) => call("GET", path)));
  paths.push(
    ...["datasets", "lessons", "views", "exports/datasets.cells.csv", "exports/views.means.csv"].map(
      (path) => `/api/v1/${path}`,
    ),
    ...tables.filter(({ name }) => name !== "long").map(({ id }) => `${TABLES}/${id}/data?take=10000`),
    ...availableFiles.filter(({ size }) => size < 1000).map(({ id }) => `${FILES}/files/${id}/data`),
    ...runs.filter(({ rejectCount }) => rejectCount > 0).map(({ id }) => `/api/v1/runs/${id}/rejects`),
  );
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await call("GET", path)])));
}

await start();
await fillFromFolders();
await fillOverHttp();
await fillDataset();
await serve.stop("SIGTERM");
// With no Redis to reach, a run stays queued.
await start({ redisUrl: `redis://127.0.0.1:${await freePort()}` });
await upload("queued.csv", "n,v\n1,queued\n", {});
const answered = await answers();
await serve.stop("SIGTERM");
assert.equal((await runToEnd(tabledrop("backup", join(target, "data")), root)).code, 0);
writeFileSync(join(target, "tabledrop.yaml"), `${JSON.stringify(config, null, 2)}\n`);
writeFileSync(join(target, "answers.json"), `${JSON.stringify(answered, null, 1)}\n`);
rmSync(root, { recursive: true });
