// Tells a file that was saved again with more rows, such as a workbook, from another file under the same name.
import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Routine } from "../../config/config.ts";
import type { JobFile, JobTable } from "../../jobs/job.ts";
import { snapshotOf, withSession } from "../../storage/rows/reader.ts";
import type { Store } from "../../storage/store.ts";
import { UserError } from "../../table/errors.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import { partKeys } from "../commit/parts.ts";
import type { Dispatcher } from "./dispatcher.ts";

const DATE_OR_TIME = /\d:\d\d|\d[-./]\d\d?[-./]\d/;
const UNIT_KEY = /seri[ae]|barcode|\b(?:s\/?n|id|uut|dut|unit|lot|batch|specimen)\b/i;

interface Reading {
  tables: JobTable[];
  directory: string;
}

export interface Overwrite {
  store: Store;
  dispatcher: Dispatcher;
  routine: Routine;
  earlier: JobFile;
  later: JobFile;
  /** What the routine made of the later file, if that is known yet. */
  tables?: JobTable[];
  signal: AbortSignal;
}

function rowsOf({ columns, segments }: JobTable, directory: string): TableSnapshot {
  return snapshotOf(
    directory,
    columns,
    segments.map((segment) => ({ ...segment, base: 0 })),
  );
}

/**
 * Two units can measure the same, and then only the preamble tells them apart. That of a growing file changes too, so
 * when there are more rows, only a key that names the unit counts.
 */
function isOtherUnit(earlier: JobTable, later: JobTable): boolean {
  return Object.entries(earlier.properties).some(([key, value]) => {
    const now = Object.hasOwn(later.properties, key) ? later.properties[key] : value;
    if (now === value) return false;
    if (UNIT_KEY.test(key.replace(/(?<=[a-z])(?=[A-Z])|_/g, " "))) return true;
    return earlier.rowCount === later.rowCount && !(DATE_OR_TIME.test(value) && DATE_OR_TIME.test(now));
  });
}

async function extendsRows({ store, signal }: Overwrite, earlier: Reading, later: Reading): Promise<boolean> {
  const laterParts = new Map(partKeys(later.tables).map((key, at) => [key, later.tables[at]]));
  const pairs = partKeys(earlier.tables).map((key, at) => [earlier.tables[at], laterParts.get(key) as JobTable]);
  if (pairs.some(([before, after]) => after === undefined || after.rowCount < before.rowCount)) return false;
  if (pairs.some(([before, after]) => isOtherUnit(before, after))) return false;
  const { beginsWith } = await import("../../storage/rows/prefix.ts");
  return withSession(store, signal, async (session) => {
    for (const [before, after] of pairs) {
      if (!(await beginsWith(session, rowsOf(after, later.directory), rowsOf(before, earlier.directory)))) return false;
    }
    return true;
  });
}

/**
 * Whether the earlier file's data rows are a prefix of the later one's. It reads the earlier file again, because what
 * is stored of it may have been reshaped, thinned by `onDuplicate` or undone.
 */
export async function hasGrown(overwrite: Overwrite): Promise<boolean> {
  const { store, dispatcher, routine, signal } = overwrite;
  const { command, read, steps, table } = routine.recipe;
  const kept = store.staging();
  const directory = kept.scratchDirectory;
  const readPlainly = async (file: JobFile): Promise<Reading> => {
    const { prefix, scratchDirectory, release } = store.staging();
    release();
    const output = { kind: "segments", directory, prefix } as const;
    const request = { file, recipe: { command, read }, output, scratchDirectory };
    return { tables: (await dispatcher.run(routine, request, { signal })).tables, directory };
  };
  mkdirSync(directory);
  try {
    const isPlain = !steps?.length && table === undefined && routine.pathFields === undefined;
    const { tables } = overwrite;
    const later =
      isPlain && tables ? { tables, directory: store.segmentsDirectory } : await readPlainly(overwrite.later);
    return await extendsRows(overwrite, await readPlainly(overwrite.earlier), later);
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  } finally {
    kept.release();
    await rm(directory, { recursive: true, force: true });
  }
}
