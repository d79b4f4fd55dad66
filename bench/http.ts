// Times the DataFrame routes of a running `serve` from outside, beside bare DuckDB on the same Parquet files.
import { mkdtempSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { DuckDBInstance } from "@duckdb/node-api";
import { createTable } from "../storage/catalog/tables.ts";
import { sqlText } from "../storage/query/sql-text.ts";
import { Store } from "../storage/store.ts";
import { arrowBody, type BenchColumn, benchColumns, jsonBody } from "./http-tables.ts";
import { type BenchService, startService } from "./service.ts";

const ARROW = "application/vnd.apache.arrow.stream";
const KEPT_BYTES = 1 << 24;
/** Quick requests are timed this many times as often, and their median counts. */
const QUICK_REPEATS = 7;

interface HttpBenchOptions {
  scale: number;
  seed: number;
  runs: number;
}

interface Bench extends HttpBenchOptions {
  folder: string;
  service: BenchService;
  store: Store;
}

/** Posts, and gives the answer's text. Only the start of a long one is kept. */
function post({ service }: Bench, path: string, body: object, type = "application/json"): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", headers: { "content-type": type } };
    request(`${service.url}/nidataframe/v1${path}`, options, (response) => {
      const kept: Buffer[] = [];
      let size = 0;
      response.on("error", reject).on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size <= KEPT_BYTES) kept.push(chunk);
      });
      response.on("end", () => {
        const text = Buffer.concat(kept).toString();
        if ((response.statusCode ?? 500) < 300) resolve(text);
        else reject(new Error(`${path}: ${text}`));
      });
    })
      .on("error", reject)
      .end(body instanceof Uint8Array ? body : JSON.stringify(body));
  });
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Milliseconds, in ascending order, after a warm-up. */
async function timings(runs: number, work: (run: number) => Promise<unknown>): Promise<number[]> {
  await work(0);
  const all: number[] = [];
  while (all.length < runs) all.push(await timed(() => work(all.length + 1)));
  return all.sort((a, b) => a - b);
}

function report(what: string, figure: string, target: string): void {
  console.log(`| ${what} | ${figure} | ${target} |`);
}

async function reportQuick(bench: Bench, what: string, path: string, body: object, targetMs: number): Promise<void> {
  const all = await timings(bench.runs * QUICK_REPEATS, () => post(bench, path, body));
  report(what, `${all[all.length >> 1].toFixed(1)} ms`, `${targetMs} ms`);
}

async function create(bench: Bench, columns: readonly BenchColumn[]): Promise<string> {
  const typed = columns.map((column, at) => ({ ...column, columnType: at === 0 ? "INDEX" : "NORMAL" }));
  return JSON.parse(await post(bench, "/tables", { columns: typed })).id;
}

/** Fills a table with Arrow appends of `rowsAtOnce` rows, and a second one with JSON. Returns the first one's id. */
async function benchAppends(
  bench: Bench,
  label: string,
  columns: BenchColumn[],
  rowCount: number,
  rowsAtOnce: number,
): Promise<string> {
  const rate = (rows: number, ms: number): string => `${((rows * columns.length) / ms / 1000).toFixed(1)}M cells/s`;
  const id = await create(bench, columns);
  let total = 0;
  for (let first = 0; first < rowCount; first += rowsAtOnce) {
    const body = await arrowBody(columns, first, Math.min(rowsAtOnce, rowCount - first));
    if (first === 0) await post(bench, `/tables/${await create(bench, columns)}/data`, body, ARROW);
    total += await timed(() => post(bench, `/tables/${id}/data`, body, ARROW));
  }
  report(`${label}: Arrow append with ZSTD`, rate(rowCount, total), "20M");
  const jsonRows = Math.ceil(Math.min(rowsAtOnce, rowCount) / 4);
  const body = jsonBody(columns, jsonRows);
  const [best] = await timings(bench.runs, async () =>
    post(bench, `/tables/${await create(bench, columns)}/data`, body),
  );
  report(`${label}: JSON append`, rate(jsonRows, best), "3M");
  return id;
}

/** Appends two rows at a time to a table of 1,000: after its rows, or with times that lie among theirs. */
async function benchSmallAppends(bench: Bench): Promise<void> {
  const [time, ...others] = benchColumns(4, bench.seed);
  const bodyOf = (rowCount: number, timeOf: (row: number) => number): Uint8Array =>
    jsonBody([{ ...time, value: timeOf }, ...others], rowCount);
  const cases: [string, (run: number, row: number) => number][] = [
    ["after the others", (run, row) => 1e6 + run * 2 + row],
    ["among the others", (run, row) => 1 + run * 1000 + row * 1500],
  ];
  for (const [what, timeOf] of cases) {
    const path = `/tables/${await create(bench, [time, ...others])}/data`;
    await post(
      bench,
      path,
      bodyOf(1000, (row) => row * 1000),
    );
    const append = (run: number): Promise<string> =>
      post(
        bench,
        path,
        bodyOf(2, (row) => timeOf(run, row)),
      );
    const all = await timings(bench.runs * QUICK_REPEATS, append);
    report(`An append of two rows, ${what}`, `${all[all.length >> 1].toFixed(1)} ms`, "");
  }
}

