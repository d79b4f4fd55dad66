import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Gate } from "../../runtime/gate.ts";
import { codeOf } from "../../runtime/system-error.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import { hasFailed, latestRunOf, type Run } from "../../storage/catalog/runs.ts";
import { getSource, rerunSource, type Source } from "../../storage/catalog/sources.ts";
import { type Fault, UserError } from "../../table/errors.ts";
import { onDisk } from "../../worker/capture/raw-names.ts";
import { RoutineChooser } from "../../worker/given.ts";
import type { Obstacle } from "../../worker/intake/arrival.ts";
import { restoreCopy } from "../../worker/intake/originals.ts";
import { takeNow } from "../../worker/intake/take-now.ts";
import type { Match } from "../../worker/match.ts";
import { expireRows } from "../../worker/retention.ts";
import { walk } from "../../worker/watch/walk.ts";
import { followRenames } from "../routines/renaming.ts";
import { refuseRepeats } from "../routines/storing-again.ts";
import type { Service } from "../service.ts";
import { inForeground, type WorkOptions } from "./foreground.ts";

/** Enough for intake to record one group of small files while the next is copied. */
const SMALL_FILES_AT_ONCE = 192;
/** What a file costs besides its bytes, in bytes. */
const FILE_OVERHEAD = 20_000;

export interface IngestOptions extends WorkOptions {
  routine?: string;
}

export interface Ingested {
  /** The latest run of each file. For one that was stored before and has not changed, that is the earlier run. */
  runs: Run[];
  /** Files and folders that could not be read, and so have no run. */
  faults: Fault[];
}

interface Given {
  path: string;
  size: number;
  matches: Match[];
  /** Named outright, not found in a folder. */
  isNamed: boolean;
}

function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    const problem =
      codeOf(error) === "ENOENT" ? "There is no such file or folder" : `It cannot be read (${codeOf(error)})`;
    throw new UserError({ kind: "not-found", file: path, problem });
  }
}

/** Windows' shells pass `*.csv` on as it is written. As there, only `*` and `?` in a path's last part are special. */
async function expanded(path: string): Promise<string[]> {
  const [folder, pattern] = [dirname(path), basename(path)];
  if (!/[*?]/.test(pattern) || existsSync(path)) return [path];
  const { default: picomatch } = await import("picomatch");
  const matches = picomatch(pattern.replace(/[()[\]{}!+@|]/g, "\\$&"), { nocase: true, windows: false });
  const names = readdirSync(realPath(folder)).filter((name) => matches(name));
  return names.length > 0 ? names.sort().map((name) => join(folder, name)) : [path];
}

async function findFiles(
  { config }: Service,
  paths: readonly string[],
  routine: string | undefined,
  faults: Fault[],
): Promise<Given[]> {
  const chooser = new RoutineChooser(config.routines, routine);
  const found = new Map<string, Given>();
  const add = (path: string, folder?: string): void => {
    const matches = chooser.choose(path, folder);
    const size = statSync(onDisk(path), { throwIfNoEntry: false })?.size ?? 0;
    const isNamed = folder === undefined || found.get(path)?.isNamed === true;
    if (matches.length > 0) found.set(path, { path, size, matches, isNamed });
  };
  // `ingest .` must not feed on the store, nor on files that were moved away because they are in it.
  const written = [config.dataDir, ...config.routines.flatMap(({ after }) => after?.moveTo ?? [])];
  const passedOver = new Set(
    written.flatMap((folder) => (statSync(folder, { throwIfNoEntry: false }) ? realPath(folder) : [])),
  );
  for (const given of (await Promise.all(paths.map(expanded))).flat()) {
    const root = realPath(given);
    const stats = statSync(root);
    if (stats.isFile()) add(root);
    else if (!stats.isDirectory()) throw new UserError({ file: given, problem: "This is neither a file nor a folder" });
    else {
      await walk(root, {
        sorted: true,
        folder: (path) => path === root || !passedOver.has(path),
        file: (path) => add(path, root),
        error: (file, error) => void faults.push({ file, problem: `The folder cannot be read (${codeOf(error)})` }),
      });
    }
  }
  return [...found.values()];
}

function problemOf(outcome: Obstacle): string {
  if (outcome.kind === "missing") return "The file is gone";
  return `The file was not taken, because ${outcome.kind === "trouble" ? outcome.reason : "it is still being written"}`;
}

/**
 * Ingests files, and the files in folders, and waits for their runs. A file that is stored already is not stored again.
 * One that failed is tried again, and so is one that was undone or deleted, if it is named outright.
 */
export async function ingest(
  service: Service,
  paths: readonly string[],
  options: IngestOptions = {},
): Promise<Ingested> {
  const faults: Fault[] = [];
  const files = await findFiles(service, paths, options.routine, faults);
  options.onFound?.(files.length);
  if (files.length === 0) return { runs: [], faults };
  const { catalog, presence } = service.store;
  followRenames(service, options.report);
  if (options.routine === undefined) refuseRepeats(catalog, service.config.routines, files);
  const bytes = files.reduce((sum, { size }) => sum + size + FILE_OVERHEAD, 0);
  return inForeground(service, bytes, options, async (pipeline) => {
    const { signal } = options;
    const [small, large] = [new Gate(SMALL_FILES_AT_ONCE), new Gate(1)];
    const taking = files.map(({ path, size, matches }) =>
      (size > SMALL_FILE_BYTES ? large : small).pass(
        () => takeNow({ store: service.store, pipeline, signal }, path, matches),
        signal,
      ),
    );
    await Promise.allSettled(taking);
    signal?.throwIfAborted();
    const outcomes = await Promise.all(taking);
    const sourceIds: number[] = [];
    const due: number[] = [];
    catalog.read(() => {
      for (const [at, outcome] of outcomes.entries()) {
        if (outcome.kind !== "taken") faults.push({ file: files[at].path, problem: problemOf(outcome) });
        for (const { id, changed } of outcome.kind === "taken" ? outcome.sources : []) {
          const source = getSource(catalog, id);
          const isDue = source?.withdrawn ? files[at].isNamed : !changed && hasFailed(latestRunOf(catalog, id));
          if (isDue) due.push(id);
          sourceIds.push(id);
        }
      }
    });
    for (const id of due) {
      const source = getSource(catalog, id) as Source;
      await restoreCopy(service.store, service.config.routines, source);
    }
    catalog.write(() => due.map((id) => rerunSource(catalog, getSource(catalog, id) as Source, presence.id)));
    const runs = await pipeline.finish(sourceIds);
    // A store that is only ever fed by this command has no `serve` to do it.
    const retention = { store: service.store, owner: presence.id, report: options.report ?? (() => {}) };
    for (const routine of service.config.routines) await expireRows(retention, routine, signal);
    await pipeline.finish([]);
    return { runs, faults };
  });
}
