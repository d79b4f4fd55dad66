// What many files cost: with and without workers, at a restart, and in one table. `node dist/bench/scale.js` runs it.
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { openService } from "../service/service.ts";
import { queryPage } from "../service/tables/query.ts";
import type { PageQuery } from "../table/query.ts";
import { Daemon, hasRedis, runToEnd, startRedis, tabledrop, until, works } from "./processes.ts";
import { seeded } from "./random.ts";

const HEADER = "serial,volts,amps,state\n";
const PATIENCE_MS = 3_600_000;
/** Long enough for two scans of a large folder. */
const IDLE_MS = 150_000;
/** Linux counts CPU time in hundredths of a second. */
const MS_PER_TICK = 10;

const random = seeded(1);

function rows(count: number): string {
  const row = (): string =>
    `SN${Math.floor(random() * 1e6)},${(random() * 5).toFixed(4)},${random().toFixed(5)},PASS\n`;
  return Array.from({ length: count }, row).join("");
}

function writeFiles(folder: string, count: number, text: (at: number) => string): void {
  mkdirSync(folder, { recursive: true });
  for (let at = 0; at < count; at++) writeFileSync(join(folder, `${at}.csv`), text(at));
}

/** NaN where there is no /proc. */
function procNumber({ pid }: Daemon, file: string, pick: (text: string) => number): number {
  return process.platform === "linux" ? pick(readFileSync(`/proc/${pid}/${file}`, "utf8")) : Number.NaN;
}

function cpuMs(daemon: Daemon): number {
  return procNumber(daemon, "stat", (text) => {
    const [user, system] = text.split(") ")[1].split(" ").slice(11, 13).map(Number);
    return (user + system) * MS_PER_TICK;
  });
}

function megabytes(daemon: Daemon, key: "VmHWM" | "VmRSS"): string {
  return `${procNumber(daemon, "status", (text) => Number(new RegExp(`${key}:\\s*(\\d+)`).exec(text)?.[1]) / 1000).toFixed(0)} MB`;
}

async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Waits until `serve` has logged this many more runs, and forgets its log. */
function finished(serve: Daemon, count: number): Promise<unknown> {
  let left = count;
  const look = (): boolean => {
    for (const line of serve.lines.splice(0)) {
      if (line.includes('"level":"error"')) throw new Error(line);
      if (line.includes('"event":"finished"')) left--;
    }
    return left <= 0;
  };
  return until("the runs", look, PATIENCE_MS);
}

function configure(root: string, routine: object, redisUrl?: string): void {
  const routines = [{ name: "bench", watch: "inbox", ...routine }];
  writeFileSync(join(root, "tabledrop.yaml"), JSON.stringify({ http: { port: 0 }, redisUrl, routines }));
}

interface Cost {
  seconds: number;
  cpuMs: number;
}

/** The best of three drops of each load, after one to warm up. `workers` lists the arguments of each. */
async function costs(root: string, loads: string[][], workers: string[][]): Promise<Cost[]> {
  mkdirSync(root);
  const redis = workers.length > 0 ? await startRedis(root) : undefined;
  configure(root, { settleMs: 0 }, redis?.url);
  const serve = new Daemon(tabledrop("serve"), root);
  const all = [serve, ...workers.map((args) => new Daemon(tabledrop("worker", ...args), root))];
  if (redis) all.push(redis.daemon);
  const totalCpuMs = (): number => all.reduce((sum, daemon) => sum + cpuMs(daemon), 0);
  await serve.says(redis ? `"${workers.length} worker` : '"ready"');
  const best: Cost[] = [];
  for (const [at, texts] of loads.entries()) {
    const tries: Cost[] = [];
    for (let round = 0; round < 4; round++) {
      writeFiles(join(root, "staging"), texts.length, (file) => texts[file]);
      const before = totalCpuMs();
      renameSync(join(root, "staging"), join(root, "inbox", `${at}-${round}`));
      tries.push({ seconds: await secondsOf(() => finished(serve, texts.length)), cpuMs: totalCpuMs() - before });
    }
    best.push(tries.slice(1).sort((a, b) => a.seconds - b.seconds)[0]);
  }
  for (const daemon of all) await daemon.stop();
  rmSync(root, { recursive: true });
  return best;
}

