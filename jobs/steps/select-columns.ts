import picomatch from "picomatch";
import { z } from "zod";
import { quote, UserError } from "../../table/errors.ts";
import { type Field, positionOf } from "../../table/schema.ts";

export const columnName = z.string().min(1);

/** Names or globs, or one of them. */
export const columnPatterns = z.union([columnName, z.array(columnName)]);

export function isGlob(pattern: string): boolean {
  return /[*?]|\[.-.\]|\{.*(?:,|\.\.).*\}/.test(pattern);
}

/** The positions of the columns, in the patterns' order. A column's exact name is never read as a glob. */
export function selectColumns(schema: readonly Field[], patterns: string | readonly string[]): number[] {
  const positions = new Map(schema.map(({ name }, position) => [name, position]));
  return [patterns].flat().flatMap((pattern) => {
    if (positions.has(pattern) || !isGlob(pattern)) return positions.get(pattern) ?? positionOf(schema, pattern);
    // Column names are not paths: `*` goes through the slash of "m/s", and parentheses hold units.
    const matches = picomatch(pattern.replace(/[()|+]/g, "\\$&"), { bash: true, dot: true, nonegate: true });
    const found = schema.flatMap(({ name }, position) => (matches(name) ? [position] : []));
    if (found.length > 0) return found;
    const first = schema.slice(0, 12).map(({ name }) => quote(name));
    throw new UserError({
      problem: `No column matches ${quote(pattern)}`,
      fix: `The columns begin ${first.join(", ")}.`,
    });
  });
}
