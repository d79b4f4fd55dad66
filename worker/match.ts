import { isAbsolute, relative, sep } from "node:path";
import picomatch from "picomatch";
import type { Routine } from "../config/config.ts";
import { orNothing } from "../runtime/system-error.ts";
import { quote, UserError } from "../table/errors.ts";
import type { Properties } from "../table/schema.ts";
import { readable } from "./capture/raw-names.ts";

/** A routine that takes a file. */
export interface Match {
  routine: Routine;
  /** What the user calls the file. */
  name: string;
  /** What the catalog knows it by: its name below the watched folder, so that the folder can move, or else its full path. */
  key: string;
}

const matchers = new WeakMap<Routine, (name: string) => boolean>();

function compileGlobs(globs: string[]): (name: string) => boolean {
  const atAnyDepth = (glob: string): string => (glob.includes("/") ? glob : `**/${glob}`);
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map(atAnyDepth);
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => atAnyDepth(glob.slice(1)));
  const matches = picomatch(wanted.length > 0 ? wanted : "**", { ignore, nocase: true, dot: true, flags: "is" });
  return (name) => matches(name);
}

/** Whether the routine's `files` take this name. Case does not count: instruments write `.CSV` as often as `.csv`. */
export function takesName(routine: Routine, name: string): boolean {
  const matcher = matchers.get(routine) ?? compileGlobs(routine.files);
  matchers.set(routine, matcher);
  return matcher(name);
}

/** The path below `folder`, with `/`, if it lies there. */
export function nameBelow(folder: string, path: string): string | undefined {
  const isPlain = path.startsWith(folder) && path[folder.length] === sep;
  const below = isPlain ? path.slice(folder.length + 1) : relative(folder, path);
  if (below === "" || below === ".." || below.startsWith(`..${sep}`) || isAbsolute(below)) return undefined;
  return below.replaceAll(sep, "/");
}

/** The routines that watch this file. */
export function watchersOf(routines: readonly Routine[], path: string): Match[] {
  const matches: Match[] = [];
  for (const routine of routines) {
    const name = routine.watch === undefined ? undefined : nameBelow(routine.watch, path);
    if (name !== undefined && takesName(routine, name)) matches.push({ routine, name: readable(name), key: name });
  }
  return matches;
}

const PATH_TOKEN = /\{([^{}/]+)\}|\*\*\/|\*|[^\w/]/g;

/** What the routine's `pathFields` capture from the end of a file's name. */
export function pathFieldsOf({ pathFields }: Routine, name: string): Properties | undefined {
  if (pathFields === undefined) return undefined;
  const keys: string[] = [];
  const pattern = pathFields.replace(/^\.\//, "").replace(PATH_TOKEN, (token, key?: string) => {
    if (key === undefined) return token === "**/" ? "(?:[^/]+/)*" : token === "*" ? "[^/]*" : `\\${token}`;
    keys.push(key);
    return "([^/]+?)";
  });
  const captured = new RegExp(`(?:^|/)${pattern}$`, "i").exec(name);
  if (captured) return Object.fromEntries(keys.map((key, at) => [key, captured[at + 1]]));
  throw new UserError({
    file: name,
    problem: `The file's path does not fit pathFields ${quote(pathFields)}`,
    fix: "Rename or move the file, or change pathFields or files.",
  });
}

export function fitsPathFields(routine: Routine, name: string): boolean {
  return routine.pathFields === undefined || orNothing(() => pathFieldsOf(routine, name)) !== undefined;
}
