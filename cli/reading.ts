import type { Command } from "commander";
import { openService, type Service } from "../service/service.ts";
import type { CommonOptions } from "./options.ts";
import { outputClosed } from "./output.ts";
import { abortOnInterrupt } from "./signals.ts";

/**
 * Runs a command that only reads, and so creates no store. `signal` aborts at Ctrl+C or when the output is closed,
 * which gives the work time to remove its temporary files. A second Ctrl+C ends the process at once.
 */
export async function reading(
  command: Command,
  work: (service: Service, signal: AbortSignal, json?: boolean) => void | Promise<void>,
): Promise<void> {
  const { config, data, json } = command.optsWithGlobals<CommonOptions>();
  await using service = await openService({ config, data }, { create: false });
  const stopping = abortOnInterrupt();
  outputClosed.addEventListener("abort", () => stopping.abort());
  try {
    await work(service, stopping.signal, json);
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
  }
}
