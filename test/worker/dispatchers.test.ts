// @module-tag slow
// What must hold whether `serve` does the jobs itself or sends them through Redis.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startRedis } from "../../bench/processes.ts";
import { havingRedis } from "../support/needs.ts";
import { site } from "../support/site.ts";
import { csv, eventually } from "../support/station.ts";

const ENDLESS = "SELECT count(*) AS n FROM input, range(1000000000000) r WHERE v = 'hang1' AND hash(r.range) % 7 = n";

/** A command that runs `code`, with the file's text in `text`, and then prints the file. */
const program = (code) => [
  process.execPath,
  "-e",
  `const fs = require("fs"), text = fs.readFileSync(process.argv[1], "utf8"); ${code}; fs.writeFileSync(1, text)`,
];

describe.each([
  { mode: "embedded", isPossible: true },
  { mode: "BullMQ", isPossible: havingRedis() },
])("$mode", ({ mode, isPossible }) => {
  const it = test.runIf(isPossible);
  let redis: Awaited<ReturnType<typeof startRedis>> | undefined;
  beforeAll(async () => {
    if (mode === "BullMQ" && isPossible) redis = await startRedis(tmpdir());
  });
  afterAll(() => redis?.daemon.stop());

  it("files become tables, grow, are saved anew, append, go through steps and commands, or fail", async () => {
    const stream = [{ "table-to-stream": {} }, { "stream-to-table": { schema: { table: "a" } } }];
    const lab = await site(
      redis,
      { name: "each", watch: "inbox/each" },
      { name: "all", watch: "inbox/all", pathFields: "{rig}/*.csv", table: { append: true } },
      { name: "own", watch: "inbox/own", command: program("") },
      { name: "shaped", watch: "inbox/shaped", steps: stream },
      { name: "indexed", watch: "inbox/indexed", table: { index: "n" } },
    );
    const { serve, doer } = await lab.startAll();
    lab.save("each/a.csv", csv(1, 2));
    await lab.holds(2);
    appendFileSync(lab.path("each/a.csv"), "3,a3\n");
    await lab.holds(3);
    lab.save("each/a.csv", csv(1, 4).replaceAll("\n", "\r\n"));
    await lab.holds(4);
    lab.save("each/big.csv", csv(1, 200_000));
    await lab.holds(4, 200_000);
    for (const rig of ["A", "B"]) lab.write(`all/${rig}/x.csv`, csv(1, 1, rig));
    await lab.holds(4, 200_000, 2);
    expect((await lab.rows("all", ["rig", "v"])).sort()).toEqual(["A,A1", "B,B1"]);
    lab.save("own/o.csv", csv(1, 5));
    await lab.holds(4, 200_000, 2, 5);
    lab.save("shaped/s.csv", csv(7, 7));
    await lab.holds(4, 200_000, 2, 5, 1);
    expect(await lab.rows("s", ["n", "v"])).toEqual(["7,a7"]);
    // A fault in the file fails at once, with its place.
    lab.save("indexed/bad.csv", "n,v\n1,x\n1,y\n");
    await serve.says("bad.csv:3");
    expect(lab.runs().filter(({ routine }) => routine === "indexed")).toMatchObject([
      { status: "failed", fault: { file: "bad.csv", line: 3 } },
    ]);
    expect(serve.lines.join()).not.toContain("Trying again");
    expect(await lab.command("serve")).toMatchObject({ code: 1, stderr: expect.stringContaining("Another") });
    if (process.platform !== "win32") expect([await serve.stop("SIGTERM"), await doer.stop("SIGTERM")]).toEqual([0, 0]);
    expect([...serve.errorLines, ...doer.errorLines]).toEqual([]);
  });

  it("a job that hangs fails at its limit, and blocks no other", async () => {
    // The limit binds the good file too, whose process can take 3 s to start on a busy machine.
    const lab = await site(redis, { timeoutMs: 7000, steps: [{ sql: ENDLESS }] });
    await lab.startAll();
    lab.save("hang.csv", csv(1, 1, "hang"));
    await eventually(() => expect(lab.runs()).toMatchObject([{ status: "running" }]));
    lab.save("a.csv", csv(1, 2));
    await lab.holds(1);
    const [hung, other] = lab.runs();
    expect(hung).toMatchObject({
      status: "failed",
      error: expect.stringMatching(/did not finish in 7 s.*timeoutMs/s),
    });
    expect(other.finishedAt < hung.finishedAt).toBe(true);
  });

  it("a file that kills what runs it fails in the end, and the others are stored", async () => {
    const lab = await site(redis, { command: program('if (text.includes("kill")) process.kill(process.ppid, 9)') });
    let { doer } = await lab.startAll();
    lab.save("kill.csv", csv(1, 1, "kill"));
    for (const name of ["a", "b", "c"]) lab.save(`${name}.csv`, csv(1, 2));
    const { catalog } = lab.service.store;
    const crashes = () => catalog.get("SELECT crashes FROM runs WHERE file = 'kill.csv'")?.crashes;
    await eventually(() => {
      // Every crash costs a start, so after two the count skips ahead.
      if (crashes() === 2) catalog.run("UPDATE runs SET crashes = 9 WHERE file = 'kill.csv'");
      if (doer.hasEnded) doer = redis ? lab.startWorker() : lab.start("serve");
      expect(lab.runs().filter(({ finishedAt }) => finishedAt)).toHaveLength(4);
    });
    await lab.holds(2, 2, 2);
    expect(lab.runs().find(({ file }) => file === "kill.csv").error).toContain("crashed 10 times");
  });

  it("backlogs on a command and a query that never end delay no other routine", async () => {
    const lab = await site(
      redis,
      { name: "stuck", files: "stuck*", command: program("setInterval(() => {}, 1000)") },
      { name: "endless", files: "endless*", steps: [{ sql: ENDLESS }] },
      { name: "plain", files: "plain*" },
      { name: "own", files: "own*", command: program("") },
      { name: "query", files: "query*", steps: [{ sql: "SELECT * FROM input" }] },
    );
    const { serve, doer } = await lab.startAll();
    for (let at = 0; at < 100; at++)
      for (const name of ["stuck", "endless"]) lab.save(`${name}${at}.csv`, csv(1, 1, "hang"));
    await eventually(() => expect(lab.runs()).toHaveLength(200));
    for (const name of ["plain", "own", "query"]) lab.save(`${name}.csv`, csv(1, 2));
    await eventually(() =>
      expect(
        lab
          .tables()
          .map(({ name }) => name)
          .sort(),
      ).toEqual(["own", "plain", "query"]),
    );
    await Promise.all([doer, serve].map((each) => each.stop("SIGTERM")));
  });

  test.runIf(isPossible && process.platform !== "win32").each([
    { how: "dies of it", handler: "" },
    { how: "exits with an error", handler: 'process.on("SIGINT", () => process.exit(1));' },
    {
      how: "exits with 0 and half its rows",
      handler: 'process.on("SIGINT", () => process.exit(console.log("n\\n1")));',
    },
  ])("a command that gets the signal to stop too, and $how, is run again", async ({ handler }) => {
    const code = `const fs = require("fs"); ${handler}
      if (fs.existsSync("pid")) console.log("n\\n1\\n2");
      else setInterval(() => {}, 1000), fs.writeFileSync("pid", String(process.pid))`;
    const lab = await site(redis, { command: [process.execPath, "-e", code] });
    const { doer } = await lab.startAll();
    lab.save("a.csv", csv(1, 1));
    const pid = () => Number(readFileSync(join(lab.root, "pid"), "utf8"));
    await eventually(() => expect(pid()).toBeGreaterThan(0));
    process.kill(pid(), "SIGINT");
    expect(await doer.stop("SIGINT")).toBe(0);
    await eventually(() => expect(lab.runs()).toMatchObject([{ status: "queued" }]));
    if (redis) lab.startWorker();
    else lab.start("serve");
    await lab.holds(2);
  });

  it("takes a changed config, keeps the old one in place of a wrong one, and stores no file again", async () => {
    const lab = await site(redis);
    const { serve, doer } = await lab.startAll();
    const bench = { name: "bench", watch: "inbox", settleMs: 15 };
    const change = async (routines, event) => {
      const from = [serve.lines.length, doer.lines.length];
      lab.configure({ routines });
      await doer.says('"config-', from[1]);
      return JSON.parse(await serve.says(event, from[0])).msg;
    };
    const nulls = { ...bench, read: { nulls: ["a1"] } };
    const added = [nulls, { ...bench, name: "other", watch: "other" }];
    expect(await change(added, "config-changed")).toContain("retry --routine bench");
    lab.save("a.csv", csv(1, 2));
    await lab.holds(2);
    expect(await lab.rows("a")).toEqual(["1,", "2,a2"]);
    lab.save("../other/b.csv", csv(1, 3));
    await lab.holds(2, 3);

    expect(await change([{ ...nulls, wacth: "x" }], "config-error")).toContain('Did you mean "watch"?');
    expect((await (await serve.get("/api/v1/routines")).json()).configError).toContain("wacth");
    expect((await (await serve.get("/healthz")).json()).checks.config).toBe(false);

    const renamed = { ...nulls, name: "rig" };
    expect(await change([renamed], "config-error")).toMatch(/1 file in .* again, with 2 rows.*renamedFrom: "bench"/s);
    lab.save("c.csv", csv(1, 4));
    await lab.holds(2, 3, 4);

    await change([{ ...renamed, renamedFrom: "bench" }], "config-changed");
    appendFileSync(lab.path("a.csv"), "3,a3\n");
    await lab.holds(3, 3, 4);
    expect(lab.runs().map(({ routine }) => routine)).toEqual(["rig", "other", "rig", "rig"]);
    expect([...serve.errorLines, ...doer.errorLines]).toEqual([]);
  });

  it("a small file does not wait behind large ones", async () => {
    const wait = 'while (!fs.existsSync("go")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)';
    const lab = await site(
      redis,
      { name: "large", files: "large*", command: program(`${wait}; fs.writeFileSync(1, "n\\n1\\n"); process.exit()`) },
      { name: "small", files: "small*" },
    );
    await lab.startAll();
    const large = csv(1, 100_000);
    for (let at = 0; at < 4; at++) lab.save(`large${at}.csv`, large);
    await eventually(() => expect(lab.runs()).toHaveLength(4));
    lab.save("small.csv", csv(1, 3));
    await eventually(() => expect(lab.tables().map(({ name }) => name)).toEqual(["small"]));
    writeFileSync(join(lab.root, "go"), "");
    await lab.holds(3, 1, 1, 1, 1);
  });
});
