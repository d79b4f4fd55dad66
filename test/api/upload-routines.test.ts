// @module-tag slow
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { tabledrop } from "../../bench/processes.ts";
import { csv, eventually } from "../support/station.ts";
import { FILES, formOf, served } from "./served.ts";

/** Waits for the file `go`, fetches its file, and notes what it got. */
const LOADER = `
const fs = require("node:fs");
const { SYSTEMLINK_HTTP_URI: url, SYSTEMLINK_API_KEY: key } = process.env;
fs.appendFileSync("started", process.pid + "\\n");
(async () => {
  while (!fs.existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 10));
  const answer = await fetch(url + "${FILES}/files/" + process.argv[1].slice(3) + "/data", { headers: { "x-ni-api-key": key } });
  if (!answer.ok) process.exit(1);
  fs.appendFileSync("loaded", await answer.text());
})();`;
const node = (script, ...rest) => [process.execPath, "-e", script, ...rest];
const LOADS = { run: node(LOADER, "id={fileId}") };

const go = (server) => writeFileSync(join(server.root, "go"), "");
const noted = (server, name) =>
  existsSync(join(server.root, name)) ? readFileSync(join(server.root, name), "utf8") : "";
const started = (server, count) => eventually(() => expect(noted(server, "started").match(/\n/g)).toHaveLength(count));

test("an upload starts every routine that takes uploads and its name", async () => {
  const server = await (
    await served(
      { name: "all" },
      { name: "csv", watch: undefined, files: "*.csv", pathFields: "{station}/{serial}.csv" },
      { name: "other", watch: undefined, files: "*.tdms" },
      { name: "folder", watch: "more", upload: false },
    )
  ).start({ watches: true });
  await server.call("POST", `${FILES}/upload-files?workspace=lab`, formOf({ file: ["A/SN1.CSV", csv(1, 3)] }));
  await server.holds(3, 3);
  expect(server.runs().map(({ routine }) => routine)).toEqual(["all", "csv"]);
  expect(server.tables().map(({ workspace }) => workspace)).toEqual(["lab", "lab"]);
  expect(server.tables().map(({ properties }) => properties.serial)).toContain("SN1");
});

test("a program gets the file's id, the URL and the key, for an upload, a watched file and ingest", async () => {
  const server = await (await served(LOADS)).start({ apiKey: "a long secret", watches: true });
  go(server);
  expect((await server.load("a.csv", "one\n")).body).toMatchObject({ runs: [{ status: "succeeded" }], tables: [] });
  server.write("b.csv", "two\n");
  await eventually(() => expect(noted(server, "loaded")).toBe("one\ntwo\n"));
  writeFileSync(join(server.root, "c.csv"), "three\n");
  const [program, ...args] = tabledrop("ingest", join(server.root, "c.csv"), "--config", server.config);
  await execa(program, args, { env: { TABLEDROP_API_KEY: "a long secret" } });
  expect(noted(server, "loaded")).toBe("one\ntwo\nthree\n");
});

test("a program needs a server", async () => {
  expect((await (await served(LOADS)).ingest("a.csv", "x")).error).toContain("Start `tabledrop serve`");
});

test("a program can fetch a file that was deleted while it waited", async () => {
  const server = await (await served(LOADS)).start();
  const id = await server.upload("a.csv", "one\n");
  await server.call("DELETE", `${FILES}/files/${id}`);
  go(server);
  await server.holds();
  expect([noted(server, "loaded"), server.runs()[0].status]).toEqual(["one\n", "succeeded"]);
  await eventually(() => expect(server.stored("files")).toEqual([]));
});

test("a program that a stop cuts off runs again", async () => {
  const server = await (await served(LOADS)).start();
  await server.upload("a.csv", "one\n");
  await started(server, 1);
  await server.reopen();
  expect(() => process.kill(Number(noted(server, "started")), 0)).toThrow();
  go(server);
  await server.start();
  await server.holds();
  await started(server, 2);
  expect([noted(server, "loaded"), server.runs()[0].status]).toEqual(["one\n", "succeeded"]);
});

test("a backlog of programs holds up no small file", async () => {
  const server = await (
    await served({ ...LOADS, files: "*.nb" }, { name: "csv", watch: undefined, files: "*.csv" })
  ).start();
  await Promise.all(Array.from({ length: 40 }, (_, at) => server.upload(`${at}.nb`, "x")));
  expect((await server.load("a.csv", csv(1, 3))).status).toBe(201);
  await started(server, 2);
});

test.each([
  {
    why: "exits with an error",
    run: node('console.error("no " + process.env.SYSTEMLINK_API_KEY); process.exitCode = 3 // hunter2'),
    says: /exited with code 3.*\n.*output ended:\nno \[API key\]$/,
  },
  { why: "is missing", run: ["no-such-program", "hunter2"], says: /no such program/ },
  { why: "hangs", run: { argv: node("setInterval(() => {}, 99)"), timeoutMs: 200 }, says: /did not finish in 0.2 s/ },
])("a program that $why fails its run, and gives away no secret", async ({ run, says }) => {
  const server = await (await served({ run })).start({ apiKey: "hunter2" });
  const { status, body, bytes } = await server.load("a.csv", "x");
  expect([status, body.error.message]).toEqual([422, expect.stringMatching(says)]);
  expect(bytes.toString()).not.toContain("hunter2");
});
