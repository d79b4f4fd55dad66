// Times what a person waits for: one small file, a whole command, `ingest` beside the folder, and a log that grows.
import { appendFileSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { inputFiles } from "./inputs.ts";
import { startService, syncFile } from "./service.ts";
import { median, report, timeCommand } from "./timing.ts";

const cache = join(tmpdir(), "tabledrop-bench");
const GIGABYTE_SCALE = 7;
const LEAST_THREADED_SCALE = 0.015;
const WARM_UP_MS = 4_000;

async function smallFile(folder: string): Promise<void> {
  const files = await inputFiles(cache, "many", 1, 1);
  const service = await startService(join(folder, "served"));
  const seconds: number[] = [];
  for (const file of files.slice(0, 40)) {
    seconds.push((await service.drop([file])).seconds);
    await delay(30);
  }
  await service.stop();
  report("A small file, from complete to queryable (median of 40)", median(seconds));
  const medianOf = (...args: string[]): number => median(Array.from({ length: 9 }, () => timeCommand(folder, ...args)));
  report("`ingest` of a small file, whole process", timeCommand(folder, "ingest", files[0]));
  report("`preview` of a small file, whole process (median of 9)", medianOf("preview", files[0]));
  report("`tables`, whole process (median of 9)", medianOf("tables"));
}

/** The seconds of the first two drops into a `serve` that has been idle since its start. */
async function firstDrops(folder: string, files: readonly string[]): Promise<number[]> {
  const service = await startService(folder);
  try {
    await delay(WARM_UP_MS);
    return [(await service.drop(files)).seconds, (await service.drop(files)).seconds];
  } finally {
    await service.stop();
  }
}

async function coldIngest(folder: string): Promise<void> {
  const runs = [1, 2, 3];
  const bestIngest = (path: string, store: string): number =>
    Math.min(...runs.map((run) => timeCommand(folder, "ingest", path, "--data", `${store}-${run}`)));
  // Just large enough to be given threads.
  const [least] = await inputFiles(cache, "long", LEAST_THREADED_SCALE, 1);
  report("`ingest` of 2 MB, whole process, which is its start-up (best of 3)", bestIngest(least, "least"));
  for (const input of ["long", "wide", "many", "xlsx"]) {
    const files = await inputFiles(cache, input, 1, 1);
    report(`\`ingest\` of ${input}, whole process (best of 3)`, bestIngest(dirname(files[0]), input));
    const drops: number[][] = [];
    for (const run of runs) drops.push(await firstDrops(join(folder, `served-${input}-${run}`), files));
    report(`The same as the first drop into a new \`serve\` (best of 3)`, Math.min(...drops.map(([first]) => first)));
    report("As its second drop (best of 3)", Math.min(...drops.map(([, second]) => second)));
  }
}

async function growingLog(folder: string): Promise<void> {
  const [source] = await inputFiles(cache, "long", GIGABYTE_SCALE, 1);
  const log = join(folder, basename(source));
  copyFileSync(source, log);
  syncFile(log);
  report("`ingest` of a 1 GB log", timeCommand(folder, "ingest", log));
  const [, line] = readFileSync((await inputFiles(cache, "many", 1, 1))[0], "utf8").split("\n");
  appendFileSync(log, `${line.replace("2026", "2036")}\n`);
  report("The same, after it grew by a line", timeCommand(folder, "ingest", log));
}

mkdirSync(cache, { recursive: true });
console.log("| What | Milliseconds |\n|---|--:|");
for (const bench of [smallFile, coldIngest, growingLog]) {
  const folder = mkdtempSync(join(cache, "run-"));
  await bench(folder).finally(() => rmSync(folder, { recursive: true }));
}
