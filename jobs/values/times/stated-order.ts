// Many loggers say how they write dates: `Date (MM/DD/YYYY)`, a unit `dd:mm:yy`, or `Date format: M/d/yyyy` above.
import type { DateOrder } from "../../../table/scan-time.ts";
import { Trait } from "../../../table/traits.ts";
import type { Layout } from "../../layout/layout.ts";

/** `JJ` is the day in French and the year in German, and its place tells which. */
const [DAY, MONTH, YEAR] = ["(?:dd?|tt|jj|gg)", "mm?", "(?:y|yy|yyyy|jj|jjjj|aa|aaaa)"];

function pattern(...parts: string[]): RegExp {
  return new RegExp(`(?<![a-z])${parts.join("[-/.:]?")}(?![a-z])`, "i");
}

/** Each with the traits of dates that belie it. A year of four digits in front leaves no doubt to settle. */
const ORDERS: [DateOrder, RegExp, number][] = [
  ["DMY", pattern(DAY, MONTH, YEAR), Trait.MONTH_FIRST],
  ["MDY", pattern(MONTH, DAY, YEAR), Trait.DAY_FIRST],
  ["YMD", pattern("(?:yy|jj|aa)", MONTH, DAY), Trait.YEAR_LAST],
];

/** The one order that a column's header names, or else the lines above its table, unless its dates belie that. */
export function statedOrder(layout: Layout, position: number, traits: number): DateOrder | undefined {
  if (!(traits & (Trait.EITHER_FIRST | Trait.YEAR_EITHER_END))) return undefined;
  const header = [layout.names[position], ...Object.values(layout.columnProperties[position] ?? {})];
  const [found = []] = [header.join(" "), layout.pairs.join(" ")]
    .map((text) => ORDERS.filter(([, spelling]) => spelling.test(text)))
    .filter(({ length }) => length > 0);
  return found.length === 1 && !(traits & found[0][2]) ? found[0][0] : undefined;
}
