// Decides, before a new source is stored, whether it is really another version of one that is stored already.
import { contributionsOf } from "../../storage/catalog/contributions.ts";
import { hasRunBefore, type Owner } from "../../storage/catalog/queue.ts";
import { hasResults } from "../../storage/catalog/results.ts";
import { endedRunsOf, hasFailed, type RunRow } from "../../storage/catalog/runs.ts";
import {
  absorbSource,
  completeSource,
  getSource,
  predecessorOf,
  renamedFrom,
  type Source,
  setPredecessor,
} from "../../storage/catalog/sources.ts";
import { copyOf } from "../../storage/stored-files.ts";
import { counted, type Finding, quote } from "../../table/errors.ts";
import { blankStartOf } from "../capture/bytes.ts";
import { Setback } from "../runs/setback.ts";
import { type Copy, columnsOf, Examiner, type Examining, type FileRows, lacksHeaderOf } from "./examiner.ts";
import { adoptIfRight, atSeam, type Chunks, MOST_WINDOW_BYTES, underHeader, withNewLines } from "./join.ts";
import { hasLeft, likelyOrigins } from "./rotation.ts";
import type { Verdict } from "./verdict.ts";

/** Rotation copies a log first, and empties it a moment later. */
const ROTATION_MS = 5_000;

const OVERWRITTEN =
  "An earlier file of this name had other rows, and they are kept. To have a new file replace them, set onChange to replace.";
const ONLY_PART = "All of its rows are stored already, from an earlier file of this name.";
const BORROWED_HEADER = "It has no header, and is read under that of the earlier file of this name.";
const WINDOW_GAP =
  "The file has been a sliding window, but does not begin with rows that are stored, so rows between may be missing. It starts anew.";

export interface Reconciled {
  /** The sources whose rows this one's take the place of. */
  replaces: Source[];
  /** Whether it has their rows too, and so is the same log. Otherwise it replaces them because the config says so. */
  continues: boolean;
  /** Sources that failed, and of which this one is the correction. */
  corrects: Source[];
  /** All that it holds is stored already. */
  isCovered: boolean;
  /** It may yet grow to hold its predecessor, so its next version is compared again. */
  staysLinked: boolean;
  findings: Finding[];
  /** The copy to read in place of the run's own. */
  joinedFileId?: string;
}

export interface Reconciling extends Examining {
  run: RunRow;
  file: Copy;
  owner: Owner;
}

export function nothingKnown(): Reconciled {
  return { replaces: [], continues: false, corrects: [], isCovered: false, staysLinked: false, findings: [] };
}

class Reconciliation implements AsyncDisposable {
  readonly outcome = nothingKnown();
  readonly #context: Reconciling;
  readonly #source: Source;
  #opened: Examiner | undefined;
  /** The source whose header it gets, if it has none. Null once it has a joined copy. */
  #lender: Source | null | undefined;

  constructor(context: Reconciling, source: Source) {
    this.#context = context;
    this.#source = source;
  }

