import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Dialect } from "../../jobs/formats/delimited/tokenizer.ts";
import { openInput, prepareInputs } from "../../jobs/input/prepare.ts";
import type { JobResult } from "../../jobs/job.ts";
import type { Line } from "../../jobs/layout/line.ts";
import { LineSource } from "../../jobs/layout/line-source.ts";
import { createJobRunner } from "../../jobs/run/runner.ts";
import { UserError } from "../../table/errors.ts";

const runner = createJobRunner({ threads: 0 });
export const scratch = mkdtempSync(join(tmpdir(), "tabledrop-layout-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Previews a file in this thread. A refusal is returned as its message. */
export async function preview(path: string, rows: number, growing = false): Promise<JobResult | string> {
  const request = { file: { path, name: basename(path), growing }, recipe: {}, scratchDirectory: join(scratch, "job") };
  return runner.run({ ...request, output: { kind: "preview", rows } }).catch((error: unknown) => {
    if (error instanceof UserError) return error.message;
    throw error;
  });
}

export interface PartLines {
  name?: string;
  lines: Line[];
  dialect?: Dialect;
  isWhole: boolean;
}

/** The first lines of a text, or of each sheet. */
export async function linesOf(path: string, count: number): Promise<PartLines[]> {
  const output = { kind: "preview", rows: 0 } as const;
  const request = { file: { path, name: path }, recipe: {}, output, scratchDirectory: join(scratch, "lines") };
  const opened = await openInput((await prepareInputs(request, true))[0]);
  const parts: PartLines[] = [];
  for (const part of opened.parts.filter((own) => own.kind === "grid")) {
    const source = await LineSource.open(part, {});
    parts.push({ name: part.name, lines: await source.read(count), dialect: source.dialect, isWhole: source.isDone });
    await source.cursor.close();
  }
  await opened.close();
  return parts;
}
