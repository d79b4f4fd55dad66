import type { Routine } from "../../config/config.ts";
import type { JobFile } from "../../jobs/job.ts";
import type { Inflow } from "../../runtime/inflow.ts";
import { UserError } from "../../table/errors.ts";
import { hasRawBytes } from "../capture/raw-names.ts";
import { deviceAt, hasStamp } from "../capture/sighting.ts";
import { type Attempt, type Attempts, discard } from "./attempts.ts";

/** A copy that is not recorded yet. */
export interface EarlyFile extends JobFile {
  /** Given while the copy is not even written. The job reads this file, and counts only if it keeps its stamp. */
  original?: { path: string; stamp: string };
  /** Given while the copy is being uploaded. */
  inflow?: Inflow;
}

/** Only a local disk says at once that a file has changed, and can be read twice at no cost. */
export function canReadInPlace(originalPath: string, copyPath: string): boolean {
  return !hasRawBytes(originalPath) && deviceAt(originalPath) === deviceAt(copyPath);
}

/** A job that runs while its file's copy is being written or synced. Its run is recorded only after that. */
export class HeadStart {
  readonly routine: Routine;
  readonly file: EarlyFile;
  readonly stop = new AbortController();
  readonly #attempts: Attempts;
  readonly #setting: string;
  #attempt: Attempt | undefined;

  constructor(attempts: Attempts, routine: Routine, file: EarlyFile) {
    const { original, inflow, path, name } = file;
    this.routine = routine;
    this.file = file;
    this.#attempts = attempts;
    this.#setting = attempts.settingOf(routine);
    const options = { signal: this.stop.signal, inflow };
    this.#attempt = attempts.start(routine, { path: original?.path ?? path, name }, options);
    this.#attempt.result.catch(() => {});
  }

  /** Hands over the attempt, once, if it has read the bytes that were copied, and as the routine would now. */
  async use(routine: Routine): Promise<Attempt | undefined> {
    const attempt = this.#attempt;
    const { original, inflow } = this.file;
    // An upload may take any time, and its job's time may have run out meanwhile.
    const hasBroken = await attempt?.result.then(
      () => false,
      (error) => !(error instanceof UserError),
    );
    if ((inflow && hasBroken) || this.#attempts.settingOf(routine) !== this.#setting) return undefined;
    if (original && !hasStamp(original.path, original.stamp)) return undefined;
    this.#attempt = undefined;
    return attempt;
  }

  async discardIfUnused(): Promise<void> {
    const attempt = this.#attempt;
    this.#attempt = undefined;
    if (attempt) await discard(attempt);
  }
}
