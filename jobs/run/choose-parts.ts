import { quote, UserError } from "../../table/errors.ts";
import type { Part } from "../formats/format.ts";
import { type Input, partPath } from "../input/prepare.ts";
import { isGlob, matcherOf } from "../steps/select-columns.ts";

function isExclusion(pattern: string | number): boolean {
  return String(pattern).startsWith("!");
}

/** Picks what `read.parts` names: a sheet or group, a file in an archive, or a sheet in such a file by its path. */
export class PartChoice {
  private readonly wanted: readonly (string | number)[] | undefined;
  private readonly known: string[] = [];
  private readonly found = new Set<string | number>();

  constructor(wanted: readonly (string | number)[] | undefined) {
    this.wanted = wanted;
  }

  /** Those of an input's parts that are wanted, in the order in which they are named. */
  of(input: Input, parts: readonly Part[]): readonly Part[] {
    const paths = parts.flatMap(({ name }) => partPath(input.part, name) ?? []);
    if (!this.wanted || paths.length === 0) return parts;
    this.known.push(...paths);
    const named = (test: (own: string) => boolean): Part[] =>
      parts.filter((part) =>
        [part.name, input.part, partPath(input.part, part.name)].some((own) => own !== undefined && test(own)),
      );
    const matching = (pattern: string | number): Part[] => {
      // A sheet may be called 2026, which YAML gives as a number, or `[1-3]`.
      const exact = named((own) => own === String(pattern));
      if (typeof pattern === "number")
        return Math.abs(pattern) > parts.length
          ? exact
          : parts.slice(pattern - Number(pattern > 0)).slice(0, Number(pattern !== 0));
      if (exact.length > 0) return exact;
      const folded = pattern.toLowerCase();
      const isMatch = isGlob(folded) ? matcherOf(folded) : undefined;
      return named((own) => own.toLowerCase() === folded || isMatch?.(own.toLowerCase()) === true);
    };
    const leftOut = this.wanted.filter(isExclusion).flatMap((pattern) => matching(String(pattern).slice(1)));
    const taken = this.wanted.filter((pattern) => !isExclusion(pattern));
    const chosen = taken.flatMap((pattern) => {
      const own = matching(pattern);
      if (own.length > 0) this.found.add(pattern);
      return own;
    });
    // A lone file has shown all its parts, so its rows need not be read before a wrong name is refused.
    if (input.part === undefined) this.refuseMissing();
    return [...new Set(taken.length > 0 ? chosen : parts)].filter((part) => !leftOut.includes(part));
  }

  refuseMissing(): void {
    const missing =
      this.known.length > 0 ? this.wanted?.find((name) => !this.found.has(name) && !isExclusion(name)) : undefined;
    if (missing === undefined) return;
    throw new UserError({
      problem: `There is no sheet or group ${quote(String(missing))}`,
      fix: `The file has ${this.known.slice(0, 50).map(quote).join(", ")}. Correct read.parts.`,
    });
  }
}