async function benchWorkers(root: string, scale: number): Promise<void> {
  if (!hasRedis()) return console.log("Left out, because there is no redis-server.");
  const small = Array.from({ length: Math.ceil(2_000 * scale) }, () => HEADER + rows(200));
  const large = Array<string>(Math.ceil(16 * scale)).fill(HEADER + rows(1_000_000));
  const oneThread = ["--threads", "1"];
  const setups: [string, string[][]][] = [
    ["embedded", []],
    ["1 worker", [[]]],
    ["1 worker of 1 thread", [oneThread]],
    ["2 workers of 1 thread", [oneThread, oneThread]],
  ];
  console.log(`${small.length} files of 200 rows, and ${large.length} of ${(large[0].length / 1e6).toFixed(0)} MB\n`);
  console.log("| Jobs run on | Small files/s | ms per file | CPU ms per file, all processes | Large files, MB/s |");
  console.log("|---|---|---|---|---|");
  for (const [at, [name, workers]] of setups.entries()) {
    const [few, big] = await costs(join(root, String(at)), [small, large], workers);
    const perFile = [few.seconds * 1000, few.cpuMs].map((ms) => (ms / small.length).toFixed(2));
    const rate = (large.length * large[0].length) / 1e6 / big.seconds;
    console.log(`| ${[name, (small.length / few.seconds).toFixed(0), ...perFile, rate.toFixed(0)].join(" | ")} |`);
  }
}

async function benchRestart(root: string, scale: number): Promise<void> {
  const count = Math.ceil(100_000 * scale);
  configure(root, {});
  writeFiles(join(root, "inbox"), count, () => HEADER + rows(5));
  const first = new Daemon(tabledrop("serve"), root);
  const took = await secondsOf(() => finished(first, count));
  console.log(
    `${count} files that wait at the start: stored in ${took.toFixed(0)} s, peak ${megabytes(first, "VmHWM")}`,
  );
  await first.stop("SIGTERM");
  console.log(`catalog: ${(statSync(join(root, "data", "catalog.sqlite")).size / 1e6).toFixed(0)} MB`);

  // A folder is listed in name order, so the scan finds this file last.
  configure(root, { settleMs: 0 });
  writeFileSync(join(root, "inbox", "last.csv"), HEADER + rows(5));
  const serve = new Daemon(tabledrop("serve"), root);
  const restart = await secondsOf(() => serve.says("last.csv"));
  console.log(`restart, until the last file of the scan is stored: ${restart.toFixed(1)} s, ${cpuMs(serve)} ms of CPU`);
  await delay(20_000);
  const before = cpuMs(serve);
  await delay(IDLE_MS * scale);
  const share = (100 * (cpuMs(serve) - before)) / (IDLE_MS * scale);
  console.log(`idle: ${share.toFixed(1)}% of a core, ${megabytes(serve, "VmRSS")}`);
  for (const args of [["query", "last"], ["verify"], ["backup", "backup"]]) {
    const seconds = await secondsOf(async () => {
      const { code, stderr } = await runToEnd(tabledrop(...args), root);
      if (code !== 0) throw new Error(stderr);
    });
    console.log(`tabledrop ${args.join(" ")}: ${seconds.toFixed(1)} s`);
  }
  await serve.stop("SIGTERM");
  if (works("strace", "true")) console.log(`known files that a restart opens: ${await openedAtRestart(root)}`);
}

