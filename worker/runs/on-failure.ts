import type { Command } from "../../config/config.ts";
import type { Run } from "../../storage/catalog/runs.ts";
import { Gate } from "../../storage/query/gate.ts";
import { clip } from "../../table/errors.ts";

const KEPT_ERROR_CHARACTERS = 500;

/** A thousand bad files must not start a thousand programs at once. */
const programs = new Gate(4);

/** Runs a routine's `onFailure` with the run as JSON on its input. Gives what went wrong with that, if anything. */
export async function notifyFailure(
  { argv, cwd, timeoutMs }: Command,
  run: Run,
  cancelSignal: AbortSignal,
): Promise<string | undefined> {
  const { execa } = await import("execa");
  const [program, ...rest] = argv;
  const options = {
    cwd,
    cancelSignal,
    input: `${JSON.stringify(run)}\n`,
    timeout: timeoutMs,
    killSignal: "SIGKILL",
  } as const;
  const result = await programs.pass(() => execa(program, rest, { ...options, stdout: "ignore", reject: false }));
  if (!result.failed) return undefined;
  return `onFailure failed for run ${run.id}: ${result.shortMessage}\n${clip(result.stderr ?? "", KEPT_ERROR_CHARACTERS)}`.trim();
}