async function benchScans(bench: Bench, label: string, id: string): Promise<void> {
  using _lease = bench.store.lease();
  const { table, directory, segments } = bench.store.unleasedSnapshot(id);
  const rows = `read_parquet([${segments.map(({ name }) => sqlText(join(directory, name)))}])`;
  const instance = await DuckDBInstance.create();
  const duck = await instance.connect();
  await duck.run("SET TimeZone = 'UTC'; SET parquet_metadata_cache = true");
  /** Both sides get the run's number, to ask something new each time where an answer could be remembered. */
  async function compare(
    what: string,
    target: number,
    route: string,
    ask: (run: number) => [object, ...string[]],
  ): Promise<void> {
    const [ours] = await timings(bench.runs, (run) => post(bench, `/tables/${id}/${route}`, ask(run)[0]));
    const [bare] = await timings(bench.runs, async (run) => {
      const [, ...statements] = ask(run);
      for (const sql of statements) (await duck.runAndReadAll(sql)).getRowsJson();
    });
    const figure = `${ours.toFixed(0)} ms, DuckDB ${bare.toFixed(0)} ms: ${(ours / bare).toFixed(2)}×`;
    report(`${label}: ${what}`, figure, `${target}×`);
  }
  await compare("filter", 1.2, "query-data", (run) => {
    const value = `95.0${run}`;
    const matching = `FROM ${rows} WHERE v0 > ${value}`;
    const filters = [{ column: "v0", operation: "GREATER_THAN", value }];
    return [{ filters, take: 100 }, `${matching} LIMIT 100`, `SELECT count(*) ${matching}`];
  });
  await compare("sort", 1.2, "query-data", () => [
    { orderBy: [{ column: "v1" }], take: 100 },
    `FROM ${rows} ORDER BY v1, time LIMIT 100`,
  ]);
  const [jump] = await timings(bench.runs, (run) => {
    const skip = Math.floor(table.rowCount * (0.5 + run / 100));
    return post(bench, `/tables/${id}/query-data`, { orderBy: [{ column: "v1" }], skip, take: 100 });
  });
  report(`${label}: sorted, a jump to the middle`, `${jump.toFixed(0)} ms`, "");
  await compare("decimation", 1.2, "query-decimated-data", () => [
    { columns: ["time", "v0"], decimation: { method: "MAX_MIN", intervals: 1000, yColumns: ["v0"] } },
    `SELECT arg_min(time, v0), min(v0), arg_max(time, v0), max(v0)
     FROM (SELECT time, v0, (row_number() OVER () - 1) * 1000 // ${table.rowCount} AS part FROM ${rows})
     GROUP BY part ORDER BY part`,
  ]);
  const peak = (): string => ((bench.service.peakBytes() ?? Number.NaN) / 1e6).toFixed(0);
  const peakBefore = peak();
  await compare("CSV export", 2, "export-data", () => [
    { responseFormat: "CSV" },
    `COPY (FROM ${rows}) TO ${sqlText(join(bench.folder, "bare.csv"))}`,
  ]);
  report(`${label}: peak memory before and after the exports`, `${peakBefore} MB, ${peak()} MB`, "flat");
  duck.closeSync();
  instance.closeSync();
}

async function benchTable(
  bench: Bench,
  width: number,
  rowCount: number,
  take: number,
  targetMs: number,
): Promise<void> {
  const label = `${rowCount.toLocaleString("en-US")} × ${width}`;
  const id = await benchAppends(
    bench,
    label,
    benchColumns(width - 4, bench.seed),
    rowCount,
    Math.ceil(10_000_000 / width),
  );
  const path = `/tables/${id}/query-data`;
  await reportQuick(bench, `${label}: first page of ${take}`, path, { take }, targetMs);
  const { continuationToken } = JSON.parse(await post(bench, path, { skip: Math.floor(rowCount * 0.9), take: 1 }));
  await reportQuick(bench, `${label}: deep page of ${take}`, path, { take, continuationToken }, targetMs);
  await benchScans(bench, label, id);
}

async function benchListing(bench: Bench, count: number): Promise<void> {
  const { catalog } = bench.store;
  const columns = benchColumns(4, bench.seed).map(({ name, dataType }, at) => ({
    name,
    dataType,
    columnType: at === 0 ? ("INDEX" as const) : ("NORMAL" as const),
    properties: {},
  }));
  catalog.write(() => {
    for (let at = 0; at < count; at++) {
      const properties = { station: `S${at % 10}` };
      createTable(catalog, { name: `run-${(at * 7919) % count}`, columns, properties, supportsAppend: false });
    }
  });
  const time = (what: string, query: object): Promise<void> =>
    reportQuick(bench, `${count.toLocaleString("en-US")} tables: ${what}`, "/query-tables", query, 20);
  await time("first page of 1,000", {});
  for (const orderBy of ["NAME", "NUMBER_OF_ROWS", "ROWS_MODIFIED_AT"]) {
    const { continuationToken } = JSON.parse(
      await post(bench, "/query-tables", { orderBy, take: Math.min(10_000, count >> 1) }),
    );
    await time(`later page of 1,000 by ${orderBy}`, { orderBy, continuationToken });
  }
  await time("page of 100 by a property", { filter: 'properties["station"] = "S3"', take: 100 });
  await time("a filter that no table passes", { filter: 'name.Contains("none")' });
}

async function benchHttp(options: HttpBenchOptions): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "tabledrop-bench-http-"));
  const service = await startService(folder);
  const bench: Bench = { ...options, folder, service, store: new Store(join(folder, "data")) };
  const scaled = (count: number): number => Math.ceil(count * options.scale);
  try {
    console.log("| HTTP | Measured | Target |\n|---|---|---|");
    await benchSmallAppends(bench);
    await benchListing(bench, scaled(100_000));
    await benchTable(bench, 8, scaled(10_000_000), 500, 15);
    await benchTable(bench, 2_500, scaled(8_000), 100, 300);
  } finally {
    bench.store.close();
    await service.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

const number = { type: "string", default: "1" } as const;
const { values } = parseArgs({ options: { scale: number, seed: number, runs: { ...number, default: "3" } } });
await benchHttp({ scale: Number(values.scale), seed: Number(values.seed), runs: Number(values.runs) });
