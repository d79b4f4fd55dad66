import type { Routine } from "../../config/config.ts";
import type { JobResult } from "../../jobs/job.ts";
import { setBookmark } from "../../storage/catalog/bookmarks.ts";
import {
  addContribution,
  type Contribution,
  clearContributions,
  contributionsOf,
} from "../../storage/catalog/contributions.ts";
import { retire } from "../../storage/catalog/garbage.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import {
  endedRunsOf,
  isOpenRun,
  pruneRuns,
  type RunRow,
  settleFailures,
  standingFailures,
} from "../../storage/catalog/runs.ts";
import {
  absorbSource,
  getSource,
  markCommitted,
  rerunSource,
  type Source,
  setPredecessor,
  sourcesOfTable,
  sourcesRelyingOn,
} from "../../storage/catalog/sources.ts";
import { tableName } from "../../storage/catalog/tables.ts";
import { joinWorkspace } from "../../storage/catalog/uploads.ts";
import { type PlannedWrite, Stale } from "../../storage/commit.ts";
import type { Staging } from "../../storage/processes/presence.ts";
import type { Store } from "../../storage/store.ts";
import { counted, type Finding } from "../../table/errors.ts";
import type { Landing } from "../events.ts";
import type { Reconciled } from "../reconcile/reconcile.ts";
import { answersOfRoutine } from "../runs/remembering.ts";
import { Setback } from "../runs/setback.ts";
import { closeRun, type Published, passOver } from "./close-run.ts";
import { continuedTable } from "./continued.ts";
import {
  type Destination,
  ownTable,
  type Part,
  type Placing,
  type PlannedTable,
  sharedTables,
  WrongTargets,
} from "./destination.ts";
import { partKeys } from "./parts.ts";
import { removalOf } from "./removal.ts";
import { readAgain, rereadOutdated } from "./spelling.ts";
import { withTeachCommand } from "./teach-command.ts";
import { describeResults, publishResults } from "./test-result.ts";

export interface Publishing {
  store: Store;
  routine: Routine;
  /** Whose any runs are that this sets off. */
  owner: Owner;
  /** The appending tables that a re-read makes anew, by the ids that its jobs knew them by. */
  planned?: ReadonlyMap<string, PlannedTable>;
}

/** One version of a file, as its job has read it. */
export interface Version {
  run: RunRow;
  result: JobResult;
  reconciled: Reconciled;
}

/** A version on its way through a publication. */
interface Entry extends Version {
  own: Contribution[];
  /** The parts that are to be stored, and those that were undone or deleted. */
  parts: Part[];
  keptOut: Part[];
}

/** One try at publishing jobs' tables, all at once, in place of the rows that their sources had. */
export class Publication implements PlannedWrite<Published[]> {
  readonly #publishing: Publishing;
  readonly #entries: Entry[];
  readonly #destinations: Destination[];
  readonly #removal: PlannedWrite<void>;

  constructor(publishing: Publishing, versions: readonly Version[]) {
    const { store, routine } = publishing;
    this.#publishing = publishing;
    this.#entries = versions.map((version) => this.#entryOf(version));
    const placingOf = (entries: readonly Entry[]): Placing => ({
      own: entries.flatMap(({ own }) => own.filter(({ tableId }) => tableId !== null)),
      store,
      routine,
    });
    const placing = placingOf(this.#entries);
    const parts = this.#entries.flatMap((entry) => entry.parts);
    if (parts[0]?.table.keptRows !== undefined) this.#destinations = [continuedTable(placing, parts[0])];
    else if (routine.recipe.table?.append) this.#destinations = sharedTables(placing, parts);
    else
      this.#destinations = this.#entries.flatMap((entry) =>
        entry.parts.map((part) => ownTable(placingOf([entry]), part)),
      );
    const written = new Set(this.#destinations.map(({ tableId }) => tableId));
    this.#removal = removalOf(
      store,
      placing.own.filter(({ tableId }) => !written.has(tableId as string)),
    );
  }

