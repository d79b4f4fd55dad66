// A filtered group-by over many small files: as a dataset in a running `serve`, and by DuckDB on the files themselves.
// Usage: npm run bench:datasets -- [FILES [FOLDER]]. A folder is kept, so that a later run need not ingest again.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { sqlText } from "../storage/query/sql-text.ts";
import { runToEnd, tabledrop } from "./processes.ts";
import { configureService, startService } from "./service.ts";
import { timed } from "./timed.ts";

const ROWS = 40;
const RUNS = 5;
const [count = "20000", kept] = process.argv.slice(2);
const root = kept ?? mkdtempSync(join(tmpdir(), "tabledrop-"));
const [inbox, data] = ["inbox", "data"].map((name) => join(root, name));

function writeUnit(folder: string, unit: number): string {
  const rows = Array.from(
    { length: ROWS },
    (_, step) => `${step},T${step % 8},${((unit * 37 + step * 11) % 400) / 4}\n`,
  );
  const preamble = `Serial: SN${unit}\nStation: S${unit % 4}\nResult: ${unit % 10 ? "PASS" : "FAIL"}\n\n`;
  const path = join(folder, `unit${unit}.csv`);
  writeFileSync(path, `${preamble}step,test,value\n${rows.join("")}`);
  return path;
}

function megabytes(bytes = 0): number {
  return Math.round(bytes / 1e6);
}

function sizeOf(folder: string): string {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const stats = ["", ...names].map((name) => statSync(join(folder, name)));
  const onDisk = stats.reduce((sum, { blocks }) => sum + blocks * 512, 0);
  const bytes = stats.reduce((sum, each) => sum + (each.isFile() ? each.size : 0), 0);
  return `${(onDisk / 1e6).toFixed(1)} MB on disk, ${(bytes / 1e6).toFixed(1)} MB of content`;
}

function question(source: string, filter = "step >= 8"): string {
  return `SELECT test, count(*), sum(value * 4)::BIGINT FROM ${source} WHERE ${filter} GROUP BY test ORDER BY test`;
}

async function compare(): Promise<void> {
  const service = await startService(root);
  try {
    const ask = async (filter?: string): Promise<string> => {
      const body = JSON.stringify({ sql: question("datasets.unit", filter) });
      const headers = { "content-type": "application/json" };
      const response = await fetch(`${service.url}/api/v1/sql`, { method: "POST", headers, body });
      if (!response.ok) throw new Error(await response.text());
      return ((await response.json()) as { frame: { data: string[][] } }).frame.data.join();
    };
    let units = readdirSync(inbox).length;
    const printPeaks = (when: string): void => {
      const [own, children] = [service.peakBytes(), service.childPeakBytes()].map(megabytes);
      console.log(`Peak memory ${when}: ${own} MB in serve, and ${children} MB in its SQL process`);
    };
    printPeaks("before any query");
    await timed("Tabledrop, the first query after a start", 1, ask);
    await timed("Tabledrop", RUNS, ask);
    await timed("Tabledrop, filtered by two properties", RUNS, () => ask("Result = 'FAIL' AND Serial > 'SN1'"));
    printPeaks("after these queries");
    const ours = await timed("Tabledrop, after a new file", RUNS, ask, () =>
      service.drop([writeUnit(root, units++)], ""),
    );
    printPeaks("with the new files");
    const connection = await (await DuckDBInstance.create()).connect();
    const layout =
      "skip = 5, header = false, auto_detect = false, columns = {step: 'INT', test: 'TEXT', value: 'DOUBLE'}";
    const raw = question(`read_csv(${sqlText(join(inbox, "*.csv"))}, ${layout})`);
    const read = async (): Promise<string> => (await connection.runAndReadAll(raw)).getRows().join();
    assert.equal(ours, await timed("DuckDB on the files", 3, read));
  } finally {
    await service.stop();
  }
}

try {
  if (!existsSync(data)) {
    mkdirSync(inbox, { recursive: true });
    for (let unit = 0; unit < Number(count); unit++) writeUnit(inbox, unit);
    configureService(root);
    const { code, stderr } = await runToEnd(tabledrop("ingest", inbox), root);
    assert.equal(code, 0, stderr);
  }
  await compare();
  console.log(`The files: ${sizeOf(inbox)}\nThe store: ${sizeOf(data)}`);
} finally {
  if (kept === undefined) rmSync(root, { recursive: true });
}
