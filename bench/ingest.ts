import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { checksumFile } from "../storage/disk/checksum.ts";
import { Floor } from "./floor.ts";
import { INPUTS, inputFiles } from "./inputs.ts";
import { type Conversion, type Peer, startPeers } from "./peers.ts";
import { startService, syncFile } from "./service.ts";

export interface IngestOptions {
  inputs: string[];
  scale: number;
  seed: number;
  /** How often each reader is timed, after a run that warms it up. The best counts. */
  runs: number;
  /** Where inputs are kept between runs of the benchmark. */
  cache: string;
  python: string;
  withPeers: boolean;
}

interface Figure {
  input: string;
  bytes: number;
  seconds: number;
  peers: Map<string, number>;
  /** What it would add to a peer's time to copy, hash and sync as Tabledrop does. */
  choreSeconds: number;
  /** The floor, without and with its scan. */
  floorSeconds: [number, number];
  storedBytes: number;
  duckDbBytes?: number;
  peakBytes?: number;
}

function sizeOf(paths: readonly string[]): number {
  return paths.reduce((sum, path) => sum + statSync(path).size, 0);
}

function filesIn(folder: string): string[] {
  return readdirSync(folder).map((name) => join(folder, name));
}

async function timeChores(files: readonly [string, string][], hasOutput: boolean): Promise<number> {
  const start = performance.now();
  for (const [path, out] of files) {
    copyFileSync(path, `${out}.copy`);
    await checksumFile(path);
    syncFile(`${out}.copy`);
    if (hasOutput) syncFile(out);
  }
  return (performance.now() - start) / 1000;
}

async function measure(
  input: string,
  peers: readonly Peer[],
  floor: Floor,
  { cache, scale, seed, runs }: IngestOptions,
): Promise<Figure> {
  const files = await inputFiles(cache, input, scale, seed);
  const { rows, dialect = {} } = INPUTS[input];
  const folder = mkdtempSync(join(cache, "run-"));
  const service = await startService(folder);
  const figure: Figure = {
    input,
    bytes: sizeOf(files),
    seconds: Infinity,
    peers: new Map(),
    choreSeconds: Infinity,
    floorSeconds: [Infinity, Infinity],
    storedBytes: 0,
  };
  const checked = (name: string, conversion: Conversion): number => {
    if (conversion.rows === Math.round(rows * scale)) return conversion.seconds;
    throw new Error(`${name} read ${conversion.rows} rows of ${input}.`);
  };
  const able = new Set(peers.filter((peer) => input !== "tdms" && peer.reads(files[0], dialect)));
  try {
    // The readers take turns, so that a slow spell of the machine falls on all of them.
    for (let run = 0; run <= runs; run++) {
      const seconds = checked("Tabledrop", await service.drop(files));
      if (run === 0) figure.storedBytes = sizeOf(filesIn(join(folder, "data", "segments")));
      else figure.seconds = Math.min(figure.seconds, seconds);
      for (const [at, scans] of [false, true].entries()) {
        const out = mkdtempSync(join(folder, "floor-"));
        figure.floorSeconds[at] = Math.min(
          figure.floorSeconds[at],
          await floor.time(files, figure.storedBytes, scans, out),
        );
        rmSync(out, { recursive: true });
      }
      for (const peer of able) {
        const out = join(folder, `${peer.name}-${run}`);
        mkdirSync(out);
        const pairs = files.map((path, at): [string, string] => [path, join(out, `${at}.parquet`)]);
        try {
          const own = checked(peer.name, await peer.convert(pairs, dialect));
          if (peer.name === "DuckDB") figure.duckDbBytes = sizeOf(filesIn(out));
          if (run > 0) figure.peers.set(peer.name, Math.min(figure.peers.get(peer.name) ?? Infinity, own));
          if (run > 0)
            figure.choreSeconds = Math.min(figure.choreSeconds, await timeChores(pairs, filesIn(out).length > 0));
        } catch (error) {
          console.error(`${peer.name} cannot read ${input}: ${(error as Error).message.split("\n")[0]}`);
          able.delete(peer);
        }
        // After thousands of deletions, ext4 is slow to make files for some seconds, which would fall on the next reader.
        if (files.length === 1) rmSync(out, { recursive: true });
      }
    }
    return { ...figure, peakBytes: service.peakBytes() };
  } finally {
    await service.stop();
    rmSync(folder, { recursive: true });
  }
}

function rowOf(figure: Figure): string {
  const { input, bytes, seconds, peers, choreSeconds, floorSeconds, storedBytes, duckDbBytes, peakBytes } = figure;
  const fastest = Math.min(...peers.values());
  const times = (ratio: number): string => (Number.isFinite(ratio) ? `${ratio.toFixed(2)}×` : "");
  const megabytes = (size: number | undefined): string => (size === undefined ? "" : `${Math.round(size / 1e6)} MB`);
  const others = [...peers].sort((a, b) => a[1] - b[1]).map(([name, own]) => `${name} ${own.toFixed(2)}`);
  const cells = [
    input,
    megabytes(bytes),
    seconds.toFixed(3),
    others.join(", "),
    times(fastest / seconds),
    times((fastest + choreSeconds) / seconds),
    ...floorSeconds.map((least) => times(fastest / least)),
  ];
  return `| ${[...cells, times(storedBytes / (duckDbBytes ?? Number.NaN)), megabytes(peakBytes)].join(" | ")} |`;
}

/** Times each input from "complete in the watched folder" to "rows durable and queryable", beside the peers. */
export async function benchIngest(options: IngestOptions): Promise<void> {
  const { peers, leftOut, close } = await startPeers(options.python);
  const floor = new Floor();
  try {
    if (leftOut.length > 0) console.log(`Left out, because ${options.python} lacks them: ${leftOut.join(", ")}.\n`);
    console.log(
      "| Input | Size | Seconds | Peers | Against the fastest | If it also copied, hashed and synced | At best, storing alone | At best, with a bare scan | Stored size against DuckDB's | Peak memory |",
    );
    console.log("|---|--:|--:|---|--:|--:|--:|--:|--:|--:|");
    for (const input of options.inputs)
      console.log(rowOf(await measure(input, options.withPeers ? peers : [], floor, options)));
  } finally {
    close();
    await floor.close();
  }
}
