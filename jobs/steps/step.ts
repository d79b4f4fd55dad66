import type { z } from "zod";
import type { TableStream } from "../../table/batch.ts";
import type { Fault, Finding } from "../../table/errors.ts";

/** What a job offers its steps. */
export interface StepContext {
  /** Creates the job's folder for temporary files if need be, and returns it. */
  scratchDirectory(): string;
  /** Reports a row that the step leaves out. Under `onBadRow: fail` the job fails, at once or at its end. */
  badRow(fault: Fault): void;
  finding(finding: Finding): void;
}

export interface Step<Options extends z.ZodType = z.ZodType> {
  name: string;
  doc: string;
  options: Options;
  run(input: TableStream, options: z.output<Options>, context: StepContext): TableStream | Promise<TableStream>;
}

/** A routine's steps, ready to run. */
export interface Pipeline {
  /** The file's columns that must arrive as text, with the file's own spelling. */
  textColumns: string[];
  /** Whether each row's output depends on that row alone, so that parts of a file can be reshaped side by side. */
  rowsAreIndependent: boolean;
  /** Whether it uses DuckDB, and so must run in a process that can be killed. */
  needsProcess: boolean;
  run(input: TableStream, context: StepContext): Promise<TableStream>;
}
