import type { SpellingEvidence } from "../../table/union/kind.ts";
import type { Plan } from "./plan.ts";

/** What a table's cells settle of the decimal mark and the order of dates, and what they leave open. */
export function spellingOf({ columns, shown, layout }: Plan): SpellingEvidence {
  const doubts = new Set(columns.map(({ conversion, isDropped }) => !isDropped && conversion.doubt));
  const open = (["decimal", "dateOrder"] as const).filter((key) => doubts.has(key)).map((key) => [key, null]);
  return {
    delimiter: layout.dialect?.delimiter,
    shown: { decimal: shown.decimal, dateOrder: shown.dateOrder },
    open: open.length > 0 ? Object.fromEntries(open) : undefined,
  };
}
