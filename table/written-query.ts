// Reads the columns, tests and order of a query as people write them, on the command line or in a URL.
import { quote, UserError } from "./errors.ts";
import type { Filter, Operation, Ordering, RowQuery } from "./query.ts";
import type { Column } from "./schema.ts";

export interface RowOptions {
  columns?: string[];
  where?: string[];
  orderBy?: string[];
}

const OPERATIONS: Record<string, Operation> = {
  "=": "EQUALS",
  "==": "EQUALS",
  is: "EQUALS",
  "!=": "NOT_EQUALS",
  "<>": "NOT_EQUALS",
  "is not": "NOT_EQUALS",
  "<": "LESS_THAN",
  "<=": "LESS_THAN_EQUALS",
  ">": "GREATER_THAN",
  ">=": "GREATER_THAN_EQUALS",
  contains: "CONTAINS",
  "not contains": "NOT_CONTAINS",
};

const QUOTED = `"(?:[^"]|"")*"|'(?:[^']|'')*'`;
const OPERATOR = String.raw`\s*(?:[<>!=]=|<>|[<>=])\s*|\s+(?:is\s+not|is|not\s+contains|contains)\s+`;
const BARE_VALUE = String.raw`[^\s"'<>=](?:(?!\s+(?:and|or)(?:\s|$)).)*?`;
const OPERATOR_AND_VALUE = new RegExp(String.raw`^(${OPERATOR})(${QUOTED}|${BARE_VALUE})(?:\s+and\s+(?=\S)|$)`, "is");
const NAME = new RegExp(`^(?:${QUOTED}|.+?)(?=${OPERATOR})`, "is");
const STARTS_WITH_OPERATOR = new RegExp(`^(?:${OPERATOR})`, "i");
const IS_QUOTED = new RegExp(`^(?:${QUOTED})$`, "s");
const LIST_ITEM = new RegExp(String.raw`(?:\s*(?:${QUOTED}))?[^,]*`, "gs");

function unquoted(text: string): string {
  return IS_QUOTED.test(text) ? text.slice(1, -1).replaceAll(text[0] + text[0], text[0]) : text;
}

/** Reads `volts > 3.3 and state = "not ready"`. A column's real name needs no quotes, whatever it holds. */
export function parseWhere(text: string, names: readonly string[]): Filter[] {
  const filters: Filter[] = [];
  let rest = text.trim();
  do {
    const known = names.filter((name) => rest.startsWith(name) && STARTS_WITH_OPERATOR.test(rest.slice(name.length)));
    const [longest] = known.sort((a, b) => b.length - a.length);
    const written = longest ?? NAME.exec(rest)?.[0];
    const match = written === undefined ? null : OPERATOR_AND_VALUE.exec(rest.slice(written.length));
    if (written === undefined || match === null) {
      throw new UserError({
        problem: `The test ${quote(rest)} cannot be read`,
        fix: `Write a column, an operator and a value, as in "volts > 3.3 and state = 'ON'". For "or", use SQL.`,
      });
    }
    const [whole, operator, value] = match;
    filters.push({
      column: longest ?? unquoted(written),
      operation: OPERATIONS[operator.trim().toLowerCase().replace(/\s+/, " ")],
      value: /^null$/i.test(value) ? null : unquoted(value),
    });
    rest = rest.slice(written.length + whole.length);
  } while (rest !== "");
  return filters;
}

/** Splits at commas, but not inside quotes, and not a text that is one column's name. */
function itemsOf(lists: readonly string[], isItem: (text: string) => boolean): string[] {
  const split = (list: string): string[] => (list.match(LIST_ITEM) ?? []).map((item) => item.trim()).filter(Boolean);
  return lists.flatMap((list) => (isItem(list) ? [list] : split(list)));
}

export function queryOf({ columns = [], where = [], orderBy = [] }: RowOptions, all: readonly Column[]): RowQuery {
  const names = all.map(({ name }) => name);
  const known = new Set(names);
  const nameOf = (text: string): string => (known.has(text) ? text : unquoted(text));
  const orderingOf = (text: string): Ordering => {
    const directed = known.has(text) ? null : /^(.+?)(?:\s+|:)(asc|desc)$/is.exec(text);
    return { column: nameOf(directed?.[1] ?? text), descending: directed?.[2].toLowerCase() === "desc" };
  };
  return {
    columns: itemsOf(columns, (text) => known.has(text)).map(nameOf),
    filters: where.flatMap((text) => parseWhere(text, names)),
    orderBy: itemsOf(orderBy, (text) => known.has(orderingOf(text).column)).map(orderingOf),
  };
}
