import type { Inflow } from "../runtime/inflow.ts";
import type { Program } from "../runtime/program.ts";
import type { Finding, Reject } from "../table/errors.ts";
import type { Column, DataType, Properties } from "../table/schema.ts";
import type { Frame, Segment } from "../table/stored.ts";
import type { TestedUnit } from "../table/test-result.ts";
import type { SpellingEvidence } from "../table/union/kind.ts";
import type { LineRun } from "./layout/layout.ts";
import type { ReadOptions, TableOptions } from "./options.ts";

/** One entry of a routine's `steps`, checked, with schema names, layout files and stored tables written out. */
export type StepConfig = Record<string, unknown>;

/** The part of a routine that says what becomes of a file. `{}` means no configuration. */
export interface Recipe {
  /** A program whose output is read in place of the file. */
  command?: Program;
  read?: ReadOptions;
  steps?: StepConfig[];
  table?: TableOptions;
}

export interface JobFile {
  /** Where the bytes are. They do not change while the job runs. */
  path: string;
  /** What the user calls the file: its path below the watched folder, with `/`, or the upload's name. */
  name: string;
  /** The file may still be growing, so a last record that is not complete is left for later. */
  growing?: boolean;
}

/** An appending table that a file's rows may go to. */
export interface Target {
  tableId: string;
  /** The name that `table.name` gives, which successor tables share. */
  name: string;
  columns: Column[];
  /** The text columns that have had no value so far, and so may get another type. */
  emptyColumns?: string[];
  /** All its files are being read again, so the first of them decides which columns are derived. */
  isRestarted?: boolean;
}

/** Where the rows go: to segments named `<prefix>-….parquet`, or the first few to the result. */
export type JobOutput = { kind: "segments"; directory: string; prefix: string } | { kind: "preview"; rows: number };

/** Where a job left a file that may grow. It is plain JSON, which the caller stores and only a later job reads. */
export interface Bookmark {
  format: string;
}

/** All that a job needs, as plain JSON, so that it can run on any machine, and twice. */
export interface JobRequest {
  file: JobFile;
  recipe: Recipe;
  /** What `pathFields` captured. */
  pathFields?: Properties;
  /** Of several with one name, the last is tried first. */
  targets?: Target[];
  /** From the job that read an earlier version, which this file begins with. */
  bookmark?: Bookmark;
  output: JobOutput;
  /** A folder that need not exist yet. The job keeps its temporary files there and removes it. */
  scratchDirectory: string;
}

export interface Outgrown {
  name: string;
  dataType: DataType;
  unit?: string;
  /** Its numbers have a unit or a fraction. */
  isMeasured: boolean;
}

export interface JobTable {
  name: string;
  /** The sheet or TDMS group. */
  part?: string;
  columns: Column[];
  properties: Properties;
  rowCount: number;
  /** In file order. A generated INDEX counts from 0 in each. Empty in a preview, and for a table of no rows. */
  segments: Segment[];
  /** The job went on from its bookmark: this many of the rows are stored already, and not in `segments`. */
  keptRows?: number;
  /** The target whose columns these are. Absent when the rows start a table. */
  targetId?: string;
  /** The target that the file did not fit, under `onNewColumns: new-table`. */
  succeeds?: string;
  /** What its cells show of how the file spells numbers and dates. */
  spelling?: SpellingEvidence;
  /** The columns that were read as text because their appending table has them so, and that hold values here. */
  outgrown?: Outgrown[];
  /** In a preview, the first rows. */
  data?: Frame["data"];
  /** In a preview, what was detected, as options that would give the same result. */
  detected?: ReadOptions;
}

/** Lines that follow one another and have one role. */
export interface LineRole extends Omit<LineRun, "table"> {
  /** The sheet. */
  part?: string;
  /** The name of the table that they belong to, or describe. */
  table?: string;
}

export interface JobResult {
  tables: JobTable[];
  findings: Finding[];
  rejects: Reject[];
  /** Of a test report: the units that become test results, in file order. */
  units?: TestedUnit[];
  /** In a preview, the role of each line of a text or a sheet. */
  lines?: LineRole[];
  bookmark?: Bookmark;
}

export interface JobControl {
  /** Lets a job that needs a process share one with others. It may then fail with a `BrokenBatch`. */
  inBatch?: boolean;
  /** Given while the file is still being written, by this process. Not for a recipe with a command. */
  inflow?: Inflow;
  signal?: AbortSignal;
  /** Called with the fraction of the file that has been read, from 0 to 1. */
  onProgress?: (fraction: number) => void;
}

/** Runs jobs. A fault in the file rejects with a `UserError`; any other error may pass, and is worth a retry. */
export interface JobRunner {
  run(request: JobRequest, control?: JobControl): Promise<JobResult>;
  close(): Promise<void>;
}