  get #examiner(): Examiner {
    this.#opened ??= new Examiner(this.#context, this.#context.file);
    return this.#opened;
  }

  #hasStored({ id }: Source): boolean {
    const { catalog } = this.#context.store;
    return contributionsOf(catalog, id).length > 0 || hasResults(catalog, id);
  }

  #hasFailed({ id }: Source): boolean {
    return hasFailed(endedRunsOf(this.#context.store.catalog, id).last);
  }

  /** The runs at one path go in order by themselves. Those of a file that was renamed need not. */
  #awaitRunsOf({ id, name }: Source): void {
    const { store, run, owner } = this.#context;
    if (hasRunBefore(store.catalog, id, run.id, owner))
      throw new Setback("waiting", `An earlier version, ${quote(name)}, goes first`);
  }

  #say(message: string): void {
    this.outcome.findings.push({ message });
  }

  #continue(earlier: Source): void {
    this.outcome.replaces.unshift(earlier);
    this.outcome.continues = true;
  }

  /** Changes a source unless its file is back. One that was retried since it was judged must be judged again. */
  async #change(judged: Source, change: (source: Source) => void): Promise<void> {
    const { store } = this.#context;
    const isOutdated = await store.commit(() => {
      const now = getSource(store.catalog, judged.id);
      if (!now || now.state === "present") return false;
      if (now.version === judged.version) change(now);
      return now.version !== judged.version;
    });
    if (isOutdated) throw new Setback("waiting", `An earlier version, ${quote(judged.name)}, is being read again`);
  }

  /** Nothing will be added to a source that another has followed, so its last line is whole after all. */
  async #complete(earlier: Source): Promise<void> {
    const { store, owner } = this.#context;
    if (earlier.growing) await this.#change(earlier, (now) => completeSource(store.catalog, now, owner));
  }

  async decide(): Promise<void> {
    const { outcome } = this;
    await this.#followPredecessor();
    const isKnown = outcome.continues || outcome.isCovered || this.#hasStored(this.#source);
    const origin = isKnown ? undefined : await this.#findOrigin();
    if (origin) this.#takeOver(...origin);
    const { store, routine } = this.#context;
    if (this.#lender === undefined && !routine.run) this.#lender = renamedFrom(store.catalog, this.#source);
    if (this.#lender && !outcome.isCovered) await this.#borrowHeader(this.#lender);
  }

  async #followPredecessor(): Promise<void> {
    const { store, routine } = this.#context;
    const source = this.#source;
    const first = predecessorOf(store.catalog, source);
    let previous = first;
    this.#awaitRunsOf(source);
    for (; previous; previous = predecessorOf(store.catalog, previous)) {
      this.#awaitRunsOf(previous);
      if (routine.run || this.#hasStored(previous)) break;
      await this.#settleUnstored(previous);
    }
    if (previous !== first) await store.commit(() => setPredecessor(store.catalog, source.id, previous?.id ?? null));
    if (!previous) return;
    if (routine.run) return this.#complete(previous);
    this.#lender = previous;
    if (routine.onChange === "replace" && previous.state === "overwritten") this.outcome.replaces.push(previous);
    else await this.#follow(previous, await this.#examiner.judge(previous));
  }

  /** The source that this one is a rotation of. */
  async #findOrigin(): Promise<[Source, Verdict] | undefined> {
    const { store, routine, run, file, owner } = this.#context;
    const origins = await likelyOrigins(store, routine, this.#source, file);
    const wait = ({ name }: Source): Setback => new Setback("waiting", `It may be a rotation of ${quote(name)}`);
    for (const origin of origins) this.#awaitRunsOf(origin);
    const mayWait = owner === null && Math.abs(Date.now() - run.queued_at) < ROTATION_MS;
    let standing: Source | undefined;
    for (const origin of origins.filter((each) => routine.run || this.#hasStored(each) || this.#hasFailed(each))) {
      const isSame = origin.checksum === this.#source.checksum;
      const verdict: Verdict = isSame ? { kind: "holds", hasMore: false } : await this.#examiner.judge(origin);
      if (verdict.kind !== "holds" && verdict.kind !== "part") continue;
      // The origin's last version may yet be recorded, and must then find its source.
      if (verdict.kind === "holds" && verdict.hasMore && mayWait) throw wait(origin);
      const isBackup = verdict.kind === "part" && this.#source.path?.startsWith(`${origin.path}.`);
      if (isBackup || (await hasLeft(store, routine, origin))) return [origin, verdict];
      standing ??= origin;
    }
    if (standing && mayWait) throw wait(standing);
    if (standing) this.#say(`It has rows of ${quote(standing.name)}, which is still there. Both are stored.`);
    return undefined;
  }

  #takeOver(origin: Source, verdict: Verdict): void {
    const { routine } = this.#context;
    // What was said of the file that it overwrote is beside the point.
    this.outcome.findings = [];
    if (!routine.run) this.#lender = origin;
    // Under `replace`, the rows must leave the old source before its successor takes their place.
    if (verdict.kind === "holds" && (verdict.hasMore || this.#hasFailed(origin) || routine.onChange === "replace")) {
      this.#continue(origin);
      this.#say(`It is ${quote(origin.name)} under another name, and takes its place.`);
    } else {
      this.outcome.isCovered = true;
      this.#say(`It is ${quote(origin.name)} under another name. Its rows are stored once, from that file.`);
    }
  }

  /** An earlier version that stored nothing: it failed, was cut off, or held nothing new. */
  async #settleUnstored(earlier: Source): Promise<void> {
    const { catalog } = this.#context.store;
    const absorb = (): Promise<void> => this.#change(earlier, (now) => absorbSource(catalog, now, this.#source.id));
    const isFailure = this.#hasFailed(earlier);
    if (earlier.committed_version === earlier.version && !earlier.growing) return absorb();
    if (await this.#examiner.continuesBytesOf(earlier)) return absorb();
    const verdict = await this.#examiner.judge(earlier);
    const rows = await this.#examiner.readEarlier(earlier);
    const isHeld = verdict.kind === "holds" && (!isFailure || (rows !== undefined && rows.rowCount > rows.rejectCount));
    if (isHeld || (!rows && !isFailure && earlier.growing)) return absorb();
    if (!isFailure) return this.#complete(earlier);
    // Another unit's failure must stay in sight.
    if (!rows || verdict.kind !== "other" || verdict.isSimilar) this.outcome.corrects.push(earlier);
  }

  async #follow(earlier: Source, verdict: Verdict): Promise<void> {
    const { run } = this.#context;
    if (verdict.kind === "corrected")
      this.#say(`It corrects ${counted(verdict.rowCount, "row")} of the earlier file of this name, and replaces it.`);
    if (verdict.kind === "holds" || verdict.kind === "corrected") return this.#continue(earlier);
    if (verdict.kind === "slides" && (await this.#joinWindow(earlier, verdict.overlap))) return;
    if (verdict.kind === "part") {
      this.outcome.staysLinked = true;
      const isInPassing =
        run.growing === 1 || this.#source.state !== "present" || earlier.slides === 1 || verdict.isSure;
      this.outcome.isCovered = isInPassing && !this.#hasStored(this.#source);
      if (this.outcome.isCovered) return this.#say(ONLY_PART);
    }
    await this.#complete(earlier);
    if (verdict.kind === "slides") {
      this.#say(
        `It repeats ${counted(verdict.overlap, "row")} of the earlier file of this name. Both are kept, because this format cannot be joined.`,
      );
    } else if (earlier.slides) this.#say(WINDOW_GAP);
    else if (earlier.state === "overwritten" && !earlier.withdrawn) this.#say(OVERWRITTEN);
  }

  /** Says whether the run is dealt with: it has the joined copy, or a later version will get one. */
  async #adopt(chunks: Chunks, isRight: (rows: FileRows) => boolean | Promise<boolean>): Promise<boolean> {
    const { store, file } = this.#context;
    const outcome = await adoptIfRight(store, this.#source, chunks, async (joined) => {
      const rows = await this.#examiner.read({ ...file, ...joined });
      return rows !== undefined && isRight(rows);
    });
    if (outcome === "outdated") Object.assign(this.outcome, { isCovered: true, staysLinked: true });
    else this.outcome.joinedFileId = outcome?.fileId;
    if (outcome) this.#lender = null;
    return outcome !== undefined;
  }

  async #joinWindow(earlier: Source, overlap: number): Promise<boolean> {
    const { store, file } = this.#context;
    const copy = copyOf(store, earlier.file_id);
    const [before, window] = [await this.#examiner.readEarlier(earlier), await this.#examiner.read()];
    if (!copy || !before || !window || file.size > MOST_WINDOW_BYTES) return false;
    const newCount = window.rowCount - overlap;
    const isRight = async (rows: FileRows): Promise<boolean> =>
      rows.rowCount === before.rowCount + newCount &&
      (await this.#examiner.compare(before, rows)).kind === "holds" &&
      (await this.#examiner.compare(window, rows)).kind === "holds";
    const isJoined =
      (await this.#adopt(atSeam(copy, file), isRight)) ||
      (await this.#adopt(withNewLines(copy, file, newCount), isRight));
    if (isJoined && !this.outcome.isCovered) this.#continue(earlier);
    return isJoined;
  }

  /** A logger writes its header once, and goes on without it when its file is truncated or moved away. */
  async #borrowHeader(earlier: Source): Promise<void> {
    const { store, file } = this.#context;
    const copy = copyOf(store, earlier.file_id);
    if (!copy) return;
    const blank = await blankStartOf(file);
    const resumes = blank > 0 && blank < file.size && (blank >= earlier.size || this.outcome.continues);
    const later = resumes ? undefined : await this.#examiner.read();
    const before = (resumes || later) && (await this.#examiner.readEarlier(earlier));
    if (!before || (later && !lacksHeaderOf(before, later))) return;
    const namesOf = (rows: FileRows): string => JSON.stringify(columnsOf(rows).map(({ name }) => name));
    const isRight = (rows: FileRows): boolean =>
      (!later || rows.rowCount === later.rowCount) && namesOf(rows) === namesOf(before);
    const chunks = underHeader(copy, before.rowCount + before.rejectCount, file, resumes ? blank : 0);
    if (!(await this.#adopt(chunks, isRight)) || this.outcome.isCovered) return;
    this.outcome.findings = this.outcome.findings.filter(({ message }) => message !== WINDOW_GAP);
    this.#say(BORROWED_HEADER);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#opened?.close();
  }
}

/** It may give the run another copy to read: see join.ts. */
export async function reconcile(context: Reconciling): Promise<Reconciled> {
  const source = getSource(context.store.catalog, context.run.source_id);
  if (!source) return nothingKnown();
  await using reconciliation = new Reconciliation(context, { ...source, file_id: context.run.file_id });
  await reconciliation.decide();
  return reconciliation.outcome;
}
