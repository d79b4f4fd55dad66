import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../runtime/system-error.ts";
import { UserError } from "../table/errors.ts";
import type { Table, TableSnapshot } from "../table/stored.ts";
import { Catalog } from "./catalog/catalog.ts";
import { garbageMark } from "./catalog/garbage.ts";
import { segmentsOf } from "./catalog/segments.ts";
import { deleteTable, findTableRow, listTables, tableOf, tableRow } from "./catalog/tables.ts";
import { GroupCommit } from "./commit.ts";
import { makePrivateFile, makePrivateFolder } from "./disk/private.ts";
import { drawingOnReserve } from "./disk/reserve.ts";
import { syncFolder } from "./disk/sync-folder.ts";
import { isStoreName, type Lease, namesIn, Presence, type Staging } from "./processes/presence.ts";
import { SegmentChecks } from "./upkeep/segment-checks.ts";

export const CATALOG_FILE = "catalog.sqlite";

/** Held by the one process that serves the store. */
export const SERVE_LOCK = "serve.lock";

export interface StoreOptions {
  /** With `false`, a folder that holds no store is left untouched and reads as an empty one. */
  create?: boolean;
}

/** A data folder: the catalog, the segments and the stored files. Any number of processes may have one open. */
export class Store {
  readonly directory: string;
  readonly segmentsDirectory: string;
  readonly filesDirectory: string;
  readonly catalog: Catalog;
  readonly presence: Presence;
  readonly checks: SegmentChecks;
  readonly #processesDirectory: string;
  readonly #commits: GroupCommit;

  /** `directory` is absolute. */
  constructor(directory: string, { create = true }: StoreOptions = {}) {
    this.directory = directory;
    this.segmentsDirectory = join(directory, "segments");
    this.filesDirectory = join(directory, "files");
    this.#processesDirectory = join(directory, "processes");
    const catalogPath = join(directory, CATALOG_FILE);
    const exists = existsSync(catalogPath);
    if (!exists) this.#refuseRemains(catalogPath);
    if (create) this.#makeFolders();
    this.catalog = drawingOnReserve(directory, () => new Catalog(exists || create ? catalogPath : ":memory:"));
    this.presence = new Presence(this.#processesDirectory);
    this.checks = new SegmentChecks(this.catalog, this.segmentsDirectory);
    this.#commits = new GroupCommit(this.catalog, this.segmentsDirectory);
  }

  /** A new catalog would know none of the files that are there, and sweep them all. */
  #refuseRemains(catalogPath: string): void {
    const folders = [this.segmentsDirectory, this.filesDirectory].filter((folder) => existsSync(folder));
    if (!folders.some((folder) => namesIn(folder).some(isStoreName)) || existsSync(catalogPath)) return;
    throw new UserError({
      file: this.directory,
      problem: "This store has data files, but its catalog.sqlite is missing",
      fix: "Restore the catalog from a backup, or move the folder away to start afresh.",
    });
  }

  #makeFolders(): void {
    try {
      // The data folder may have been there before, open to all, so each part of the store is closed by itself.
      const folders = [this.directory, this.segmentsDirectory, this.filesDirectory, this.#processesDirectory];
      const made = folders.map(makePrivateFolder);
      makePrivateFile(join(this.directory, CATALOG_FILE));
      const topmost = made.find((path) => path !== undefined);
      if (topmost === undefined) return;
      for (let path = this.filesDirectory; path !== dirname(topmost) && path !== dirname(path); ) {
        path = dirname(path);
        syncFolder(path);
      }
    } catch (error) {
      throw new UserError({
        file: this.directory,
        problem: `The data folder cannot be created (${codeOf(error)})`,
        fix: "Choose a folder that you may write to, with --data or dataDir.",
      });
    }
  }

  getTable(id: string): Table | undefined {
    const row = tableRow(this.catalog, id);
    return row && tableOf(row);
  }

  /** The table with this id, or the only one with this name. Otherwise a `UserError`. */
  findTable(reference: string): Table {
    return tableOf(findTableRow(this.catalog, reference));
  }

  /** Oldest first. */
  listTables(filter?: { routine?: string }): Table[] {
    return listTables(this.catalog, filter);
  }

  deleteTable(id: string): void {
    // A full disk may have rolled back the transaction around this, which must then fail as a whole.
    if (this.catalog.inTransaction) deleteTable(this.catalog, id);
    else drawingOnReserve(this.directory, () => deleteTable(this.catalog, id));
  }

  /** While it is held, no file that the catalog lists now or later is deleted. Take it before reading the catalog. */
  lease(): Lease {
    return this.presence.lease(garbageMark(this.catalog));
  }

  /** A table, by id or name, as it is now. The caller holds a `lease`, and is inside `catalog.read`. */
  unleasedSnapshot(reference: string): TableSnapshot {
    const table = this.findTable(reference);
    return { table, directory: this.segmentsDirectory, segments: segmentsOf(this.catalog, table.id) };
  }

  /** Names for one attempt's files. Release it after the commit, or once the attempt is given up. */
  staging(): Staging {
    return this.presence.staging();
  }

  /**
   * Publishes segments whose files are synced: `apply` changes the catalog, all or nothing, once their names are
   * durable too. It throws `Stale` if what it assumed has changed.
   */
  commit<Result>(apply: () => Result): Promise<Result> {
    return this.#commits.add(apply);
  }

  close(): void {
    this.catalog.close();
    this.presence.leave();
  }
}
