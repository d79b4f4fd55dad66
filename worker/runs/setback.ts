/**
 * - `crashed`: whatever ran the job died, and this file may be the reason.
 * - `timed-out`: the job was stopped at its time limit.
 * - `held-up`: the job could not be done, for a reason that has nothing to do with its file. It is not counted as a try.
 * - `waiting`: the same, and nothing is wrong, so nothing is logged.
 */
export type SetbackKind = "crashed" | "timed-out" | "held-up" | "waiting";

/** A job that ended with no verdict on its file. */
export class Setback extends Error {
  readonly kind: SetbackKind;

  constructor(kind: SetbackKind, message: string) {
    super(message);
    this.kind = kind;
  }
}
