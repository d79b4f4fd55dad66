import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { isGzip } from "../formats/list.ts";
import { peek, scratchPath } from "../input/prepare.ts";
import type { JobControl, JobRequest, JobResult, JobRunner } from "../job.ts";
import { pipelineOf } from "../steps/load.ts";
import { CALLS, type Calls, callsThrough } from "./calls.ts";
import type { ProcessPool } from "./process-pool.ts";
import { locate, readInput, removeScratch, runJob } from "./run-job.ts";
import type { ThreadPool } from "./thread-pool.ts";

/** A smaller file is one task, since handing out its parts would take longer than reading them. */
const LEAST_SHARED_BYTES = 2 << 20;
const MOST_SHORT_BYTES = 1 << 16;

async function withCommandOutput(request: JobRequest, signal: AbortSignal | undefined): Promise<JobRequest> {
  const { command } = request.recipe;
  if (!command) return request;
  const path = scratchPath(request.scratchDirectory, "command-output");
  await (await import("../input/command.ts")).runCommand(command, request.file.path, path, signal);
  return { ...request, file: { ...request.file, path, growing: false } };
}

export async function needsProcess(request: JobRequest): Promise<boolean> {
  return (await pipelineOf(request.recipe))?.needsProcess ?? false;
}

/** Runs jobs on `threads` worker threads, one for each core by default. With 0, they run in the calling thread. */
export function createJobRunner({
  threads = availableParallelism(),
}: {
  threads?: number;
} = {}): JobRunner & { threads: number; processes: number } {
  // At least two, so that a job that hangs does not hold up all the others.
  const processes = Math.max(2, threads);
  const threadPool: Promise<ThreadPool> | undefined =
    threads > 0 ? import("./thread-pool.ts").then(({ ThreadPool }) => new ThreadPool(threads)) : undefined;
  let processPool: Promise<ProcessPool> | undefined;

  async function inProcess(signal: AbortSignal | undefined): Promise<Calls> {
    processPool ??= import("./process-pool.ts").then(({ ProcessPool }) => new ProcessPool(processes));
    const children = await processPool;
    return callsThrough((call) => children.send(call, signal));
  }

  async function dispatch(request: JobRequest, { signal, onProgress }: JobControl): Promise<JobResult> {
    if (!threadPool) return CALLS.runJob(request);
    const pipeline = await pipelineOf(request.recipe);
    const pool = await threadPool;
    const { size } = statSync(request.file.path);
    const isShort = size < MOST_SHORT_BYTES && !pipeline;
    const calls = callsThrough((call) => (isShort ? pool.sendShort(call, signal) : pool.send(call, signal)));
    const forSteps = pipeline?.needsProcess ? await inProcess(signal) : calls;
    const isSmall = size < LEAST_SHARED_BYTES;
    if (isSmall || (pipeline?.needsProcess && !pipeline.hold)) return forSteps.runJob(request);
    const crew = { tasks: { ...calls, readHeld: forSteps.readHeld }, threads, onProgress };
    const readShared = (own: JobRequest): Promise<JobResult> =>
      runJob(own, crew, (input) => (input.hasLines ? readInput(own, input, crew) : forSteps.readInput(own, input)));
    const { file, head } = peek(request.file.path, request.file.growing ?? false);
    if (!isGzip(head) || file.growing) return readShared(request);
    return (await import("./unpacking.ts")).readWhileUnpacking(request, file, crew, readShared, signal);
  }

  return {
    threads,
    processes,
    async run(request, control = {}) {
      try {
        return await locate({ file: request.file.name }, async () =>
          dispatch(await withCommandOutput(request, control.signal), control),
        );
      } finally {
        await removeScratch(request);
      }
    },
    async close() {
      (await processPool)?.close();
      await (await threadPool)?.close();
    },
  };
}
