import picomatch from "picomatch";
import { z } from "zod";
import { quote, UserError } from "../../table/errors.ts";
import { type Field, isDerived, positionOf } from "../../table/schema.ts";
import { holdsOddCells } from "./generated.ts";

export const columnName = z.string().min(1);

/** Names or globs, or one of them. */
export const columnPatterns = z.union([columnName, z.array(columnName)]);

export function isGlob(pattern: string): boolean {
  return /^!|[*?]|\[.-.\]|\{.*(?:,|\.\.).*\}/.test(pattern);
}

export function matcherOf(glob: string): (name: string) => boolean {
  // Column names are not paths: `*` goes through the slash of "m/s", and parentheses hold units.
  return picomatch(glob.replace(/[()|+]/g, "\\$&"), { bash: true, dot: true, nonegate: true });
}

/** For each pattern that does not begin with `!`, the names that it takes, less those that one with `!` matches. */
function takenBy(names: readonly string[], patterns: readonly string[]): [pattern: string, taken: string[]][] {
  const known = new Set(names);
  const taken = (pattern: string): string[] => {
    if (known.has(pattern)) return [pattern];
    const matches = isGlob(pattern) && matcherOf(pattern);
    return matches ? names.filter((name) => matches(name)) : [];
  };
  const excludes = (pattern: string): boolean => pattern.startsWith("!") && !known.has(pattern);
  const excluded = new Set(patterns.filter(excludes).flatMap((pattern) => taken(pattern.slice(1))));
  const isLeft = (name: string): boolean => !excluded.has(name);
  if (patterns.length > 0 && patterns.every(excludes)) return [[patterns.join(", "), names.filter(isLeft)]];
  return patterns.filter((one) => !excludes(one)).map((pattern) => [pattern, taken(pattern).filter(isLeft)]);
}

/** The names that any of the patterns takes. */
export function matchingNames(names: readonly string[], patterns: readonly string[]): string[] {
  return takenBy(names, patterns).flatMap(([, taken]) => taken);
}

/**
 * The positions of the columns, in the patterns' order. A column's exact name is never read as a glob, and only
 * that takes a derived column or a `NAME (text)`.
 */
export function selectColumns(
  schema: readonly Field[],
  patterns: string | readonly string[],
  mayMatch: (position: number) => boolean = () => true,
): number[] {
  const positions = new Map(schema.map(({ name }, position) => [name, position]));
  return takenBy([...positions.keys()], [patterns].flat()).flatMap(([pattern, taken]) => {
    const all = taken.map((name) => positions.get(name) as number);
    if (positions.has(pattern)) return all;
    if (!isGlob(pattern)) return positionOf(schema, pattern);
    const found = all.filter((at) => mayMatch(at) && !isDerived(schema[at]) && !holdsOddCells(schema[at]));
    if (found.length > 0) return found;
    const first = schema.slice(0, 12).map(({ name }) => quote(name));
    throw new UserError({
      problem: `No column matches ${quote(pattern)}`,
      fix: `The columns begin ${first.join(", ")}.`,
    });
  });
}
