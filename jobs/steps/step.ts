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
  /** Present if the rows are appended to a table, with the columns that it has as text, and as floats, so far. */
  append?: Record<"text" | "floats", string[]>;
  /** The file's properties and path fields, as cell text. */
  variables?: { name: string; dataType: Field["dataType"]; text: string | null }[];
}

/** What a `table-to-stream` leaves for the `stream-to-table` that undoes it. */
export interface StreamOrigin<Column = Field> {
  /** The schema that entered it. */
  schema: Column[];
  /** The name of the stream's ID column. */
  idName: string;
  /** The column that the IDs came from. Absent when they were made up. */
  idColumn?: string;
}

export interface RunContext extends StepContext {
  /** The streams that are not yet tables again, the latest last. */
  origins: StreamOrigin[];
  /** Of the step's output columns, those that end unchanged in such a column of the table that is appended to. */
  appendedAs(kind: "text" | "floats", outputs: readonly string[]): Promise<Set<string>>;
}

/** A column after some steps, with the columns before them whose values it holds unchanged. */
export interface FlowColumn {
  name: string;
  sources: string[];
}

/** Where values go through steps, worked out from names alone, before any row is read. */
export interface Flow {
  columns: FlowColumn[];
  /** Like `RunContext.origins`. */
  origins: StreamOrigin<FlowColumn>[];
}

/** One of `count` consecutive parts of a step's output, each of which a thread makes by itself. */
export interface Partition {
  at: number;
  count: number;
}

/** What `hold` wrote for each range of the input, in order, with the number to add to that range's lines. */
export interface HeldRows<Held = unknown> {
  schema: Field[];
  ranges: { held: Held; lineShift: number }[];
  partition: Partition;
}

/** What a step asks of the job. */
export interface Needs {
  /** The file's columns that must arrive as text, with the file's own spelling. */
  textColumns: string[];
  /** Whether each row's output depends on that row alone, so that parts of a file can be reshaped side by side. */
  rowsAreIndependent: boolean;
  /** Whether it uses DuckDB, and so must run in a process that can be killed. */
  needsProcess: boolean;
  /** Whether `release` can give its output in several partitions. */
  hasPartitions: boolean;
}

export interface StepNeeds extends Needs {
  /** Whether it takes cells of any type, so that the step after it may ask for the file's text. */
  onlyMovesCells: boolean;
}

interface StepBase<Options extends z.ZodObject> {
  name: string;
  doc: string;
  options: Options;
  /** The option that may be written alone, in place of all of them. */
  shorthand?: string;
  /** Throws a `UserError` for options that no file could satisfy. It runs when the config is loaded. */
  check?(options: z.output<Options>, earlier: string[]): void | Promise<void>;
  /** By default: typed columns, all rows in order, any thread. */
  needs?(options: z.output<Options>): Partial<StepNeeds>;
  /** The flow after this step. By default, no value passes unchanged. */
  flow?(input: Flow, options: z.output<Options>): Flow | Promise<Flow>;
}

export interface StreamingStep<Options extends z.ZodObject = z.ZodObject> extends StepBase<Options> {
  run(input: TableStream, options: z.output<Options>, context: RunContext): TableStream | Promise<TableStream>;
}

/** A step that must see all its rows before it gives any. */
export interface HoldingStep<Options extends z.ZodObject = z.ZodObject, Held = unknown> extends StepBase<Options> {
  /** Writes a range of rows to scratch files, in any thread and with no DuckDB. It keeps no batch's memory. */
  hold(input: TableStream, options: z.output<Options>, context: RunContext): Promise<Held>;
  /** It may be called more than once, so it leaves the files as they are. */
  release(input: HeldRows<Held>, options: z.output<Options>, context: RunContext): Promise<TableStream>;
}

export type Step = StreamingStep | HoldingStep;

export function defineStep<Options extends z.ZodObject>(step: StreamingStep<Options>): StreamingStep<Options> {
  return step;
}

export function defineHoldingStep<Options extends z.ZodObject, Held>(
  step: HoldingStep<Options, Held>,
): HoldingStep<Options, Held> {
  return step;
}

/** One range of a file, taken as far as the first step that holds. */
export interface HeldRange {
  schema: Field[];
  origins: StreamOrigin[];
  held: unknown;
}

export type HeldInput = HeldRows & Pick<HeldRange, "origins">;

/** A routine's steps, ready to run. */
export interface Pipeline extends Needs {
  /** The columns of `schema` whose values pass unchanged through all the steps into these output columns. */
  sourcesOf(outputs: string[], schema: Field[]): Promise<string[]>;
  /** The columns of `schema` that the first steps move into the `textColumns` of the next. */
  movedTextOf(schema: Field[]): Promise<string[]>;
  /** Present if the first step that needs all rows is one that holds them. `run` then goes on from there. */
  hold?(input: TableStream, context: StepContext): Promise<HeldRange>;
  run(input: TableStream | HeldInput, context: StepContext): Promise<TableStream>;
}
