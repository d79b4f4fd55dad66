import { remembered } from "../../../table/remembered.ts";
import type { Pair } from "../../layout/layout.ts";
import { axis } from "./axis.ts";
import { dateAndTime } from "./date-and-time.ts";
import type { Derivation, Derived, Source } from "./derivation.ts";
import { elapsed } from "./elapsed.ts";
import { epoch } from "./epoch.ts";

/** The rules that add a column, in the order in which they choose their sources. */
export const DERIVATIONS = { dateAndTime, epoch, elapsed, axis } as Record<string, Derivation>;

export interface DerivedColumn extends Derived {
  /** Its key in `DERIVATIONS`. */
  rule: string;
  zone?: string;
}

export const isWatched = remembered((name) => Object.values(DERIVATIONS).some(({ watches }) => watches?.(name)));

export function findDerived(columns: readonly Source[], pairs: readonly Pair[]): DerivedColumn[] {
  const found: DerivedColumn[] = [];
  for (const [rule, derivation] of Object.entries(DERIVATIONS)) {
    // The header's axis is for tables that have no other.
    if (derivation === axis && found.length > 0) continue;
    const used = new Set(found.flatMap(({ sources }) => sources));
    const free = used.size === 0 ? columns : columns.filter(({ position }) => !used.has(position));
    found.push(...derivation.find(free, pairs).map((derived) => ({ rule, ...derived })));
  }
  return found;
}
