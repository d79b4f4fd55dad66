import type { SpellingEvidence } from "../../table/union/kind.ts";
import type { Input } from "../input/prepare.ts";
import type { Plan } from "./plan.ts";

/** What a table's file settles of the decimal mark, the order of dates and the encoding, and what it leaves open. */
export function spellingOf({ columns, shown, layout }: Plan, input?: Input): SpellingEvidence {
  const doubts = new Set(columns.map(({ conversion, isDropped }) => !isDropped && conversion.doubt));
  const open: string[] = (["decimal", "dateOrder"] as const).filter((key) => doubts.has(key));
  const { encoding, showsEncoding } = input ?? {};
  if (showsEncoding === false) open.push("encoding");
  return {
    delimiter: layout.dialect?.delimiter,
    shown: { decimal: shown.decimal, dateOrder: shown.dateOrder, encoding: showsEncoding ? encoding : undefined },
    open: open.length > 0 ? Object.fromEntries(open.map((key) => [key, null])) : undefined,
    guessedEncoding: showsEncoding === false ? encoding : undefined,
  };
}
