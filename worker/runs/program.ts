// A routine's `run`: a program that fetches its file and loads it over HTTP, as a SystemLink notebook does.

import { setTimeout as delay } from "node:timers/promises";
import type { Command } from "../../config/config.ts";
import { runProgram } from "../../runtime/program.ts";
import { addressOf } from "../../storage/processes/address.ts";
import type { Store } from "../../storage/store.ts";
import { UserError } from "../../table/errors.ts";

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

/** Resolves when the program has succeeded. Its failure is a `UserError`, unless the server went away under it. */
export async function runLoader(command: Command, launch: Launch): Promise<void> {
  const { store, fileId, apiKey, signal } = launch;
  const url = await serverUrl(launch);
  const argv = command.argv.map((word) => word.replaceAll("{fileId}", fileId));
  const env = { SYSTEMLINK_HTTP_URI: url, SYSTEMLINK_API_KEY: apiKey ?? NO_KEY };
  const fault = await runProgram(
    { ...command, argv },
    { option: "run", advice: "Mend it, then retry the run.", signal, env, secret: apiKey },
  );
  if (!fault) return;
  if (addressOf(store) !== url) throw new Error("The server stopped while the routine's program ran");
  throw new UserError(fault);
}
