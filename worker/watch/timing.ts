import type { Routine } from "../../config/config.ts";

/** The waits of docs/watching.md, in milliseconds. All follow from `settleMs`. */
export interface Timing {
  settle: number;
  /** How long a file may keep changing before it is taken as far as it goes. */
  writing: number;
  /** The least quiet after which its writer counts as having stopped. */
  stopped: number;
  /** The quiet after which an unfinished file is judged as it is. */
  final: number;
  /** The quiet before `after` acts. */
  after: number;
  /** The least pause between two scans. */
  scan: number;
}

export type TimingRule = (settleMs: number) => Timing;

export const standardTiming: TimingRule = (settle) => ({
  settle,
  writing: Math.max(2_000, settle * 5),
  stopped: Math.max(2_000, settle * 2),
  final: Math.max(10_000, settle * 60),
  after: Math.max(3_000, settle * 5),
  scan: 1_000,
});

/** What the watcher's thread starts with. */
export interface WatchSetup {
  dataDir: string;
  routines: readonly Routine[];
  /** By `settleMs`, for 0 and for each routine's. */
  timings: Record<number, Timing>;
}
