import { EventEmitter, once } from "node:events";
import type { InputFile } from "../formats/format.ts";
import { gunzip, statedSize } from "../formats/gzip.ts";
import { scratchPath } from "../input/scratch.ts";
import type { JobRequest, JobResult } from "../job.ts";
import { readFile } from "./read-file.ts";
import type { TaskPool } from "./tasks.ts";

/** A gzip file that is being unpacked to `path`, and should come to `size` bytes. */
class Unpacking {
  readonly done: Promise<void>;
  readonly #size: number;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #written = 0;
  #hasEnded = false;

  constructor(file: InputFile, path: string, size: number, signal: AbortSignal | undefined) {
    this.#size = size;
    const onWritten = (written: number): void => {
      this.#written = written;
      this.#events.emit("change");
    };
    this.done = gunzip(file, path, { onWritten, signal }).finally(() => {
      this.#hasEnded = true;
      this.#events.emit("change");
    });
    this.done.catch(() => {});
  }

  /** Resolves once the bytes before `offset` are there. Rejects if the size turns out to be another. */
  async reach(offset: number): Promise<void> {
    const isAhead = (): boolean => offset >= this.#size || this.#written < offset;
    while (!this.#hasEnded && this.#written <= this.#size && isAhead()) await once(this.#events, "change");
    if (this.#hasEnded) await this.done;
    if (this.#hasEnded ? this.#written !== this.#size : this.#written > this.#size)
      throw new Error("The gzip file does not have the size that it states.");
  }
}

/** Enough to tell what the file is, and nearly always to find its table. */
const LEAD_BYTES = 2 << 20;

async function readAhead(request: JobRequest, pool: TaskPool, size: number): Promise<JobResult | undefined> {
  await pool.untilWritten?.(LEAD_BYTES);
  const [input] = await pool.tasks.prepareInputs(request, false);
  // Other formats and encodings are judged by the whole file.
  if (input.format !== "delimited" || input.encoding || input.file.path !== request.file.path) return undefined;
  return readFile(request, [{ ...input, file: { ...input.file, size } }], pool);
}

/**
 * Unpacks a gzip file, and reads delimited text meanwhile, each range as soon as it is there. That takes the file's
 * word for its size, which is wrong if it has several members or more than 4 GB. So if anything at all goes wrong,
 * there is no result, and the caller reads the unpacked file as any other.
 */
export async function readWhileUnpacking(
  request: JobRequest,
  packed: InputFile,
  pool: TaskPool,
  signal: AbortSignal | undefined,
): Promise<{ unpacked: JobRequest; result?: JobResult }> {
  const path = scratchPath(request.scratchDirectory, "unpacking");
  const unpacked = { ...request, file: { ...request.file, path } };
  const size = statedSize(packed);
  const unpacking = new Unpacking(packed, path, size, signal);
  const untilWritten = (offset: number): Promise<void> => unpacking.reach(offset);
  const result = await readAhead(unpacked, { ...pool, untilWritten }, size).catch(() => undefined);
  await unpacking.done;
  return { unpacked, result };
}
