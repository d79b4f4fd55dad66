import { existsSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf } from "../../runtime/system-error.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { getFile } from "../../storage/catalog/files.ts";
import { type CatalogedFile, catalogedFiles, contradictionsIn } from "../../storage/catalog/inventory.ts";
import { packedFiles } from "../../storage/catalog/packed-copies.ts";
import { unpacked } from "../../storage/packing.ts";
import { CATALOG_FILE, type Store } from "../../storage/store.ts";
import { damageOf, segmentFault } from "../../storage/upkeep/damage.ts";
import { type Fault, quote, UserError } from "../../table/errors.ts";
import type { Service } from "../service.ts";

const PACKED_AT_ONCE = 100;

export interface CheckOptions {
  signal?: AbortSignal;
  /** Called with the fraction of the bytes that is done, from 0 to 1. */
  onProgress?: (fraction: number) => void;
}

export interface Checked {
  segmentCount: number;
  fileCount: number;
  bytes: number;
  /** Each names a path below the data folder. */
  damage: Fault[];
}

/** A mistyped folder must not pass as a store with nothing wrong. */
export function existingStore(service: Service): Store {
  const { dataDir } = service.config;
  if (existsSync(join(dataDir, CATALOG_FILE))) return service.store;
  throw new UserError({
    kind: "not-found",
    file: dataDir,
    problem: `There is no store here: it has no ${CATALOG_FILE}`,
    fix: "Give the data folder with --data or --config.",
  });
}

function faultOf(catalog: Catalog, { folder, name, originalName }: CatalogedFile, damage: string): Fault {
  if (folder === "segments") return segmentFault(catalog, name, damage);
  const problem = `The stored copy of ${quote(originalName)} ${damage}`;
  return { file: `files/${name}`, problem, fix: "Put the original, or this file from a backup, in its place." };
}

/** Compares each file with its checksum. `pathOf` gives the path to read, and may first put the file there. */
export async function checkFiles(
  catalog: Catalog,
  pathOf: (file: CatalogedFile) => string | Promise<string>,
  { signal, onProgress }: CheckOptions,
): Promise<Checked> {
  const files = catalogedFiles(catalog);
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  const damage: Fault[] = [];
  let done = 0;
  for (const file of files) {
    // Small files are read synchronously, so without this pause Ctrl+C would go unheard.
    await new Promise(setImmediate);
    signal?.throwIfAborted();
    const found = await damageOf(await pathOf(file), file, signal).catch((error) => {
      signal?.throwIfAborted();
      return `cannot be read (${codeOf(error) ?? messageOf(error)})`;
    });
    if (found !== undefined) damage.push(faultOf(catalog, file, found));
    done += file.bytes;
    onProgress?.(done / bytes);
  }
  const packed = packedFiles(catalog);
  for (const [at, file] of packed.entries()) {
    if (at % PACKED_AT_ONCE === 0) await new Promise(setImmediate);
    signal?.throwIfAborted();
    // One that has been deleted or replaced meanwhile is not damaged.
    if (unpacked(catalog, file) || !getFile(catalog, file.id)?.isPacked) continue;
    const fix = "Put the original back where it was and retry its run, or restore the store from a backup.";
    damage.push({ file: CATALOG_FILE, problem: `The stored copy of ${quote(file.name)} has a wrong checksum`, fix });
  }
  const segmentCount = files.filter(({ folder }) => folder === "segments").length;
  return { segmentCount, fileCount: files.length - segmentCount + packed.length, bytes, damage };
}

export function catalogFaults(catalog: Catalog): Fault[] {
  const fix = "Restore the store from a backup.";
  return catalog.read(() => contradictionsIn(catalog)).map((problem) => ({ file: CATALOG_FILE, problem, fix }));
}

/** Checks the catalog and every file that it names. It changes nothing, and the store may be in use. */
export async function verifyStore(service: Service, options: CheckOptions = {}): Promise<Checked> {
  const store = existingStore(service);
  using _lease = store.lease();
  const faults = catalogFaults(store.catalog);
  const checked = await checkFiles(store.catalog, ({ folder, name }) => join(store.directory, folder, name), options);
  return { ...checked, damage: [...faults, ...checked.damage] };
}
