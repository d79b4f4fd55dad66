// A filtered group-by over many small files: as a dataset, and by DuckDB on the files themselves.
// Usage: npm run bench:datasets -- [FILES [FOLDER]]. A folder is kept, so that a later run need not ingest again.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { ingest } from "../service/runs/ingest.ts";
import { openService } from "../service/service.ts";
import { querySql } from "../service/sql/query.ts";
import { sqlText } from "../storage/query/sql-text.ts";
import { formatRow } from "../table/format.ts";

const ROWS = 40;
const RUNS = 3;
const [count = "20000", kept] = process.argv.slice(2);
const root = kept ?? mkdtempSync(join(tmpdir(), "tabledrop-"));
const [files, data] = ["files", "data"].map((name) => join(root, name));

function writeFiles(): void {
  mkdirSync(files, { recursive: true });
  for (let unit = 0; unit < Number(count); unit++) {
    const rows = Array.from(
      { length: ROWS },
      (_, step) => `${step},T${step % 8},${((unit * 37 + step * 11) % 400) / 4}\n`,
    );
    const preamble = `Serial: SN${unit}\nStation: S${unit % 4}\nResult: ${unit % 10 ? "PASS" : "FAIL"}\n\n`;
    writeFileSync(join(files, `unit${unit}.csv`), `${preamble}step,test,value\n${rows.join("")}`);
  }
}

function megabytesIn(folder: string): string {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  return (paths.reduce((sum, path) => sum + statSync(path).size, 0) / 1e6).toFixed(1);
}

/** Prints the best time, and returns the answer. */
async function timed(name: string, answer: () => Promise<string>): Promise<string> {
  let [best, result] = [Number.POSITIVE_INFINITY, ""];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    result = await answer();
    best = Math.min(best, performance.now() - start);
  }
  console.log(`${name}: ${(best / 1000).toFixed(2)} s`);
  return result;
}

function question(source: string): string {
  return `SELECT test, count(*), sum(value * 4)::BIGINT FROM ${source} WHERE step >= 8 GROUP BY test ORDER BY test`;
}

const isNew = !existsSync(data);
const service = await openService({ data });
try {
  if (isNew) writeFiles();
  if (isNew) await ingest(service, [files]);
  const ours = await timed("Tabledrop", async () => {
    const { batches } = await querySql(service, question("datasets.unit"), { timeoutSeconds: 600 });
    return batches.flatMap((batch) => Array.from({ length: batch.rowCount }, (_, row) => formatRow(batch, row))).join();
  });
  const connection = await (await DuckDBInstance.create()).connect();
  const layout =
    "skip = 5, header = false, auto_detect = false, columns = {step: 'INT', test: 'TEXT', value: 'DOUBLE'}";
  const raw = question(`read_csv(${sqlText(join(files, "*.csv"))}, ${layout})`);
  const theirs = await timed("DuckDB on the files", async () => (await connection.runAndReadAll(raw)).getRows().join());
  if (ours !== theirs) throw new Error(`The answers differ: ${ours} and ${theirs}`);
  console.log(`The files have ${megabytesIn(files)} MB, and the store ${megabytesIn(data)} MB.`);
} finally {
  await service.close();
  if (kept === undefined) rmSync(root, { recursive: true });
}
