import type { Run } from "../storage/catalog/runs.ts";

/** A table that a run's rows went to. */
export interface Landing {
  tableId: string;
  name: string;
  /** The rows that the run has in it. */
  rowCount: number;
  columnCount: number;
  how: "created" | "replaced" | "appended";
}

/** How long ago a file that grows or is overwritten, or a dataset, last had an arrival. */
export interface Age {
  kind: "source" | "dataset";
  routine: string;
  name: string;
  lastArrivalAt: string;
  ageSeconds: number;
  /** Given if it arrives regularly. */
  usualGapSeconds?: number;
  overdueAfterSeconds?: number;
  isOverdue: boolean;
}

/** What the write side tells whoever listens: a log, a progress bar, an event stream. */
export type WorkEvent =
  | { kind: "finished"; run: Run; landings: Landing[] }
  | { kind: "progress"; file: string; fraction: number }
  | { kind: "waiting"; file: string; reason: string }
  | { kind: "moved"; file: string; to: string }
  | { kind: "silence"; silent: Age; message: string }
  /** Something is wrong that is no fault of a file's content, and that may pass. */
  | { kind: "trouble"; message: string }
  | { kind: "notice"; message: string };

export type Report = (event: WorkEvent) => void;
