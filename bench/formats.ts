// Times the job on each further format, beside a Python reader. Inputs that are in the folder already are used again.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { BookType } from "@e965/xlsx";
import { createJobRunner } from "../jobs/run/runner.ts";
import { timeJob } from "./steps-job.ts";

const SCRIPT = join(import.meta.dirname, "../../bench/formats.py");
const WORKBOOKS: Record<string, BookType> = {
  xls: "biff8",
  xlsb: "xlsb",
  ods: "ods",
  spreadsheetml: "xlml",
  html: "html",
};
const NAMES = [...Object.keys(WORKBOOKS), "zip", "parquet", "stdf", "teststand", "atml", "openhtf"];
const SHEET_ROWS = 20_000;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    python: { type: "string", default: "python3" },
    folder: { type: "string", default: join(tmpdir(), "tabledrop-bench-formats") },
    scale: { type: "string", default: "1" },
    runs: { type: "string", default: "3" },
    "no-peers": { type: "boolean" },
  },
});

function python(...args: string[]): string {
  return execFileSync(options.python, [SCRIPT, ...args], { encoding: "utf8" }).trim();
}

function makeWorkbook(path: string, bookType: BookType): void {
  const { utils, write }: typeof import("@e965/xlsx") = createRequire(import.meta.url)("@e965/xlsx");
  const readings = (row: number): number[] =>
    [1, 2, 3, 4, 5, 6].map((at) => Math.round(33_000 + 999 * Math.sin(row * at)) / 1e4);
  const rows = Array.from({ length: SHEET_ROWS * Number(options.scale) }, (_, row) => [
    row,
    ...readings(row),
    row % 3 ? "idle" : "load",
  ]);
  const sheet = utils.aoa_to_sheet([["n", "v1", "v2", "v3", "v4", "v5", "v6", "state"], ...rows]);
  writeFileSync(path, write(utils.book_new(sheet), { bookType, type: "buffer", bookSST: true, compression: true }));
}

mkdirSync(options.folder, { recursive: true });
const runner = createJobRunner();
for (const name of positionals.length > 0 ? positionals : NAMES) {
  const path = join(options.folder, `times-${options.scale}.${name}`);
  if (!existsSync(path)) {
    if (name in WORKBOOKS) makeWorkbook(path, WORKBOOKS[name]);
    if (!(name in WORKBOOKS) || name === "ods") python("make", name, path, options.scale);
  }
  const seconds: number[] = [];
  while (seconds.length < Number(options.runs)) seconds.push((await timeJob(runner, path, [])).seconds);
  const peer = options["no-peers"] ? "" : `; ${python("read", name, path)} s`;
  const megabytes = (statSync(path).size / 1e6).toFixed(1);
  if (seconds.length > 0) console.log(`${name}, ${megabytes} MB: ${Math.min(...seconds).toFixed(2)} s${peer}`);
}
const { user, system } = process.cpuUsage();
console.log(`Processor time, without child processes: ${((user + system) / 1e6).toFixed(1)} s`);
console.log(`Peak memory, without child processes: ${Math.round(process.resourceUsage().maxRSS / 1000)} MB`);
await runner.close();