  #entryOf(version: Version): Entry {
    const { run, result, reconciled } = version;
    const { planned } = this.#publishing;
    const own = this.#readOwn(version);
    // An overwrite that replaces by choice is new content, and a re-read brings back what was deleted.
    const inherits = !planned && (reconciled.continues || reconciled.replaces.length === 0);
    const outKeys = new Set(own.filter(({ tableId }) => inherits && tableId === null).map(({ part }) => part));
    const all = partKeys(result.tables).map((key, at): Part => {
      const table = result.tables[at];
      return { key, table, run, planned: planned?.get(table.targetId ?? "") };
    });
    const [parts, keptOut] = [false, true].map((isOut) => all.filter(({ key }) => outKeys.has(key) === isOut));
    return { own, parts, keptOut, run, result, reconciled };
  }

  /** The replaced sources' come first, so that their tables are the ones that go on. */
  #readOwn({ run, reconciled }: Version): Contribution[] {
    const ids = [...reconciled.replaces.map(({ id }) => id), run.source_id];
    return ids.flatMap((id) => contributionsOf(this.#publishing.store.catalog, id));
  }

  async plan(staging: Staging, signal?: AbortSignal): Promise<void> {
    await this.#removal.plan(staging, signal);
    for (const destination of this.#destinations) await destination.plan?.(staging, signal);
  }

  apply(): Published[] {
    const { store, owner } = this.#publishing;
    const { catalog } = store;
    if (this.#entries.some((entry) => JSON.stringify(this.#readOwn(entry)) !== JSON.stringify(entry.own)))
      throw new Stale();
    const relying = this.#entries.flatMap(({ reconciled: { replaces, continues } }) =>
      continues
        ? []
        : sourcesRelyingOn(
            catalog,
            replaces.map(({ id }) => id),
          ),
    );
    this.#removal.apply();
    for (const entry of this.#entries) this.#clearOut(entry);
    const landed = new Map(
      this.#entries.map(({ run }) => [run, { landings: [] as Landing[], findings: [] as Finding[] }]),
    );
    const stirred = this.#destinations.map((each) => this.#place(each, (run) => landed.get(run) as Landed));
    for (const source of relying) rerunSource(catalog, source, owner);
    const published = this.#entries.map((entry) => this.#close(entry, landed.get(entry.run) as Landed));
    if (stirred.includes(true)) rereadOutdated(catalog, owner);
    return published;
  }

  #clearOut({ run, reconciled, own, keptOut }: Entry): void {
    const { catalog } = this.#publishing.store;
    for (const source of reconciled.replaces) absorbSource(catalog, source, run.source_id);
    if (own.length > 0) clearContributions(catalog, run.source_id);
    for (const { key, table } of keptOut) {
      addContribution(catalog, { sourceId: run.source_id, part: key, tableId: null, rowCount: 0 });
      for (const { name } of table.segments) retire(catalog, "segments", name);
    }
  }

  /** A table's first file may have held only its preamble, and the files that came meanwhile did not fit that. */
  #retryFailuresSince(time: number): void {
    const { store, routine, owner } = this.#publishing;
    for (const run of standingFailures(store.catalog)) {
      const isRefused = run.routine === routine.name && (run.finished_at as number) >= time;
      const source = isRefused ? getSource(store.catalog, run.source_id) : undefined;
      if (source) rerunSource(store.catalog, source, owner);
    }
  }

  /** Says whether that stirs the table's dataset. */
  #place({ parts, apply }: Destination, landedOf: (run: RunRow) => Landed): boolean {
    const { store, owner } = this.#publishing;
    const { catalog } = store;
    const { tableId, how, added, stirsDataset = false, refusedSince, misreadsPoints } = apply();
    if (misreadsPoints) readAgain(catalog, sourcesOfTable(catalog, tableId), owner);
    if (refusedSince !== undefined) this.#retryFailuresSince(refusedSince);
    for (const [at, { rowCount, skippedCount, range }] of added.entries()) {
      const { key, table, run } = parts[at];
      const { landings, findings } = landedOf(run);
      addContribution(catalog, { sourceId: run.source_id, part: key, tableId, rowCount }, skippedCount, range);
      if (skippedCount > 0)
        findings.push({ message: `Skipped ${counted(skippedCount, "row")} that the table already has.` });
      const last = landings.at(-1);
      if (last?.tableId === tableId) last.rowCount += rowCount;
      else
        landings.push({ tableId, name: tableName(catalog, tableId), how, columnCount: table.columns.length, rowCount });
    }
    return stirsDataset;
  }

  #close({ run, result, reconciled, keptOut }: Entry, { landings, findings: ofRows }: Landed): Published {
    const { store, routine } = this.#publishing;
    const { catalog } = store;
    const source = getSource(catalog, run.source_id) as Source;
    const findings = [
      ...result.findings.map((finding) => ({ ...finding, message: withTeachCommand(finding.message, run) })),
      ...reconciled.findings,
      ...ofRows,
    ];
    for (const { table } of keptOut) {
      findings.push({
        message: `The rows of ${table.name} were undone or deleted, and stay out until the run is retried.`,
      });
    }
    for (const { id } of reconciled.corrects) {
      if (settleFailures(catalog, id, "superseded") === 0) continue;
      findings.push({
        message: `It supersedes run ${endedRunsOf(catalog, id).last?.id}, which failed on an earlier file of this name.`,
      });
    }
    const staysOut = landings.length === 0 && keptOut.length > 0;
    markCommitted(catalog, source.id, run.version, staysOut);
    if (source.previous_id !== null && !reconciled.staysLinked) setPredecessor(catalog, source.id, null);
    if (result.bookmark || run.version > 1) setBookmark(catalog, source.id, routine.revision, result.bookmark);
    const tableIds = landings.map(({ tableId }) => tableId);
    const createdIds = landings.filter(({ how }) => how === "created").map(({ tableId }) => tableId);
    if (source.path === null) joinWorkspace(catalog, run.file_id, createdIds);
    const testResults = staysOut || reconciled.isCovered ? undefined : describeResults(catalog, routine, run, result);
    if (testResults)
      publishResults(catalog, [source.id, ...reconciled.replaces.map(({ id }) => id)], testResults, tableIds);
    const rowCount = landings.reduce((sum, landing) => sum + landing.rowCount, 0);
    const ended = closeRun(catalog, run, { tableIds, rowCount, findings, rejects: result.rejects });
    if (reconciled.replaces.length > 0) pruneRuns(catalog, source.id);
    return { run: ended, landings };
  }
}

