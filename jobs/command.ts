import { createWriteStream } from "node:fs";
import { basename, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { execa } from "execa";
import { quote, UserError } from "../table/errors.ts";
import type { Recipe } from "./job.ts";
import { MAX_FILE_BYTES } from "./limits.ts";

const KEPT_ERROR_CHARACTERS = 4_000;
const IS_WINDOWS = process.platform === "win32";

/** Kills a program and whatever it started. */
function killTree(pid: number | undefined): void {
  if (pid === undefined) return;
  if (IS_WINDOWS) {
    void execa("taskkill", ["/pid", String(pid), "/t", "/f"], { reject: false });
    return;
  }
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // They have all ended.
  }
}

function howItFailed({ exitCode, signal, code }: { exitCode?: number; signal?: string; code?: string }): string {
  if (signal !== undefined) return `was ended by ${signal}`;
  if (exitCode !== undefined) return `exited with code ${exitCode}`;
  return `could not be started: ${code === "ENOENT" ? "there is no such program" : code}`;
}

/** Runs a routine's program with the file's path as its last argument, and saves what it prints. */
export async function runCommand(
  { argv, cwd, timeoutMs }: NonNullable<Recipe["command"]>,
  inputPath: string,
  outputPath: string,
  signal?: AbortSignal,
  mostBytes: number = MAX_FILE_BYTES,
): Promise<void> {
  signal?.throwIfAborted();
  const [program, ...rest] = argv;
  // Outside Windows, `detached` gives it a process group of its own, which can be killed as one.
  const options = { cwd, stdin: "ignore", buffer: false, reject: false, detached: !IS_WINDOWS } as const;
  const child = execa(program, [...rest, resolve(inputPath)], options);
  let errorOutput = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errorOutput = (errorOutput + text).slice(-KEPT_ERROR_CHARACTERS);
  });
  const failure = (what: string, advice: string): UserError => {
    const said = errorOutput.trim();
    const fix = said === "" ? advice : `${advice} Its error output ended:\n${said}`;
    return new UserError({ problem: `The command ${quote([basename(program), ...rest].join(" "))} ${what}`, fix });
  };

  let stopped: { reason: unknown } | undefined;
  const stop = (reason: unknown): void => {
    stopped ??= { reason };
    killTree(child.pid);
    // A process that left the group could hold the pipes open for ever.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const abort = (): void => stop(signal?.reason);
  const timer = setTimeout(() => {
    stop(failure(`did not finish in ${timeoutMs / 1000} s`, "If it needs longer, raise command.timeoutMs."));
  }, timeoutMs);
  signal?.addEventListener("abort", abort);
  process.on("exit", abort);

  async function* limited(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes <= mostBytes) yield chunk;
      else stop(failure(`printed more than ${mostBytes.toLocaleString("en-US")} bytes`, "Make it print less."));
    }
  }

  const saved = pipeline(child.stdout, limited, createWriteStream(outputPath)).catch(stop);
  const [result] = await Promise.all([child, saved]);
  clearTimeout(timer);
  signal?.removeEventListener("abort", abort);
  process.off("exit", abort);
  if (stopped) throw stopped.reason;
  if (result.failed) throw failure(howItFailed(result), `Try it by hand in ${cwd}, with the file's path last.`);
}
