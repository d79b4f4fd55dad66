import { spawn } from "node:child_process";
import { on, once } from "node:events";
import {
  closeSync,
  copyFileSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Conversion } from "./peers.ts";

export const CLI = fileURLToPath(new URL("../cli/main.js", import.meta.url));

/** A running `tabledrop serve`, with default settings but for `settleMs: 0`. */
export interface BenchService {
  url: string;
  /** Times the files from complete in the watched folder to committed. Their names get `prefix`, by default a new one. */
  drop(files: readonly string[], prefix?: string): Promise<Conversion>;
  /** The process's peak resident memory, where the system tells it. */
  peakBytes(): number | undefined;
  /** The same for its living child processes together. */
  childPeakBytes(): number | undefined;
  stop(): Promise<void>;
}

export function syncFile(path: string): void {
  const descriptor = openSync(path, "r+");
  fsyncSync(descriptor);
  closeSync(descriptor);
}

function peakBytesOf(pid: number | string | undefined): number | undefined {
  const status = `/proc/${pid}/status`;
  return existsSync(status) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1]) * 1024 : undefined;
}

export function configureService(folder: string, more = ""): void {
  writeFileSync(
    join(folder, "tabledrop.yaml"),
    `http: { port: 0 }\nroutines:\n  - { name: bench, watch: inbox, upload: true, settleMs: 0${more} }\n`,
  );
}

export async function startService(folder: string, more?: string): Promise<BenchService> {
  const [inbox, staging] = [join(folder, "inbox"), join(folder, "staging")];
  for (const path of [inbox, staging]) mkdirSync(path, { recursive: true });
  configureService(folder, more);
  const child = spawn(process.execPath, [CLI, "serve"], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  // `on` holds any number of lines, so the service never waits for a reader of its log.
  const log = on(createInterface({ input: child.stdout }), "line", { close: ["close"] });
  const next = async (event: string): Promise<{ url: string; landings: { rowCount: number }[] }> => {
    for (let line = await log.next(); !line.done; line = await log.next()) {
      const entry = JSON.parse(line.value[0]);
      if (entry.level === "error") throw new Error(entry.msg);
      if (entry.event === event) return entry;
    }
    throw new Error("The service stopped.");
  };
  const { url } = await next("listening");
  await next("ready");
  let drops = 0;

  return {
    url,
    async drop(files, prefix = `${++drops}-`) {
      const names = files.map((path) => prefix + basename(path));
      for (const [at, path] of files.entries()) copyFileSync(path, join(staging, names[at]));
      // Otherwise the service's first sync would pay for writing the benchmark's own copies.
      for (const name of names) syncFile(join(staging, name));
      const start = performance.now();
      for (const name of names) renameSync(join(staging, name), join(inbox, name));
      let rows = 0;
      for (const _ of names) for (const { rowCount } of (await next("finished")).landings) rows += rowCount;
      return { seconds: (performance.now() - start) / 1000, rows };
    },
    peakBytes: () => peakBytesOf(child.pid),
    childPeakBytes() {
      const list = `/proc/${child.pid}/task/${child.pid}/children`;
      const pids = existsSync(list) ? (readFileSync(list, "utf8").match(/\d+/g) ?? []) : undefined;
      return pids && [...pids].reduce((sum, pid) => sum + (peakBytesOf(pid) ?? 0), 0);
    },
    async stop() {
      child.kill();
      await once(child, "exit");
    },
  };
}
