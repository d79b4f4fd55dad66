import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { JobRequest, JobResult } from "../job.ts";
import type { Shape } from "../output/shape.ts";
import type { Pipeline } from "../steps/step.ts";
import type { WriteRequest } from "./read-range.ts";
import type { TaskPool } from "./tasks.ts";

/** One attempt at a job: what its parts share, and the files that it has made. */
export class JobContext {
  readonly request: JobRequest;
  readonly pool: TaskPool;
  readonly pipeline: Pipeline | undefined;
  readonly result: JobResult;
  private readonly names: string[];

  constructor(request: JobRequest, pool: TaskPool, pipeline: Pipeline | undefined, whole?: JobContext) {
    this.result = whole?.result ?? { tables: [], findings: [], rejects: [] };
    this.names = whole?.names ?? [];
    this.request = request;
    this.pool = pool;
    this.pipeline = pipeline;
  }

  /** The same job, with the options that `read.byPart` has for this sheet or file. */
  forPart(part: string | undefined): JobContext {
    const { recipe } = this.request;
    const own = part === undefined ? undefined : recipe.read?.byPart?.[part];
    if (!own) return this;
    const request = { ...this.request, recipe: { ...recipe, read: { ...recipe.read, ...own } } };
    return new JobContext(request, this.pool, this.pipeline, this);
  }

  /** Gives a function that takes back what is added to the result from now on. */
  checkpoint(): () => void {
    const { tables, findings, rejects } = this.result;
    const lengths = [tables, findings, rejects].map(({ length }) => length);
    return () => {
      for (const [at, list] of [tables, findings, rejects].entries()) list.length = lengths[at];
    };
  }

  newOutput(shape: Shape): WriteRequest {
    const { output, scratchDirectory } = this.request;
    const name = `${output.kind === "segments" ? output.prefix : "preview"}-${this.names.length}.parquet`;
    this.names.push(name);
    return { shape, output, name, scratchDirectory };
  }

  async removeSegmentsExcept(kept: JobResult["tables"]): Promise<void> {
    const { output } = this.request;
    if (output.kind !== "segments") return;
    const used = new Set(kept.flatMap(({ segments }) => segments.map(({ name }) => name)));
    await Promise.all(
      this.names.filter((name) => !used.has(name)).map((name) => rm(join(output.directory, name), { force: true })),
    );
  }
}
