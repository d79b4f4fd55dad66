// What passes between a job and the process that reads a workbook.
import type { Merge } from "../xlsx/merges.ts";

export type WorkbookKind = "xls" | "xlsb" | "ods" | "spreadsheetml" | "html";

export interface WorkbookTask {
  kind: WorkbookKind;
  path: string;
  /** From `read.encoding`. */
  encoding: string | undefined;
  timeoutMs: number;
}

/** The format number of a cell that is text. */
export const TEXT_CELL = -1;

/** A sheet's filled cells in reading order, as a few flat arrays, which cross between processes quickly. */
export interface PackedSheet {
  name: string;
  lines: Int32Array;
  columns: Int32Array;
  /** A position in the workbook's `formats`, or `TEXT_CELL`. */
  formats: Int32Array;
  /** Cell `i` is `text[offsets[i] .. offsets[i + 1]]`. A number is spelled out. */
  text: Uint8Array;
  offsets: Int32Array;
  merges: Merge[];
}

export interface PackedWorkbook {
  sheets: PackedSheet[];
  /** The codes of number formats, such as `yyyy-mm-dd`. */
  formats: string[];
  from1904: boolean;
  /** Messages for findings. */
  warnings: string[];
}
