import type { Routine } from "../../config/config.ts";
import type { JobResult } from "../../jobs/job.ts";
import { setBookmark } from "../../storage/catalog/bookmarks.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import {
  addContribution,
  type Contribution,
  clearContributions,
  contributionsOf,
  sourcesRelyingOn,
} from "../../storage/catalog/contributions.ts";
import { releaseFile } from "../../storage/catalog/files.ts";
import { retire } from "../../storage/catalog/garbage.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import { finishRun, isOpenRun, pruneRuns, type RunOutcome, type RunRow } from "../../storage/catalog/runs.ts";
import { absorbSource, getSource, markCommitted, rerunSource, type Source } from "../../storage/catalog/sources.ts";
import { joinWorkspace } from "../../storage/catalog/uploads.ts";
import { Stale } from "../../storage/commit.ts";
import type { Staging } from "../../storage/processes/presence.ts";
import type { Store } from "../../storage/store.ts";
import { counted, type Finding } from "../../table/errors.ts";
import type { Landing } from "../events.ts";
import { continuedTable } from "./continued.ts";
import { type Destination, ownTable, type Part, sharedTables } from "./destination.ts";
import { partKeys } from "./parts.ts";
import { Removal } from "./removal.ts";
import { describeResult, publishResult } from "./test-result.ts";

export interface Publishing {
  store: Store;
  routine: Routine;
  run: RunRow;
  result: JobResult;
  /** Overwritten sources whose rows this run's take the place of. */
  replaces: Source[];
  /** Whose any runs are that this one sets off. */
  owner: Owner;
}

export interface Published {
  run: RunRow;
  landings: Landing[];
}

/** Ends a run, and lets go of what earlier versions of its file left behind. */
export function closeRun(catalog: Catalog, run: RunRow, outcome: RunOutcome): RunRow {
  const ended = finishRun(catalog, run, outcome);
  if (getSource(catalog, run.source_id)?.file_id !== run.file_id) releaseFile(catalog, run.file_id);
  if (run.version > 1) pruneRuns(catalog, run.source_id);
  return ended;
}

/** One try at publishing a job's tables in place of the rows that their source had. */
export class Publication {
  readonly #publishing: Publishing;
  readonly #own: Contribution[];
  readonly #destinations: Destination[];
  readonly #keptOut: Part[];
  readonly #removal: Removal;

