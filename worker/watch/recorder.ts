import { limitHeapGrowthFor } from "../../runtime/engine.ts";
import { completeSource, endSource, sourcesEverAt } from "../../storage/catalog/sources.ts";
import { clearWaiting, noteWaiting } from "../../storage/catalog/waiting.ts";
import type { Store } from "../../storage/store.ts";
import type { Report } from "../events.ts";
import type { Arrival, NamedMatch, Obstacle, Taken } from "../intake/arrival.ts";
import type { Pipeline } from "../pipeline.ts";
import type { EarlyFile } from "../runs/head-start.ts";
import { moveIfDone } from "./after.ts";

/** What the watcher's thread asks of the main one, which alone writes to the catalog. */
export class Recorder {
  hasAllFolders = true;
  readonly report: Report;
  readonly #store: Store;
  readonly #pipeline: Pipeline;

  constructor(store: Store, pipeline: Pipeline, report: Report) {
    this.#store = store;
    this.#pipeline = pipeline;
    this.report = report;
  }

  noteScan(hasAllFolders: boolean, fileCount: number): void {
    this.hasAllFolders = hasAllFolders;
    limitHeapGrowthFor(fileCount);
  }

  take(arrival: Arrival): Promise<Taken | Obstacle> {
    return this.#pipeline.intake.take(arrival);
  }

  headStart(match: NamedMatch, file: EarlyFile): boolean {
    const { intake, scheduler } = this.#pipeline;
    return scheduler.headStart(intake.matchesOf([match])[0].routine, file);
  }

  dropHeadStart(copyPath: string): void {
    this.#pipeline.scheduler.dropHeadStart(copyPath);
  }

  /** Shows why a file is held back or, with no reason, that it no longer is. */
  noteWaiting(path: string, file: string, reason: string | undefined): void {
    if (reason !== undefined) this.report({ kind: "waiting", file, reason });
    try {
      if (reason === undefined) clearWaiting(this.#store.catalog, path);
      else noteWaiting(this.#store.catalog, path, file, reason);
    } catch {
      // The reason may be a full disk, and the log has it.
    }
  }

  /** Notes that files have left their paths or, with `wereEmptied`, that nothing has followed what they held. */
  endSources(matches: NamedMatch[], wereEmptied = false): void {
    const { catalog } = this.#store;
    catalog.writeLazily(() => {
      for (const { routine, key } of matches) {
        const [source] = sourcesEverAt(catalog, routine, key, 1);
        if (source) (wereEmptied ? completeSource : endSource)(catalog, source, null);
      }
    });
  }

  moveAway(path: string, stamp: string, matches: NamedMatch[]): Promise<string | undefined> {
    return moveIfDone(this.#store, path, stamp, this.#pipeline.intake.matchesOf(matches));
  }
}
