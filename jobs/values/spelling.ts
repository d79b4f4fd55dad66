import { Trait } from "../../table/traits.ts";
import { bareName } from "../../table/union/identity.ts";
import type { SpellingEvidence } from "../../table/union/kind.ts";
import type { Input } from "../input/prepare.ts";
import type { Plan } from "./plan.ts";

/** The columns that have numbers like `1.500`, and none that shows the point to be a decimal one. */
function pointedColumns({ columns, evidence, layout }: Plan): string[] | undefined {
  const isPointed = (at: number): boolean =>
    (evidence.traits[at] & (Trait.POINT | Trait.LONE_POINT)) === Trait.LONE_POINT;
  const names = columns.flatMap(({ kind, name }, at) => (kind === "number" && isPointed(at) ? bareName(name) : []));
  // A program that parts its cells by commas seldom has a decimal comma.
  return names.length > 0 && layout.dialect && layout.dialect.delimiter !== "," ? names.sort() : undefined;
}

/** What a table's file settles of the decimal mark, the order of dates and the encoding, and what it leaves open. */
export function spellingOf(plan: Plan, input?: Input): SpellingEvidence {
  const { columns, shown, layout, rules } = plan;
  const doubts = new Set(columns.map(({ conversion, isDropped }) => !isDropped && conversion.doubt));
  const isUnshown = !doubts.has("decimal") && !(shown.decimal ?? rules.read.decimal);
  const guessed = isUnshown ? pointedColumns(plan) : undefined;
  // What its other columns show has not settled one that is in doubt, and must not come back as its dataset's answer.
  const decimal = doubts.has("decimal") ? undefined : shown.decimal;
  const dateOrder = doubts.has("dateOrder") ? undefined : shown.dateOrder;
  if (guessed) doubts.add("decimal");
  const open: string[] = (["decimal", "dateOrder"] as const).filter((key) => doubts.has(key));
  const { encoding, showsEncoding } = input ?? {};
  if (showsEncoding === false) open.push("encoding");
  return {
    delimiter: layout.dialect?.delimiter,
    shown: { decimal, dateOrder, encoding: showsEncoding ? encoding : undefined },
    open: open.length > 0 ? Object.fromEntries(open.map((key) => [key, null])) : undefined,
    grouped: decimal === "," ? pointedColumns(plan) : undefined,
    guessed,
    guessedEncoding: showsEncoding === false ? encoding : undefined,
  };
}
