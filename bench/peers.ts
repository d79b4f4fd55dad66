import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { DuckDBInstance } from "@duckdb/node-api";
import ExcelJS from "exceljs";
import { sqlText } from "../storage/query/sql-text.ts";
import type { BenchInput } from "./inputs.ts";

type Dialect = NonNullable<BenchInput["dialect"]>;

export interface Conversion {
  seconds: number;
  rows: number;
}

/** Another reader, which converts each file to Parquet. It rejects if it cannot read the input. */
export interface Peer {
  name: string;
  reads(path: string, dialect: Dialect): boolean;
  convert(files: [path: string, out: string][], dialect: Dialect): Promise<Conversion>;
}

export interface Peers {
  peers: Peer[];
  leftOut: string[];
  close(): void;
}

const PYTHON_PEERS = ["pyarrow", "polars", "calamine"];
const isWorkbook = (path: string): boolean => path.endsWith(".xlsx");

function duckDbReader(path: string, { delimiter, decimal, encoding, timeFormat, linesAbove }: Dialect): string {
  if (path.endsWith(".jsonl")) return `read_json(${sqlText(path)})`;
  const options = Object.entries({
    delim: delimiter,
    decimal_separator: decimal,
    encoding,
    timestampformat: timeFormat,
    ...(linesAbove && { skip: String(linesAbove), header: "false" }),
  });
  return `read_csv(${[sqlText(path), ...options.flatMap(([key, value]) => (value ? `${key} = ${sqlText(value)}` : []))].join(", ")})`;
}

const duckDb: Peer = {
  name: "DuckDB",
  // Its xlsx reader is an extension that must be downloaded.
  reads: (path) => !isWorkbook(path),
  async convert(files, dialect) {
    const instance = await DuckDBInstance.create(":memory:");
    const connection = await instance.connect();
    try {
      const start = performance.now();
      let rows = 0;
      for (const [path, out] of files)
        rows += (await connection.run(`COPY (FROM ${duckDbReader(path, dialect)}) TO ${sqlText(out)}`)).rowsChanged;
      return { seconds: (performance.now() - start) / 1000, rows };
    } finally {
      connection.closeSync();
      instance.closeSync();
    }
  },
};

/** It only parses, since it writes no Parquet. */
const excelJs: Peer = {
  name: "exceljs",
  reads: isWorkbook,
  async convert([[path]]) {
    const start = performance.now();
    let rows = -1;
    for await (const sheet of new ExcelJS.stream.xlsx.WorkbookReader(path, {
      sharedStrings: "cache",
      styles: "cache",
    })) {
      for await (const _ of sheet) rows++;
    }
    return { seconds: (performance.now() - start) / 1000, rows };
  },
};

/** DuckDB and exceljs, and those of the Python readers that `python` has. */
export async function startPeers(python: string): Promise<Peers> {
  const child = spawn(python, [fileURLToPath(new URL("../../bench/peers.py", import.meta.url))], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const started = await once(child, "spawn").then(
    () => lines.next(),
    () => undefined,
  );
  const installed: string[] = started?.value ? JSON.parse(started.value) : [];
  const inPython = installed.map(
    (name): Peer => ({
      name,
      // pyarrow's time formats have no fraction of a second, and it would leave that column as text.
      reads: (path, { timeFormat }) =>
        isWorkbook(path) === (name === "calamine") && !(timeFormat && name === "pyarrow"),
      async convert(files, dialect) {
        child.stdin.write(`${JSON.stringify({ peer: name, files, dialect })}\n`);
        const answer = JSON.parse((await lines.next()).value);
        if (answer.error) throw new Error(answer.error);
        return answer;
      },
    }),
  );
  return {
    peers: [duckDb, excelJs, ...inPython],
    leftOut: PYTHON_PEERS.filter((name) => !installed.includes(name)),
    close: () => child.kill(),
  };
}
