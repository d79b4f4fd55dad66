// A routine's `run`: a program that fetches its file and loads it over HTTP, as a SystemLink notebook does.
import { basename } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import type { Command } from "../../config/config.ts";
import { addressOf } from "../../storage/address.ts";
import type { Store } from "../../storage/store.ts";
import { quote, UserError } from "../../table/errors.ts";

const KEPT_OUTPUT_CHARACTERS = 4_000;
const IS_WINDOWS = process.platform === "win32";
/** `serve` starts on its queue a moment before it listens. */
const STARTING_MS = 30_000;
const POLL_MS = 50;
/** NI's client refuses to start without a key. */
const NO_KEY = "none";

export interface Launch {
  store: Store;
  fileId: string;
  apiKey: string | undefined;
  /** Whether this process is the one that serves the store. */
  isServing: boolean;
  signal: AbortSignal;
}

async function serverUrl({ store, isServing, signal }: Launch): Promise<string> {
  for (const deadline = performance.now() + (isServing ? STARTING_MS : 0); ; await delay(POLL_MS, null, { signal })) {
    const url = addressOf(store);
    if (url !== undefined) return url;
    if (performance.now() < deadline) continue;
    throw new UserError({
      problem: "The routine's program needs the HTTP API, and nothing serves this data folder",
      fix: "Start `tabledrop serve`, then retry the run.",
    });
  }
}

/** Ends the program and whatever it started, such as a notebook's kernel. */
function killGroup(pid: number | undefined): void {
  try {
    if (pid && IS_WINDOWS) void execa("taskkill", ["/pid", String(pid), "/t", "/f"], { reject: false });
    else if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // They have all ended.
  }
}

/** Resolves when the program has succeeded. Its failure is a `UserError`, unless the server went away under it. */
export async function runProgram({ argv, cwd, timeoutMs }: Command, launch: Launch): Promise<void> {
  const { store, fileId, apiKey, signal } = launch;
  const url = await serverUrl(launch);
  signal.throwIfAborted();
  const [program, ...rest] = argv.map((word) => word.replaceAll("{fileId}", fileId));
  const env = { SYSTEMLINK_HTTP_URI: url, SYSTEMLINK_API_KEY: apiKey ?? NO_KEY };
  // Outside Windows, `detached` gives it a process group of its own, which can be killed as one.
  const options = { cwd, env, stdin: "ignore", buffer: false, reject: false, detached: !IS_WINDOWS } as const;
  const child = execa(program, rest, options);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      const printed = apiKey ? (output + text).replaceAll(apiKey, "[API key]") : output + text;
      output = printed.slice(-KEPT_OUTPUT_CHARACTERS);
    });
  }
  let isLate = false;
  const stop = (): void => {
    killGroup(child.pid);
    // A process that left the group could hold the pipes open for ever.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const timer = setTimeout(() => {
    isLate = true;
    stop();
  }, timeoutMs);
  signal.addEventListener("abort", stop);
  process.on("exit", stop);
  const { exitCode, signal: ended, code } = await child;
  clearTimeout(timer);
  signal.removeEventListener("abort", stop);
  process.off("exit", stop);
  if (exitCode === 0) return;
  signal.throwIfAborted();
  if (addressOf(store) !== url) throw new Error("The server stopped while the routine's program ran");

  const unstarted = `could not be started (${code === "ENOENT" ? "there is no such program" : code})`;
  const how = ended ? `was ended by ${ended}` : exitCode === undefined ? unstarted : `exited with code ${exitCode}`;
  const advice = isLate ? "If it needs longer, raise run.timeoutMs." : "Mend it, then retry the run.";
  const said = stripVTControlCharacters(output).trim();
  throw new UserError({
    // Its arguments may hold secrets, and this message is shown over HTTP.
    problem: `The program ${quote(basename(program))} ${isLate ? `did not finish in ${timeoutMs / 1000} s` : how}`,
    fix: said === "" ? advice : `${advice} Its output ended:\n${said}`,
  });
}
