import type { z } from "zod";
import type { TableStream } from "../../table/batch.ts";
import type { Fault, Finding } from "../../table/errors.ts";
import type { Field } from "../../table/schema.ts";

/** What a job offers its steps. */
export interface StepContext {
  /** Creates the job's folder for temporary files if need be, and returns it. */
  scratchDirectory(): string;
  /** Reports a row that the step leaves out. Under `onBadRow: fail` the job fails, at once or at its end. */
  badRow(fault: Fault): void;
  finding(finding: Finding): void;
}

/** What a `table-to-stream` leaves for the `stream-to-table` that undoes it. */
export interface StreamOrigin {
  /** The schema that entered it. */
  schema: Field[];
  /** The name of the stream's ID column. */
  idName: string;
  /** The column that the IDs came from. Absent when they were made up. */
  idColumn?: string;
}

export interface RunContext extends StepContext {
  /** The streams that are not yet tables again, the latest last. */
  origins: StreamOrigin[];
}

/** Where a step stands in its routine. */
export interface Neighbours {
  /** The kinds of the steps before it, in order. */
  earlier: string[];
  /** The columns of its output that later steps want with the file's own spelling. */
  wantedAsText: string[];
}

export interface Step<Options extends z.ZodObject = z.ZodObject> {
  name: string;
  doc: string;
  options: Options;
  /** The option that may be written alone, in place of all of them. */
  shorthand?: string;
  /** Throws a `UserError` for options that no file could satisfy. It runs when the config is loaded. */
  check?(options: z.output<Options>, earlier: string[]): void | Promise<void>;
  /** What the step asks of the job. By default: typed columns, all rows in order, any thread. */
  needs?(options: z.output<Options>, neighbours: Neighbours): Partial<Omit<Pipeline, "run">>;
  run(input: TableStream, options: z.output<Options>, context: RunContext): TableStream | Promise<TableStream>;
}

export function defineStep<Options extends z.ZodObject>(step: Step<Options>): Step<Options> {
  return step;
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
