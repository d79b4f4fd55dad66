// @module-tag slow
// What is particular to Redis and workers. The fault runs kill and freeze both at random.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startRedis } from "../../bench/processes.ts";
import { loadConfig } from "../../config/load.ts";
import { serviceFor } from "../../service/service.ts";
import { healthOf } from "../../service/serving/health.ts";
import { work } from "../../service/serving/work.ts";
import { orderOf, requestOf } from "../../worker/queue/orders.ts";
import { havingRedis } from "../support/needs.ts";
import { site } from "../support/site.ts";
import { csv, eventually, station } from "../support/station.ts";

test("an order carries no command and no path of this machine", () => {
  const [here, there] = [join(tmpdir(), "here"), join(tmpdir(), "there")];
  const routine = (secret) => ({
    name: "r",
    revision: "1",
    recipe: { command: { argv: [secret] }, table: { name: "t" } },
  });
  const { command } = routine("serve's").recipe;
  const order = orderOf(here, routine("serve's"), {
    file: { path: join(here, "files", "a"), name: "a.csv" },
    recipe: { command },
    output: { kind: "segments", directory: join(here, "segments"), prefix: "p" },
    scratchDirectory: join(here, "processes", "p"),
  });
  expect(JSON.stringify(order)).not.toMatch(/serve's|here/);
  const forged = { ...order, resolved: { ...order.resolved, command: { argv: ["forged"] } } };
  const [first, second] = [1, 2].map(() => requestOf(there, routine("own"), forged));
  expect(first.recipe).toEqual({ command: { argv: ["own"] } });
  expect(first.file.path).toBe(join(there, "files", "a"));
  expect(first.output.prefix).not.toBe(second.output.prefix);
  const outside = { ...order, request: { ...order.request, scratchDirectory: "../x" } };
  expect(() => requestOf(there, routine("own"), outside)).toThrow("outside the data folder");
});

test("a worker without Redis says what to set", async () => {
  const lab = await site(undefined);
  expect(await lab.command("worker")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("TABLEDROP_REDIS_URL"),
  });
});

test.each(["se#cret", "50%cret", "123/cret", "123?cret", "123#cret", "/cret"])(
  "a Redis URL with the raw password %s is refused and not shown, and is taken once it is encoded",
  async (password) => {
    const load = (written) => loadConfig({}, { TABLEDROP_REDIS_URL: `redis://user:${written}@127.0.0.1:6379/2` });
    await expect(load(password)).rejects.toThrow(/^(?!.*cret).*not a Redis URL/s);
    expect((await load(encodeURIComponent(password))).redisUrl).toContain("cret@");
  },
);

