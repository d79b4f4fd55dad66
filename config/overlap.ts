import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { type Fault, quote } from "../table/errors.ts";
import type { Config, Routine } from "./config.ts";

/** The path with links followed, as far as it exists. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** The folders that lead from `outer` down to `inner`, if it lies there. */
function wayDown(outer: string, inner: string): string[] | undefined {
  const way = relative(realPath(outer), realPath(inner));
  const folders = way === "" ? [] : way.split(sep);
  return isAbsolute(way) || folders[0] === ".." ? undefined : folders;
}

/** Whether a glob may match files below these folders: yes, unless it starts with another folder's name. */
function mayReach(glob: string, folders: string[]): boolean {
  if (glob.startsWith("!")) return false;
  const [first, ...rest] = glob.replace(/^\.\//, "").split("/");
  return (
    folders.length === 0 ||
    rest.length === 0 ||
    /[*?[{(]/.test(first) ||
    first.toLowerCase() === folders[0].toLowerCase()
  );
}

function wouldWatch({ watch, files }: Routine, folder: string): boolean {
  const folders = watch === undefined ? undefined : wayDown(watch, folder);
  // The watcher ignores dot folders.
  if (!folders || folders.some((name) => name.startsWith("."))) return false;
  return files.every((glob) => glob.startsWith("!")) || files.some((glob) => mayReach(glob, folders));
}

/** Finds a folder that Tabledrop would both write to and watch, so that it would ingest its own output for ever. */
export function findOverlap({ dataDir, routines }: Config): { key: (string | number)[]; fault: Fault } | undefined {
  const written = [
    { key: ["dataDir"], what: "The data folder", folder: dataDir },
    ...routines.flatMap(({ after }, at) =>
      after ? [{ key: ["routines", at, "after", "moveTo"], what: "The folder", folder: after.moveTo }] : [],
    ),
  ];
  for (const [at, routine] of routines.entries()) {
    for (const { key, what, folder } of written) {
      if (!wouldWatch(routine, folder)) continue;
      const problem = `${what} ${folder} would be watched by the routine ${quote(routine.name)}`;
      return { key, fault: { problem, fix: `Choose a folder outside ${routine.watch}, or watch another folder.` } };
    }
    if (routine.watch !== undefined && wayDown(dataDir, routine.watch)) {
      const problem = `The watched folder ${routine.watch} lies in the data folder`;
      return { key: ["routines", at, "watch"], fault: { problem, fix: `Watch a folder outside ${dataDir}.` } };
    }
  }
  return undefined;
}