/** What one version has brought to the tables. */
interface Landed {
  landings: Landing[];
  findings: Finding[];
}

/** Publishes one queued run's version, unless events have overtaken it. Gives undefined if the run was ended elsewhere. */
export function publicationOfRun(publishing: Publishing, version: Version): PlannedWrite<Published | undefined> {
  const { catalog } = publishing.store;
  const { run, result, reconciled } = version;
  const publication = new Publication(publishing, [version]);
  const apply = (): Published | undefined => {
    if (!isOpenRun(catalog, run.id)) return undefined;
    const source = getSource(catalog, run.source_id);
    if (!source || source.committed_version >= run.version) {
      return passOver(catalog, run, "A later version of the file has replaced this one.", result);
    }
    if (source.withdrawn) {
      return passOver(
        catalog,
        run,
        "The file was undone or its table deleted meanwhile, so nothing was stored.",
        result,
      );
    }
    if (reconciled.replaces.some(({ id, checksum }) => getSource(catalog, id)?.checksum !== checksum)) {
      throw new Setback("waiting", "The earlier version has changed since the two were compared");
    }
    // Files are read side by side, so one before this may have settled or contradicted what it left open.
    const { name: routine, recipe } = publishing.routine;
    for (const { name, spelling } of recipe.table?.append ? result.tables : []) {
      const answers = spelling?.open && answersOfRoutine(catalog, routine, spelling);
      if (JSON.stringify(answers) !== JSON.stringify(spelling?.open)) throw new WrongTargets([name]);
    }
    return publication.apply()[0];
  };
  return { plan: (staging, signal) => publication.plan(staging, signal), apply };
}