describe.runIf(havingRedis())("with Redis", () => {
  let redis: Awaited<ReturnType<typeof startRedis>>;
  beforeAll(async () => {
    redis = await startRedis(tmpdir());
  });
  afterAll(() => redis.daemon.stop());

  /** Starts the station's `serve` in this process, which spares the start of one. */
  function serveHere(lab, url = redis.url) {
    lab.service.config.redisUrl = url;
    return lab.serve();
  }

  /** The same for a worker. `said` is all that it has reported. */
  async function workHere(config: string, redisUrl = redis.url) {
    const service = serviceFor({ ...(await loadConfig({ config }, {})), redisUrl });
    onTestFinished(service.close);
    const messages = [];
    work(service, { threads: 0, report: ({ message }) => messages.push(message) });
    return { stop: service.close, said: () => messages.join() };
  }

  test("runs wait for a worker, which needs no catalog and may mount the store anywhere", async () => {
    const lab = await site(redis);
    const serve = await lab.startServe();
    lab.save("a.csv", csv(1, 2));
    await serve.says("No worker is on Redis");
    expect(lab.runs()).toMatchObject([{ status: "queued" }]);
    const mount = join(lab.root, "mount");
    mkdirSync(mount);
    for (const name of ["files", "segments", "processes"])
      symlinkSync(join(lab.root, "data", name), join(mount, name), "junction");
    lab.startWorker("--data", mount);
    await lab.holds(2);
    await serve.stop("SIGTERM");
    const client = new Redis(redis.url);
    onTestFinished(() => client.disconnect());
    // What is left expires by itself.
    const lasting = await Promise.all(
      (await client.keys("*")).map(async (key) => ((await client.pttl(key)) === -1 ? key : [])),
    );
    if (process.platform !== "win32") expect(lasting.flat()).toEqual([]);
  });

  test("a worker with another config says so and stores nothing, until a right one comes", async () => {
    const lab = await station();
    const other = join(lab.root, "other.yaml");
    writeFileSync(other, readFileSync(lab.config, "utf8").replace('"watch"', '"read":{"headerRow":"none"},"watch"'));
    const wrong = await workHere(other);
    await serveHere(lab);
    await eventually(() => expect(wrong.said()).toContain("differs from serve's"));
    lab.save("a.csv", csv(1, 2));
    await eventually(() => expect(lab.runs()[0]?.error).toContain('differs from serve\'s in the routine "bench"'));
    expect(lab.tables()).toEqual([]);
    await wrong.stop();
    await workHere(lab.config);
    await lab.holds(2);
  });

  test.skipIf(process.platform === "win32").each(["SIGKILL", "SIGSTOP"])(
    "both stop cleanly when Redis got %s",
    { tags: ["slow"] },
    async (signal) => {
      const own = await startRedis(tmpdir());
      onTestFinished(() => own.daemon.stop());
      const lab = await site(own);
      const { serve, doer } = await lab.startAll();
      own.daemon.signal(signal);
      const stopping = [serve, doer];
      if (signal === "SIGKILL") {
        stopping.push(lab.startWorker());
        for (const each of stopping) await each.says("cannot be used");
      }
      expect(await Promise.all(stopping.map((each) => each.stop("SIGTERM")))).toEqual(stopping.map(() => 0));
      expect(stopping.flatMap(({ errorLines }) => errorLines)).toEqual([]);
    },
  );

  function admin(...undo: string[]) {
    const client = new Redis(redis.url);
    onTestFinished(async () => {
      if (undo.length > 0) await client.call(...undo);
      client.disconnect();
    });
    return client;
  }

  test("a Redis that may evict is warned of, and a job that has fallen off its list is sent again", async () => {
    const client = admin("CONFIG", "SET", "maxmemory-policy", "noeviction");
    await client.config("SET", "maxmemory-policy", "allkeys-random");
    const wait =
      'const fs = require("fs"); setInterval(() => fs.existsSync("go") && process.exit(console.log("n\\n1")), 20)';
    const lab = await station({ command: [process.execPath, "-e", wait] });
    await serveHere(lab);
    await workHere(lab.config);
    await lab.heard("trouble", "allkeys-random");
    lab.save("a.csv", csv(1, 1));
    const active = `tabledrop:${lab.service.store.presence.id}-slow:active`;
    await eventually(async () => expect(await client.del(active)).toBe(1));
    writeFileSync(join(lab.root, "go"), "");
    await lab.holds(1);
    await lab.heard("trouble", "Redis has lost the job");
  });

  test("a full Redis shows in the health check, until it has room", async () => {
    const client = admin("CONFIG", "SET", "maxmemory", "0");
    const lab = await serveHere(await station());
    await workHere(lab.config);
    await eventually(() => expect(healthOf(lab.service).status).toBe("ok"));
    await client.config("SET", "maxmemory", "1");
    await lab.heard("trouble", "It is full");
    expect(healthOf(lab.service)).toMatchObject({ status: "degraded", checks: { redis: false } });
    lab.save("a.csv", csv(1, 2));
    await client.config("SET", "maxmemory", "0");
    await lab.holds(2);
  });

  test("a worker on another database does not count, and both sides say so", async () => {
    const lab = await serveHere(await station());
    const worker = await workHere(lab.config, `${redis.url}/1`);
    await lab.heard("trouble", "uses database 1, and serve uses 0");
    expect(healthOf(lab.service).checks).toMatchObject({ redis: true, workers: false });
    await eventually(() => expect(worker.said()).toContain("Give both the same URL"));
  });

  test.each(["~* resetchannels", "resetkeys &*"])(
    "a worker whose user has only %s says what to allow",
    async (rules) => {
      const client = admin("ACL", "DELUSER", "lab");
      await client.call("ACL", "SETUSER", "lab", "on", ">a%/b", "+@all", ...rules.split(" "));
      const lab = await serveHere(await station());
      const worker = await workHere(lab.config, redis.url.replace("//", "//lab:a%25%2Fb@"));
      await eventually(() => expect(worker.said()).toContain("~tabledrop:* &tabledrop:*"));
      expect(healthOf(lab.service).checks.workers).toBe(false);
      await client.call("ACL", "SETUSER", "lab", "resetkeys", "resetchannels", "~tabledrop:*", "&tabledrop:*");
      lab.save("a.csv", csv(1, 2));
      await lab.holds(2);
    },
  );

  test("two stores keep apart, also when one is a copy of the other", async () => {
    const [first, second] = [await station(), await station()];
    const worker = await workHere(first.config);
    await serveHere(first);
    await first.heard("notice", "1 worker on Redis");
    await second.service.close();
    cpSync(join(first.root, "data"), join(second.root, "data"), { recursive: true });
    await serveHere(await second.reopen());
    second.save("b.csv", csv(1, 3));
    first.save("a.csv", csv(1, 2));
    await first.holds(2);
    await second.heard("trouble", "No worker is on Redis");
    await workHere(second.config);
    await second.holds(3);
    expect(worker.said()).toContain("a.csv");
    expect(worker.said()).not.toContain("b.csv");
  });
});
