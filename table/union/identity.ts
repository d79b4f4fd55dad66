// When two files' columns are one column. Datasets, `routines.NAME` and appending tables all ask here.
import { remembered } from "../remembered.ts";
import type { Field } from "../schema.ts";
import { unitInName } from "../unit-in-name.ts";
import { prefixShift } from "../units.ts";

/** Old column names, and the new ones that they mean. */
export type Aliases = Readonly<Record<string, string>>;

const NAMES_AN_IDENTIFIER =
  /(?:(?<!\p{L})(?:id|s\/?n|p\/?n|part|lot|rev|fw|sku|zip|no|nr|#)|serial|batch|code|revision|version|firmware|model|number|nummer)\.?$/iu;
const NAMES_A_VERSION = /(?:firmware|software|revision|(?<!con|in)version|(?<!\p{L})ver)[.:]?$/iu;

/** `part No` for `partNo`. */
function spaced(name: string): string {
  return name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ");
}

/** Whether a column of this name holds labels, even where they look like numbers. */
export function namesAnIdentifier(name: string): boolean {
  return NAMES_AN_IDENTIFIER.test(spaced(name));
}

/** Whether a column of this name holds versions, of which `3.10` is another than `3.1`. */
export function namesAVersion(name: string): boolean {
  return NAMES_A_VERSION.test(spaced(name));
}

/** The name without its unit, in lower case: `current` for `Current (mA)`. */
export const bareName = remembered((name: string): string => {
  const unit = unitInName(name);
  const at = unit === undefined ? -1 : name.lastIndexOf(unit);
  const bare = at > 0 ? name.slice(0, at).replace(/[\s_,/([（［]+$/, "") : name;
  return (bare || name).toLowerCase();
});

/** Tables stored by 0.1.0 have some units in their columns' names only. */
export function unitOf({ name, properties }: Pick<Field, "name" | "properties">): string | undefined {
  return properties.unit ?? unitInName(name);
}

/** The name that an old one means now. An alias may lead to a name that was itself replaced later. */
export function currentName(name: string, aliases: Aliases): string {
  const unused = Object.entries(aliases);
  for (let current = name; ; ) {
    const exact = unused.findIndex(([old]) => old === current);
    const at = exact >= 0 ? exact : unused.findIndex(([old]) => bareName(old) === bareName(current));
    if (at < 0) return current;
    [[, current]] = unused.splice(at, 1);
  }
}

/**
 * Gives a function from a name to a key, which is equal for names that differ only in case, in their unit or by an
 * alias. Where one table has two such names, as with `V` and `v`, each stands for itself in all the tables.
 */
export function keyMaker(tables: readonly (readonly { name: string }[])[], aliases: Aliases): (name: string) => string {
  const keys = new Map<string, string>();
  const keyOf = (name: string): string => {
    if (!keys.has(name)) keys.set(name, bareName(currentName(name, aliases)));
    return keys.get(name) as string;
  };
  const contested = new Set<string>();
  for (const columns of tables) {
    const seen = new Set<string>();
    for (const { name } of columns) (seen.has(keyOf(name)) ? contested : seen).add(keyOf(name));
  }
  return (name) => (contested.has(keyOf(name)) ? `exactly ${name}` : `like ${keyOf(name)}`);
}

/** By how many places values in one unit move to be in another. Undefined if they are different units. */
export function shiftBetween(from: string | undefined, to: string | undefined): number | undefined {
  return from === undefined || to === undefined ? 0 : prefixShift(from, to);
}

/** The name of the column that holds `name`'s values in this unit. */
export function nameWithUnit(name: string, unit: string): string {
  const own = unitInName(name);
  const at = own === undefined ? -1 : name.lastIndexOf(own);
  return own === undefined || at < 0 ? `${name} [${unit}]` : name.slice(0, at) + unit + name.slice(at + own.length);
}
