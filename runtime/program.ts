import { basename } from "node:path";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { stopping, throwIfStopping } from "./stopping.ts";

export interface Program {
  argv: string[];
  cwd: string;
  timeoutMs: number;
}

export interface ProgramOptions {
  /** The config key that names the program, for messages. */
  option: string;
  /** What to do if it fails, in whole sentences. */
  advice: string;
  signal?: AbortSignal;
  env?: Record<string, string>;
  input?: string;
  /** A text that must not show in a message. */
  secret?: string;
  /** Takes what it prints, which is otherwise kept with its error output. A rejection stops the program. */
  consume?(output: Readable): Promise<void>;
}

const KEPT_CHARACTERS = 4_000;
const NOT_FOUND_ON_WINDOWS = 9009;
const IS_WINDOWS = process.platform === "win32";

/** Kills a program and whatever it started, such as a notebook's kernel. */
function killTree(child: { pid?: number; kill(): void }): void {
  const { pid } = child;
  try {
    if (pid && IS_WINDOWS) void execa("taskkill", ["/pid", String(pid), "/t", "/f"]).catch(() => child.kill());
    else if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // They have all ended.
  }
}

function howItFailed({ exitCode, signal, code }: { exitCode?: number; signal?: string; code?: string }): string {
  if (signal !== undefined) return `was ended by ${signal}`;
  if (code === "ENOENT" || exitCode === NOT_FOUND_ON_WINDOWS) return "could not be started: there is no such program";
  return exitCode === undefined ? `could not be started: ${code}` : `exited with code ${exitCode}`;
}

/** Runs a program that the config names, with no shell. Resolves to how it failed, if it did, and rejects if it was stopped. */
export async function runProgram(
  { argv, cwd, timeoutMs }: Program,
  options: ProgramOptions,
): Promise<{ problem: string; fix: string } | undefined> {
  const { option, advice, signal, env, input = "", secret, consume } = options;
  // A program that catches the signal to stop may print half its output and exit with 0, so that output cannot be used.
  const signals = [signal, consume && stopping].filter((each) => each !== undefined);
  for (const each of signals) each.throwIfAborted();
  const [program, ...rest] = argv;
  // Outside Windows, `detached` gives it a process group of its own, which can be killed as one.
  const child = execa(program, rest, { cwd, env, input, buffer: false, reject: false, detached: !IS_WINDOWS });
  let said = "";
  for (const stream of consume ? [child.stderr] : [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      said = (secret ? (said + text).replaceAll(secret, "[API key]") : said + text).slice(-KEPT_CHARACTERS);
    });
  }

  let stopped: { reason: unknown } | "late" | undefined;
  const stop = (why: NonNullable<typeof stopped>): void => {
    stopped ??= why;
    killTree(child);
    // A process that left the group could hold the pipes open for ever.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const abort = (): void => stop({ reason: signals.find(({ aborted }) => aborted)?.reason });
  const timer = setTimeout(() => stop("late"), timeoutMs);
  for (const each of signals) each.addEventListener("abort", abort);
  process.on("exit", abort);
  const [result] = await Promise.all([child, consume?.(child.stdout).catch((reason) => stop({ reason }))]);
  clearTimeout(timer);
  for (const each of signals) each.removeEventListener("abort", abort);
  process.off("exit", abort);

  if (stopped !== undefined && stopped !== "late") throw stopped.reason;
  if (!stopped && !result.failed) return undefined;
  if (!stopped) await throwIfStopping();
  const fix = stopped ? `If it needs longer, raise ${option}.timeoutMs.` : advice;
  const output = stripVTControlCharacters(said).trim();
  return {
    // Its arguments may hold secrets, and this message is shown over HTTP.
    problem: `The program ${JSON.stringify(basename(program))} ${stopped ? `did not finish in ${timeoutMs / 1000} s` : howItFailed(result)}`,
    fix: output === "" ? fix : `${fix} Its output ended:\n${output}`,
  };
}
