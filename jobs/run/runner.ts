// Decides where a job runs. The job itself is in read-file.ts.
import { existsSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { codeOf } from "../../runtime/system-error.ts";
import { restoreUserError } from "../../table/errors.ts";
import { NOT_UTF8 } from "../formats/delimited/text-cursor.ts";
import { isGzip } from "../formats/signatures.ts";
import { locate } from "../input/locate.ts";
import { peek, prepareInputs } from "../input/prepare.ts";
import { scratchPath } from "../input/scratch.ts";
import type { JobControl, JobRequest, JobResult, JobRunner } from "../job.ts";
import { pipelineOf } from "../steps/load.ts";
import type { Call, Offered } from "./entry.ts";
import { type Excerpt, readExcerpt, type WantedLines } from "./excerpt.ts";
import { readFile } from "./read-file.ts";

/** A smaller file is read by one thread, since handing out its ranges would take longer than reading them. */
const LEAST_PARALLEL_BYTES = 2 << 20;
export const MOST_SHORT_BYTES = 1 << 16;

interface Pool {
  run(call: Call, signal: AbortSignal | undefined, isShort?: boolean): Promise<unknown>;
  close(): void | Promise<void>;
}

/** Stand-ins for the functions of entry.ts, which have each call made by `send`. */
function remote(send: (call: Call) => Promise<unknown>): Offered {
  const get =
    (_: Offered, name: keyof Offered) =>
    (...args: unknown[]): Promise<unknown> =>
      send({ name, args });
  return new Proxy({} as Offered, { get });
}

async function withCommandOutput(request: JobRequest, signal: AbortSignal | undefined): Promise<JobRequest> {
  const { command } = request.recipe;
  if (!command) return request;
  const path = scratchPath(request.scratchDirectory, "command-output");
  await (await import("../input/command.ts")).runCommand(command, request.file.path, path, signal);
  return { ...request, file: { ...request.file, path, growing: false } };
}

export async function removeScratch({ scratchDirectory }: JobRequest): Promise<void> {
  if (existsSync(scratchDirectory)) await rm(scratchDirectory, { recursive: true, force: true });
}

export interface LocalRunner extends JobRunner {
  threads: number;
  processes: number;
  /** Gives some lines of the job's file, and reads no table. */
  excerpt(request: JobRequest, wanted: WantedLines, signal?: AbortSignal): Promise<Excerpt>;
}

/** Runs jobs on `threads` worker threads, one for each core by default. With 0, they run in the calling thread. */
export function createJobRunner({ threads = availableParallelism() }: { threads?: number } = {}): LocalRunner {
  // At least two, so that a job that hangs does not hold up all the others.
  const processes = Math.max(2, threads);
  const startThreads = async (): Promise<Pool> =>
    new (await import("../../runtime/threads.ts")).ThreadPool("#job-entry", restoreUserError, threads);
  const startProcesses = async (): Promise<Pool> =>
    new (await import("../../runtime/processes.ts")).ProcessPool("#job-entry", restoreUserError, processes);
  const threadPool = threads > 0 ? startThreads() : undefined;
  let processPool: Promise<Pool> | undefined;

  /** Text is taken for UTF-8 until a reader meets other bytes. The second attempt checks all of it beforehand. */
  async function attempt(
    given: JobRequest,
    { signal, onProgress, inBatch, inflow }: JobControl,
    isSecond: boolean,
  ): Promise<JobResult> {
    if (!threadPool) {
      await inflow?.untilWhole(signal);
      return readFile(given, await prepareInputs(given, isSecond));
    }
    const pipeline = await pipelineOf(given.recipe);
    const size = inflow?.mostBytes ?? statSync(given.file.path).size;
    const maySpread = size >= LEAST_PARALLEL_BYTES && (!pipeline?.needsProcess || pipeline.hold !== undefined);
    const tasks = remote(async (call) => {
      const runsSteps = call.name === "readFile" || call.name === "readHeld";
      if (!runsSteps || !pipeline?.needsProcess)
        return (await threadPool).run(call, signal, size < MOST_SHORT_BYTES && !pipeline);
      processPool ??= startProcesses();
      return (await processPool).run(call, signal, inBatch);
    });
    if (!maySpread) {
      await inflow?.untilWhole(signal);
      return tasks.readFile(given, isSecond ? await tasks.prepareInputs(given, true) : undefined);
    }

    const pool = { tasks, threads, onProgress };
    const early = inflow && (await (await import("./read-ahead.ts")).readAhead(given, pool, inflow, signal));
    if (early) return early;
    const { file, head } = peek(given.file.path, given.file.growing ?? false);
    const { unpacked: request, result } =
      isGzip(head) && !file.growing && !isSecond
        ? await (await import("./read-ahead.ts")).readWhileUnpacking(given, file, pool, signal)
        : { unpacked: given, result: undefined };
    if (result) return result;
    const inputs = await tasks.prepareInputs(request, isSecond);
    // Lines can be cut into ranges for all the threads, which this one directs. Anything else goes to one thread.
    return inputs.every(({ hasLines }) => hasLines) ? readFile(request, inputs, pool) : tasks.readFile(request, inputs);
  }

  return {
    threads,
    processes,
    run: (given, control = {}) =>
      locate({ file: given.file.name }, async () => {
        const request = await withCommandOutput(given, control.signal);
        return attempt(request, control, false).catch((error) => {
          if (codeOf(error) !== NOT_UTF8) throw error;
          return attempt(request, control, true);
        });
      }).finally(() => removeScratch(given)),
    excerpt: (given, wanted, signal) =>
      locate({ file: given.file.name }, async () => {
        const tasks = threadPool ? remote(async (call) => (await threadPool).run(call, signal)) : { readExcerpt };
        return tasks.readExcerpt(await withCommandOutput(given, signal), wanted);
      }).finally(() => removeScratch(given)),
    async close() {
      await (await processPool)?.close();
      await (await threadPool)?.close();
    },
  };
}