  constructor(publishing: Publishing) {
    const { store, routine, run, result, replaces } = publishing;
    this.#publishing = publishing;
    this.#own = this.#readOwn();
    // An overwrite that replaces by choice is new content. One that only grew inherits what was taken out.
    const inherits = routine.onChange !== "replace" || replaces.length === 0;
    const outKeys = new Set(this.#own.filter(({ tableId }) => inherits && tableId === null).map(({ part }) => part));
    const parts = partKeys(result.tables).map((key, at) => ({ key, table: result.tables[at] }));
    const wanted = parts.filter(({ key }) => !outKeys.has(key));
    this.#keptOut = parts.filter(({ key }) => outKeys.has(key));
    const placing = { store, routine, run, own: this.#own.filter(({ tableId }) => tableId !== null) };
    if (parts[0]?.table.keptRows !== undefined) this.#destinations = [continuedTable(placing, parts[0])];
    else
      this.#destinations = routine.recipe.table?.append
        ? sharedTables(placing, wanted)
        : wanted.map((part) => ownTable(placing, part));
    const written = new Set(this.#destinations.map(({ tableId }) => tableId));
    this.#removal = new Removal(
      store,
      placing.own.filter(({ tableId }) => !written.has(tableId as string)),
    );
  }

  #readOwn(): Contribution[] {
    const { store, run, replaces } = this.#publishing;
    return [run.source_id, ...replaces.map(({ id }) => id)].flatMap((id) => contributionsOf(store.catalog, id));
  }

  /** Needed only after `apply` has thrown `Stale`. */
  async plan(staging: Staging, signal: AbortSignal): Promise<void> {
    await this.#removal.plan(staging, signal);
    for (const destination of this.#destinations) await destination.plan?.(staging, signal);
  }

  /** Call it inside `Store.commit`. A run that has ended already is left as it is. */
  apply(): Published | undefined {
    const { store, routine, run, result, replaces } = this.#publishing;
    const { catalog } = store;
    if (!isOpenRun(catalog, run.id)) return undefined;
    const source = getSource(catalog, run.source_id);
    if (!source || source.committed_version >= run.version)
      return this.#passOver("A later version of the file has replaced this one.");
    if (source.withdrawn)
      return this.#passOver("The file was undone or its table deleted meanwhile, so nothing was stored.");
    if (JSON.stringify(this.#readOwn()) !== JSON.stringify(this.#own)) throw new Stale();
    const findings = [...result.findings];
    const landings = this.#swapRows(findings);
    const rowCount = landings.reduce((sum, landing) => sum + landing.rowCount, 0);
    const staysOut = landings.length === 0 && this.#keptOut.length > 0;
    markCommitted(catalog, source.id, run.version, staysOut);
    if (result.bookmark || run.version > 1)
      setBookmark(catalog, source.id, this.#publishing.routine.revision, result.bookmark);
    const tableIds = landings.map(({ tableId }) => tableId);
    const createdIds = landings.filter(({ how }) => how === "created").map(({ tableId }) => tableId);
    if (source.path === null) joinWorkspace(catalog, run.file_id, createdIds);
    const testResult = staysOut ? undefined : describeResult(catalog, routine, run, result.tables);
    const sourceIds = [source, ...replaces].map(({ id }) => id);
    if (testResult) publishResult(catalog, sourceIds, testResult, tableIds);
    const ended = closeRun(catalog, run, { tableIds, rowCount, findings, rejects: result.rejects });
    if (replaces.length > 0) pruneRuns(catalog, source.id);
    return { run: ended, landings };
  }

  #swapRows(findings: Finding[]): Landing[] {
    const { store, routine, run, replaces, owner } = this.#publishing;
    const { catalog } = store;
    const sourceId = run.source_id;
    const relying = routine.onChange === "replace" ? replaces.flatMap(({ id }) => sourcesRelyingOn(catalog, id)) : [];
    this.#removal.apply();
    for (const source of replaces) absorbSource(catalog, source, sourceId);
    if (this.#own.length > 0) clearContributions(catalog, sourceId);
    for (const { key, table } of this.#keptOut) {
      addContribution(catalog, { sourceId, part: key, tableId: null, rowCount: 0 });
      findings.push({
        message: `The rows of ${table.name} were undone or deleted, and stay out until the run is retried.`,
      });
      for (const { name } of table.segments) retire(catalog, "segments", name);
    }
    const landings = this.#destinations.map(({ parts, apply }): Landing => {
      const { tableId, how, added } = apply();
      for (const [at, { rowCount, skippedCount, range }] of added.entries()) {
        addContribution(catalog, { sourceId, part: parts[at].key, tableId, rowCount }, skippedCount, range);
        if (skippedCount > 0)
          findings.push({ message: `Skipped ${counted(skippedCount, "row")} that the table already has.` });
      }
      const { name, columns } = parts[0].table;
      return {
        tableId,
        name,
        how,
        columnCount: columns.length,
        rowCount: added.reduce((sum, each) => sum + each.rowCount, 0),
      };
    });
    for (const source of relying) rerunSource(catalog, source, owner);
    return landings;
  }

  #passOver(message: string): Published {
    const { store, run, result } = this.#publishing;
    for (const { name } of result.tables.flatMap(({ segments }) => segments)) retire(store.catalog, "segments", name);
    return {
      run: closeRun(store.catalog, run, { tableIds: [], rowCount: 0, findings: [{ message }], rejects: [] }),
      landings: [],
    };
  }
}
