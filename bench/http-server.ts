import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { type BenchService, CLI } from "./service.ts";

export type BenchServer = Pick<BenchService, "peakBytes" | "stop"> & { url: string };

/** A `tabledrop serve` with no config, on a free port. */
export async function startBenchServer(folder: string): Promise<BenchServer> {
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0"], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const url = await new Promise<string>((resolve, reject) => {
    child.once("exit", () => reject(new Error("The service stopped.")));
    createInterface({ input: child.stdout }).on("line", (line) => {
      const { event, level, msg, url } = JSON.parse(line);
      if (event === "listening") resolve(url);
      if (level === "error") console.error(msg);
    });
  });
  const status = `/proc/${child.pid}/status`;
  return {
    url,
    peakBytes: () =>
      existsSync(status) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1]) * 1024 : undefined,
    stop: async () => void (child.kill() && (await once(child, "exit"))),
  };
}
