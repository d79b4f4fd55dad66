import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { JobRequest, JobResult } from "../job.ts";
import type { Shape } from "../output/shape.ts";
import type { Pipeline } from "../steps/step.ts";
import type { PieceRequest } from "./read-piece.ts";
import type { Tasks } from "./tasks.ts";

/** Where a job's tasks run. */
export interface Crew {
  tasks: Tasks;
  /** How many can work on one file at once. */
  threads: number;
  onProgress?: (share: number) => void;
  /** For a file that is still being unpacked: resolves once the bytes before `offset` can be read. */
  untilWritten?: (offset: number) => Promise<void>;
}

/** One attempt at a job: what its parts share, and the files that it has made. */
export class JobRun {
  readonly request: JobRequest;
  readonly crew: Crew;
  readonly pipeline: Pipeline | undefined;
  readonly result: JobResult = { tables: [], findings: [], rejects: [] };
  private readonly names: string[] = [];

  constructor(request: JobRequest, crew: Crew, pipeline: Pipeline | undefined) {
    this.request = request;
    this.crew = crew;
    this.pipeline = pipeline;
  }

  newPiece(shape: Shape): PieceRequest {
    const { output, scratchDirectory } = this.request;
    const name = `${output.kind === "segments" ? output.prefix : "preview"}-${this.names.length}.parquet`;
    this.names.push(name);
    return { shape, output, name, scratchDirectory };
  }

  /** Removes the segments that it wrote, except those of `kept`. */
  async removeSegments(kept: JobResult["tables"]): Promise<void> {
    const { output } = this.request;
    if (output.kind !== "segments") return;
    const used = new Set(kept.flatMap(({ segments }) => segments.map(({ name }) => name)));
    await Promise.all(
      this.names.filter((name) => !used.has(name)).map((name) => rm(join(output.directory, name), { force: true })),
    );
  }
}
