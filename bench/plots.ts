// Times what the page asks a running `serve` for: plots of a long table, of a logger's days, and of many small files.
// Usage: npm run bench:plots -- [FOLDER [PART_OF_A_NAME]]. A folder is kept, so that a later run need not ingest again.
import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Plot } from "../table/plot.ts";
import { runToEnd, tabledrop } from "./processes.ts";
import { seeded } from "./random.ts";
import { configureService, startService } from "./service.ts";
import { timed } from "./timed.ts";

const [SOAK_ROWS, DAYS, UNITS] = [5_000_000, 60, 5000];
const DAY_SECONDS = 86_400;
const ROWS_AT_ONCE = 100_000;
const START = Date.UTC(2026, 0, 1);
const RUNS = 3;
const [kept, only = ""] = process.argv.slice(2);
const root = kept ?? mkdtempSync(join(tmpdir(), "tabledrop-"));
const files = join(root, "files");
const random = seeded(1);

function writeFile(name: string, head: string, count: number, line: (at: number) => string): void {
  for (let start = 0; start < count; start += ROWS_AT_ONCE) {
    const lines = Array.from({ length: Math.min(ROWS_AT_ONCE, count - start) }, (_, at) => `${line(start + at)}\n`);
    appendFileSync(join(files, name), (start === 0 ? `${head}\n` : "") + lines.join(""));
  }
}

function writeFiles(): void {
  const time = (seconds: number): string => new Date(START + seconds * 1000).toISOString();
  const wave = (at: number, period: number): string => (Math.sin(at / period) + random() / 4).toFixed(4);
  mkdirSync(files, { recursive: true });
  writeFile("soak.csv", "time,a,b,channel", SOAK_ROWS, (n) => `${time(n)},${wave(n, 2e5)},${wave(n, 3e4)},ch${n % 4}`);
  for (let day = 0; day < DAYS; day++) {
    const first = day * DAY_SECONDS;
    writeFile(`oven${day}.csv`, "stamp,oven", DAY_SECONDS, (n) => `${time(first + n)},${wave(first + n, 1e4)}`);
  }
  for (let unit = 0; unit < UNITS; unit++) {
    const head = `Station: S${unit % 4}\nStarted: ${time(unit * 400)}\nVref: ${wave(unit, 500)} V\n\nload,out`;
    writeFile(`unit${unit}.csv`, head, 40, (n) => `${n / 4},${wave(n, 9)}`);
  }
}

const SOAK = { x: "time", y: ["a"] };
const OVEN = { x: "stamp", y: ["oven"] };
const UNIT = { x: "load", y: ["out"] };
const PLOTS: [name: string, tableId: string, plot: Partial<Plot>][] = [
  ["one line", "soak", SOAK],
  ["zoomed to an hour", "soak", { ...SOAK, zoom: [START + 1e9, START + 1e9 + 3.6e6] }],
  ["split in four", "soak", { ...SOAK, split: "channel" }],
  ["a cloud", "soak", { x: "b", y: ["a"], style: "points" }],
  ["a histogram", "soak", { ...SOAK, kind: "histogram", limits: { low: -1, high: 1 } }],
  ["all days", "datasets.oven", OVEN],
  ["the last hour", "datasets.oven", { ...OVEN, lastMs: 3.6e6 }],
  ["1,000 curves", "datasets.unit", UNIT],
  ["a histogram of the rows", "datasets.unit", { ...UNIT, kind: "histogram", split: "Station" }],
  ["a trend of the means", "datasets.unit", { ...UNIT, kind: "trend", x: "Started" }],
  ["a trend of a property", "datasets.unit", { kind: "trend", x: "Started", y: ["Vref"] }],
];

async function measure(url: string): Promise<void> {
  async function time(name: string, path: string, body?: object): Promise<void> {
    if (!name.includes(only)) return;
    const sent = body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    await timed(name, RUNS, async () => {
      const response = await fetch(`${url}/api/v1/${path}`, sent);
      const text = await response.text();
      assert(response.ok, text);
      return text;
    });
  }
  await time("the list of datasets", "dataset-summaries");
  const filters = [{ column: "Station", operation: "EQUALS", value: "S1" }];
  await time("a page of files", "datasets/unit/query-files", { filters, orderBy: { column: "Vref" } });
  for (const [name, tableId, plot] of PLOTS) {
    const defaults = { filters: [], method: "MAX_MIN", intervals: 1000, style: "lines" };
    await time(`${tableId}: ${name}`, "plots", { tableId, plot: { ...defaults, ...plot } });
  }
}

try {
  if (!existsSync(join(root, "data"))) {
    writeFiles();
    configureService(root);
    const { code, stderr } = await runToEnd(tabledrop("ingest", files, "--routine", "bench"), root);
    assert.equal(code, 0, stderr);
  }
  const service = await startService(root);
  await measure(service.url).finally(service.stop);
} finally {
  if (kept === undefined) rmSync(root, { recursive: true });
}
