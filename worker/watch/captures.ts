import { whyUnfinished } from "../../jobs/input/unfinished.ts";
import type { Gate } from "../../runtime/gate.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import { latestRunOf } from "../../storage/catalog/runs.ts";
import { type Sighting, type Source, sourcesEverAt } from "../../storage/catalog/sources.ts";
import type { Store } from "../../storage/store.ts";
import { copyOf } from "../../storage/stored-files.ts";
import { blankStartOf, continues, isHalfOverwritten } from "../capture/bytes.ts";
import { Capture, type CaptureOptions, keepsEndOf, type Original } from "../capture/capture.ts";
import type { Match } from "../match.ts";

/** A growing file is copied whole for each run, so it may take a tenth of the machine at most. */
const REST_FACTOR = 10;
const WHILE_RUNNING_MS = 50;

export interface CaptureContext {
  store: Store;
  /** New large files are copied one at a time. */
  largeFiles: Gate;
  signal: AbortSignal;
}

export interface SaveOptions extends Pick<CaptureOptions, "onCopy"> {
  /** The capture is about to be read, so it must be whole. */
  isDue: boolean;
  /** Compare the file's bytes even if its stamp is known: two writes within one tick of the clock share a stamp. */
  isSuspect: boolean;
}

/** The versions of one path that have been captured and not yet recorded. */
export class Captures {
  /** The oldest first. */
  readonly list: Capture[] = [];
  /** How the file was seen, if the catalog had it so already and nothing was captured. */
  knownAs: Sighting | undefined;
  /** The one that is being recorded, and so must not change. */
  frozen: Capture | undefined;
  readonly #context: CaptureContext;
  readonly #matches: readonly Match[];
  #isBeingOverwritten = false;

  constructor(context: CaptureContext, matches: readonly Match[]) {
    this.#context = context;
    this.#matches = matches;
  }

  /** For each match, the source that is at this path or was there last. */
  sources(): (Source | undefined)[] {
    return this.#matches.map(({ routine, key }) => sourcesEverAt(this.#context.store.catalog, routine.name, key, 1)[0]);
  }

  /** Captures the file as it is, as cheaply as it can. False if it was begun afresh meanwhile. */
  async save(original: Original, { isDue, isSuspect, onCopy }: SaveOptions): Promise<boolean> {
    const { store, largeFiles, signal } = this.#context;
    const last = this.list.at(-1);
    const sources = last ? [] : this.sources();
    const isKnown = !last && !isSuspect && sources.every((source) => source?.stamp === original.sighting.stamp);
    this.knownAs = isKnown ? original.sighting : undefined;
    if (isKnown) return true;

    const isOpen = last !== undefined && last !== this.frozen;
    const hasGrown =
      isOpen && ((last.sighting.stamp === original.sighting.stamp && !isSuspect) || (await last.extend(original)));
    if (hasGrown && (!isDue || last.isWhole || (await last.confirm(original, signal)))) return true;

    const before = hasGrown
      ? last.before
      : (last ?? (sources[0]?.slides === 0 ? copyOf(store, sources[0].file_id) : undefined));
    const isLarge = original.size > SMALL_FILE_BYTES;
    if (isLarge && !isDue && before && (!last || last.isWhole) && keepsEndOf(original, before)) {
      this.list.push(await Capture.ofGrowth(store, original, before));
      return true;
    }
    const isNew = !last && !sources[0];
    const copyWhole = (): Promise<Capture | undefined> =>
      Capture.whole(store, original, { before, signal, onCopy: isNew ? onCopy : undefined });
    const capture = await (isLarge && isNew ? largeFiles.pass(copyWhole, signal) : copyWhole());
    if (!capture) return false;
    this.list.push(capture);
    // It had the file's end, but lacked its start or a change in its preamble.
    if (hasGrown && last.isKeptBy({ ...original, size: Number.POSITIVE_INFINITY })) await this.drop(last);
    return true;
  }

  /** Whether a capture that is no longer on the disk holds nothing that the versions beside it lack. */
  async isRedundant(capture: Capture): Promise<boolean> {
    const { before } = capture;
    const next = this.list[this.list.indexOf(capture) + 1];
    const wasBeingOverwritten = this.#isBeingOverwritten;
    this.#isBeingOverwritten = false;
    if (capture.size === 0 || (await this.#isStartOfEarlier(capture))) return true;
    if (!next) return false;
    if (next.lacksStart || (await continues(capture, next))) return true;
    if (!before || capture.sighting.identity !== next.sighting.identity) return false;
    this.#isBeingOverwritten = await isHalfOverwritten(before, capture, next, wasBeingOverwritten).catch(() => false);
    return this.#isBeingOverwritten;
  }

  /** Why a capture should not be read yet. With `isFinal`, its file has been still for long enough to be judged as it is. */
  async whyWait(capture: Capture, isFinal: boolean): Promise<string | undefined> {
    // A log that was rotated stays empty until its next line, however long that takes.
    if (isFinal && (capture.size > 0 || !this.sources()[0])) return undefined;
    // Only a large file takes long enough to be worth stopping.
    const reason = await whyUnfinished(
      capture.path,
      capture.size > SMALL_FILE_BYTES ? this.#context.signal : undefined,
    );
    if (reason !== undefined) return (await this.#resumesTruncatedLog(capture)) ? undefined : reason;
    return (await this.#isStartOfEarlier(capture)) ? "it is only the start of what it was before" : undefined;
  }

  /** Its start is blank for good: that is where the log's earlier text was. See `blankStartOf`. */
  async #resumesTruncatedLog(capture: Capture): Promise<boolean> {
    const [source] = this.sources();
    if (source?.identity !== capture.sighting.identity || capture.size <= source.size) return false;
    const blank = await blankStartOf(capture);
    return blank === source.size || (source.slides === 1 && blank > 0 && blank < source.size);
  }

  /** How long a file that has grown to this size should rest before it is read again. */
  restLeft(size: number): number {
    const [source] = this.sources();
    const hasGrown = source && source.size < size && (this.list.at(-1)?.mayBeginWith(source) ?? true);
    const run = hasGrown ? latestRunOf(this.#context.store.catalog, source.id) : undefined;
    if (!run) return 0;
    if (run.finished_at === null) return WHILE_RUNNING_MS;
    // The clock may have been set back.
    return (run.finished_at - (run.started_at ?? 0)) * REST_FACTOR - Math.abs(Date.now() - run.finished_at);
  }

  /** A file that is being written or copied in again. Without the earlier copy, the answer is no. */
  async #isStartOfEarlier(capture: Capture): Promise<boolean> {
    const { before } = capture;
    return before !== undefined && capture.size < before.size && continues(capture, before).catch(() => false);
  }

  /** Lets go of a capture. Its copy is deleted, unless the catalog names it. */
  async drop(capture: Capture, isKept = false): Promise<void> {
    const at = this.list.indexOf(capture);
    const next: Capture | undefined = this.list[at + 1];
    this.list.splice(at, 1);
    if (isKept) return capture.copy.keep();
    if (next?.before === capture) {
      await next.copyStart().catch(() => {});
      next.before = capture.before;
    }
    await capture.copy.discard();
  }
}
