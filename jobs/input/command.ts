import { createWriteStream } from "node:fs";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Program, runProgram } from "../../runtime/program.ts";
import { UserError } from "../../table/errors.ts";
import { MAX_FILE_BYTES } from "../limits.ts";

/** Runs a routine's `command` with the file's path as its last argument, and saves what it prints. */
export async function runCommand(
  command: Program,
  inputPath: string,
  outputPath: string,
  signal?: AbortSignal,
  mostBytes: number = MAX_FILE_BYTES,
): Promise<void> {
  async function* limited(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > mostBytes) {
        throw new UserError({
          problem: `The command printed more than ${mostBytes.toLocaleString("en-US")} bytes`,
          fix: "Make it print less.",
        });
      }
      yield chunk;
    }
  }
  const fault = await runProgram(
    { ...command, argv: [...command.argv, resolve(inputPath)] },
    {
      option: "command",
      advice: `Try it by hand in ${command.cwd}, with the file's path last.`,
      signal,
      consume: (output) => pipeline(output, limited, createWriteStream(outputPath)),
    },
  );
  if (fault) throw new UserError(fault);
}
