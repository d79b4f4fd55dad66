import { Trait } from "../../table/traits.ts";
import type { SpellingEvidence } from "../../table/union/kind.ts";
import type { Input } from "../input/prepare.ts";
import type { Plan } from "./plan.ts";

const MARKS = Trait.POINT | Trait.COMMA | Trait.LONE_POINT;

/** What a table's file settles of the decimal mark, the order of dates and the encoding, and what it leaves open. */
export function spellingOf({ columns, shown, layout, evidence, rules }: Plan, input?: Input): SpellingEvidence {
  const doubts = new Set(columns.map(({ conversion, isDropped }) => !isDropped && conversion.doubt));
  // `1.500` is taken for a fraction if nothing shows otherwise, but the file's dataset may.
  const hasLonePoint = columns.some(
    ({ kind }, at) => kind === "number" && (evidence.traits[at] & MARKS) === Trait.LONE_POINT,
  );
  const guessesPoint = hasLonePoint && !doubts.has("decimal") && !(shown.decimal ?? rules.read.decimal);
  if (guessesPoint) doubts.add("decimal");
  const open: string[] = (["decimal", "dateOrder"] as const).filter((key) => doubts.has(key));
  const { encoding, showsEncoding } = input ?? {};
  if (showsEncoding === false) open.push("encoding");
  return {
    delimiter: layout.dialect?.delimiter,
    shown: { decimal: shown.decimal, dateOrder: shown.dateOrder, encoding: showsEncoding ? encoding : undefined },
    open: open.length > 0 ? Object.fromEntries(open.map((key) => [key, null])) : undefined,
    guessedDecimal: guessesPoint ? "." : undefined,
    guessedEncoding: showsEncoding === false ? encoding : undefined,
  };
}
