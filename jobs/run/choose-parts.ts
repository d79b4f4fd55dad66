import { quote, UserError } from "../../table/errors.ts";
import type { Part } from "../formats/format.ts";
import { type Input, partPath } from "../input/prepare.ts";

/** Picks what `read.parts` names: a sheet or group, a file in an archive, or a sheet in such a file by its path. */
export class PartChoice {
  private readonly wanted: readonly string[] | undefined;
  private readonly known: string[] = [];
  private readonly found = new Set<string>();

  constructor(wanted: readonly string[] | undefined) {
    this.wanted = wanted;
  }

  /** Those of an input's parts that are wanted, in the order in which they are named. */
  of(input: Input, parts: readonly Part[]): readonly Part[] {
    const paths = parts.flatMap(({ name }) => partPath(input.part, name) ?? []);
    if (!this.wanted || paths.length === 0) return parts;
    this.known.push(...paths);
    const named = (name: string, spell: (text: string) => string): Part[] =>
      parts.filter((part) =>
        [part.name, input.part, partPath(input.part, part.name)].some(
          (own) => own !== undefined && spell(own) === spell(name),
        ),
      );
    const chosen = this.wanted.flatMap((name) => {
      const exact = named(name, String);
      const own = exact.length > 0 ? exact : named(name, (text) => text.toLowerCase());
      if (own.length > 0) this.found.add(name);
      return own;
    });
    // A lone file has shown all its parts, so its rows need not be read before a wrong name is refused.
    if (input.part === undefined) this.refuseMissing();
    return [...new Set(chosen)];
  }

  refuseMissing(): void {
    const missing = this.known.length > 0 ? this.wanted?.find((name) => !this.found.has(name)) : undefined;
    if (missing === undefined) return;
    throw new UserError({
      problem: `There is no sheet or group ${quote(missing)}`,
      fix: `The file has ${this.known.slice(0, 50).map(quote).join(", ")}. Correct read.parts.`,
    });
  }
}
