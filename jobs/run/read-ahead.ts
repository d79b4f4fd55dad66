// Reads delimited text while it is still being uploaded or unpacked, each range as soon as it is there.
import { Inflow } from "../../runtime/inflow.ts";
import type { InputFile } from "../formats/format.ts";
import { gunzip, statedSize } from "../formats/gzip.ts";
import { scratchPath } from "../input/scratch.ts";
import type { JobRequest, JobResult } from "../job.ts";
import { readFile } from "./read-file.ts";
import type { TaskPool } from "./tasks.ts";

/** Enough to tell what the file is, and nearly always to find its table. */
const LEAD_BYTES = 2 << 20;

async function follow(
  request: JobRequest,
  pool: TaskPool,
  inflow: Inflow,
  signal: AbortSignal | undefined,
): Promise<JobResult | undefined> {
  await inflow.reach(LEAD_BYTES, signal);
  if (inflow.hasEnded) return undefined;
  const [input] = await pool.tasks.prepareInputs(request, false);
  if (input.format !== "delimited" || input.encoding || input.file.path !== request.file.path) return undefined;
  // While the size is too large, a reader that gets ahead of the writer fails, and cannot take that for the end.
  const file = { ...input.file, size: inflow.mostBytes };
  const untilWritten = async (offset: number): Promise<void> => {
    await inflow.reach(offset < inflow.mostBytes ? offset : inflow.mostBytes + 1, signal);
    if (inflow.written > inflow.mostBytes) throw new Error("The file is larger than it was said to be.");
    if (inflow.hasEnded) file.size = inflow.written;
  };
  await untilWritten(LEAD_BYTES);
  return readFile(request, [{ ...input, file }], { ...pool, untilWritten });
}

/**
 * Resolves when the file is whole. Other formats and encodings are judged by the whole file, and a stated size may be
 * wrong. So if anything at all goes wrong there is no result, and the caller reads the file as any other.
 */
export async function readAhead(
  request: JobRequest,
  pool: TaskPool,
  inflow: Inflow,
  signal: AbortSignal | undefined,
): Promise<JobResult | undefined> {
  const result = await follow(request, pool, inflow, signal).catch(() => undefined);
  await inflow.untilWhole(signal);
  return result;
}

/**
 * Unpacks a gzip file, and reads it meanwhile. There is no result if it has several members or more than 4 GB, since it
 * then states too small a size.
 */
export async function readWhileUnpacking(
  request: JobRequest,
  packed: InputFile,
  pool: TaskPool,
  signal: AbortSignal | undefined,
): Promise<{ unpacked: JobRequest; result?: JobResult }> {
  const path = scratchPath(request.scratchDirectory, "unpacking");
  const unpacked = { ...request, file: { ...request.file, path } };
  const inflow = new Inflow(statedSize(packed));
  inflow.endWith(gunzip(packed, path, { onWritten: inflow.advance, signal })).catch(() => {});
  // The unpacking heeds the signal, and must have stopped before its folder is removed.
  return { unpacked, result: await readAhead(unpacked, pool, inflow, undefined) };
}