async function openedAtRestart(root: string): Promise<number> {
  writeFileSync(join(root, "inbox", "later.csv"), HEADER + rows(5));
  const trace = ["strace", "-D", "-f", "--seccomp-bpf", "-e", "trace=openat", "-o", "opens"];
  const serve = new Daemon([...trace, ...tabledrop("serve")], root);
  await serve.says("later.csv");
  await serve.stop("SIGTERM");
  const opens = readFileSync(join(root, "opens"), "utf8");
  if (!opens.includes("inbox/later.csv")) throw new Error("The trace has missed the new file.");
  return opens.match(/inbox\/\d+\.csv/g)?.length ?? 0;
}

const QUERIES: Record<string, PageQuery> = {
  "first page": { take: 100 },
  filter: { take: 100, filters: [{ column: "volts", operation: "GREATER_THAN", value: "4.999" }] },
  sort: { take: 100, orderBy: [{ column: "amps", descending: true }] },
};

async function benchAppends(root: string, scale: number): Promise<void> {
  const texts = Array.from({ length: Math.ceil(10_000 * scale) }, () => rows(100));
  configure(root, { settleMs: 0, pathFields: "{table}/*.csv", table: { name: "{table}", append: true } });
  writeFiles(join(root, "inbox", "once"), 1, () => HEADER + texts.join(""));
  const serve = new Daemon(tabledrop("serve"), root);
  await finished(serve, 1);
  // In small lots, so that merging goes on between them as it does over a day.
  mkdirSync(join(root, "inbox", "appended"));
  for (let from = 0; from < texts.length; from += 100) {
    const lot = texts.slice(from, from + 100);
    for (const [at, text] of lot.entries()) {
      writeFileSync(join(root, "next"), HEADER + text);
      renameSync(join(root, "next"), join(root, "inbox", "appended", `${from + at}.csv`));
    }
    await finished(serve, lot.length);
  }
  await delay(3_000);
  await serve.stop("SIGTERM");
  const service = await openService({ config: join(root, "tabledrop.yaml") });
  const segments = (table: string): number => service.store.unleasedSnapshot(table).segments.length;
  console.log(
    `${texts.length} appends of 100 rows, in ${segments("appended")} segments; at once, ${segments("once")}\n`,
  );
  console.log("| Query | Appended, ms | At once, ms | Ratio |\n|---|---|---|---|");
  for (const [name, query] of Object.entries(QUERIES)) {
    const best = { appended: Number.POSITIVE_INFINITY, once: Number.POSITIVE_INFINITY };
    for (let round = 0; round < 20; round++) {
      for (const table of ["appended", "once"] as const)
        best[table] = Math.min(best[table], 1000 * (await secondsOf(() => queryPage(service, table, query))));
    }
    console.log(
      `| ${name} | ${best.appended.toFixed(1)} | ${best.once.toFixed(1)} | ${(best.appended / best.once).toFixed(2)} |`,
    );
  }
  await service.close();
}

const PARTS: Record<string, (root: string, scale: number) => Promise<void>> = {
  workers: benchWorkers,
  restart: benchRestart,
  appends: benchAppends,
};

/** `scale` multiplies the numbers of files. */
export async function benchScale(parts: string[] = Object.keys(PARTS), scale = 1): Promise<void> {
  for (const part of parts) {
    const root = mkdtempSync(join(tmpdir(), "tabledrop-scale-"));
    console.log(`\n## ${part}\n`);
    await PARTS[part](root, scale).finally(() => rmSync(root, { recursive: true, force: true }));
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const program = new Command("node dist/bench/scale.js")
    .argument("[parts...]", `some of: ${Object.keys(PARTS).join(", ")}`, Object.keys(PARTS))
    .option("--scale <n>", "multiplies the numbers of files", Number, 1)
    .parse();
  const [parts]: string[][] = program.processedArgs;
  for (const part of parts) if (!Object.hasOwn(PARTS, part)) program.error(`There is no part "${part}".`);
  await benchScale(parts, program.opts().scale);
}
