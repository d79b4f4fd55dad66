// Which routines take a file that the user names, and under what name.
import { realpathSync } from "node:fs";
import { sep } from "node:path";
import type { Routine } from "../config/config.ts";
import { orNothing } from "../runtime/system-error.ts";
import { quote, UserError } from "../table/errors.ts";
import { readable } from "./capture/raw-names.ts";
import { type Match, nameBelow, takesName } from "./match.ts";

function namesOf(routines: readonly Routine[]): string {
  return routines.map(({ name }) => quote(name)).join(", ");
}

/** Chooses routines for files that are given by their real paths. */
export class RoutineChooser {
  readonly #routines: readonly Routine[];
  readonly #folders: (string | undefined)[];

  /** With `routineName`, only that routine is considered. */
  constructor(routines: readonly Routine[], routineName?: string) {
    this.#routines = routines.filter(({ name }) => name === (routineName ?? name));
    this.#folders = this.#routines.map(({ watch }) => watch && orNothing(() => realpathSync.native(watch)));
    if (this.#routines.length > 0) return;
    throw new UserError({
      kind: "not-found",
      problem: routineName === undefined ? "The config has no routine" : `There is no routine ${quote(routineName)}`,
      ...(routines.length > 0 && { fix: `The routines are ${namesOf(routines)}.` }),
    });
  }

  /**
   * The routines that watch the file; else the one whose `files` match it. A file that was not found by listing
   * `folder` but named outright goes to the only routine, whatever its name.
   */
  choose(path: string, folder?: string): Match[] {
    const all = this.#routines.map((routine, at): Match => {
      const watched = this.#folders[at] && nameBelow(this.#folders[at], path);
      if (watched) return { routine, name: readable(watched), key: watched };
      // The name keeps as many folders as `pathFields` reads.
      const depths = [
        folder && nameBelow(folder, path),
        routine.pathFields?.replace(/^\.\//, "").replaceAll("**/", ""),
      ];
      const depth = Math.max(...depths.map((name = "") => name.split("/").length));
      return { routine, name: readable(path).split(sep).filter(Boolean).slice(-depth).join("/"), key: path };
    });
    const takers = all.filter(({ routine, name }) => takesName(routine, name));
    const watchers = takers.filter(({ key }) => key !== path);
    if (watchers.length > 0) return watchers;
    if (takers.length === 1 || (takers.length === 0 && folder !== undefined)) return takers;
    if (all.length === 1) return all;
    throw new UserError({
      file: path,
      problem: takers.length === 0 ? "No routine's files match this file" : "Several routines could take this file",
      fix: `Choose one with --routine: ${namesOf((takers.length > 0 ? takers : all).map(({ routine }) => routine))}.`,
    });
  }
}
