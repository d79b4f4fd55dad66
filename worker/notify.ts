import type { Command } from "../config/config.ts";
import { Gate } from "../runtime/gate.ts";
import { describeFault } from "../table/errors.ts";

/** A thousand bad files must not start a thousand programs at once. */
const programs = new Gate(4);

/** Runs a routine's `onFailure` or `onSilence` with JSON on its input. Gives what went wrong with that, if anything. */
export async function notify(
  command: Command,
  { option, about, input }: { option: string; about: string; input: object },
  signal: AbortSignal,
): Promise<string | undefined> {
  const { runProgram } = await import("../runtime/program.ts");
  const options = { option, advice: "It is not run again.", signal, input: `${JSON.stringify(input)}\n` };
  const fault = await programs
    .pass(() => runProgram(command, options))
    .catch(() => ({ problem: "The service stopped first" }));
  return fault && `${option} failed for ${about}: ${describeFault(fault)}`;
}
