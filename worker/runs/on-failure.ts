import type { Command } from "../../config/config.ts";
import { Gate } from "../../runtime/gate.ts";
import type { Run } from "../../storage/catalog/runs.ts";
import { describeFault } from "../../table/errors.ts";

/** A thousand bad files must not start a thousand programs at once. */
const programs = new Gate(4);

/** Runs a routine's `onFailure` with the run as JSON on its input. Gives what went wrong with that, if anything. */
export async function notifyFailure(command: Command, run: Run, signal: AbortSignal): Promise<string | undefined> {
  const { runProgram } = await import("../../runtime/program.ts");
  const options = { option: "onFailure", advice: "It is not run again.", signal, input: `${JSON.stringify(run)}\n` };
  const fault = await programs
    .pass(() => runProgram(command, options))
    .catch(() => ({ problem: "The service stopped first" }));
  return fault && `onFailure failed for run ${run.id}: ${describeFault(fault)}`;
}
