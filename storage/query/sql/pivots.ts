import { counted, UserError } from "../../../table/errors.ts";
import { MAX_COLUMNS } from "../../../table/schema.ts";
import type { Session } from "../database.ts";
import { sqlText } from "../sql-text.ts";
import { describeSelect } from "./select.ts";

interface Token {
  /** In upper case. */
  text: string;
  start: number;
  end: number;
  /** How many brackets are open around it. */
  depth: number;
}

/** An expression after a PIVOT's ON that has no IN. */
interface OpenList {
  /** Where its IN belongs. */
  end: number;
  /** A SELECT of its values. */
  valuesSql: string;
}

const TOKEN = /--.*|\/\*[\s\S]*?\*\/|'(?:[^']|'')*'|"(?:[^"]|"")*"|[\p{L}\p{N}_]+|\S/gu;
const ENDS_LIST = ["USING", "GROUP", "ORDER", "LIMIT", "OFFSET", "UNION", "EXCEPT", "INTERSECT", ";"];
const BEGINS_QUERY = ["SELECT", "FROM", "PIVOT", "UNPIVOT"];

function tokensOf(sql: string): Token[] {
  let depth = 0;
  const matches = [...sql.matchAll(TOKEN)].filter(([text]) => !/^(?:--|\/\*)/.test(text));
  return matches.map(({ 0: text, index }) => {
    if (")]}".includes(text)) depth--;
    const token = { text: text.toUpperCase(), start: index, end: index + text.length, depth };
    if ("([{".includes(text)) depth++;
    return token;
  });
}

/** As much of the statement's WITH clause as stands before this token. */
function definitionsBefore(sql: string, tokens: readonly Token[], at: number): string {
  if (tokens[0].text !== "WITH") return "";
  const outer = tokens.slice(0, at + 1).filter(({ depth }) => depth === 0);
  const end = outer.find(({ text }) => BEGINS_QUERY.includes(text)) ?? outer.findLast(({ text }) => text === ",");
  return sql.slice(0, end?.start ?? 0);
}

function openListsOf(sql: string, tokens: readonly Token[], at: number): OpenList[] {
  const { depth } = tokens[at];
  const last = tokens.findIndex((token, position) => position > at && token.depth < depth);
  const own = tokens.slice(at + 1, last < 0 ? undefined : last).filter((token) => token.depth === depth);
  const on = own.findIndex(({ text }) => text === "ON");
  if (on < 0) return [];
  const source = sql.slice(tokens[at].end, own[on].start);
  const items: Token[][] = [[]];
  for (const token of own.slice(on + 1)) {
    if (ENDS_LIST.includes(token.text)) break;
    if (token.text === ",") items.push([]);
    else items[items.length - 1].push(token);
  }
  const isOpen = (item: Token[]): boolean => item.length > 0 && !item.some(({ text }) => text === "IN");
  return items.filter(isOpen).map((item) => {
    const { end } = item[item.length - 1];
    const values = `SELECT DISTINCT ${sql.slice(item[0].start, end)} AS v FROM ${source}\n`;
    const sorted = `SELECT v::VARCHAR FROM (${values}) t WHERE v IS NOT NULL ORDER BY t.v LIMIT ${MAX_COLUMNS + 1}`;
    return { end, valuesSql: `${definitionsBefore(sql, tokens, at)}\n${sorted}` };
  });
}

/** The one that ends first, which depends on no other. */
function firstOpenList(sql: string): OpenList | undefined {
  const tokens = /pivot/i.test(sql) ? tokensOf(sql) : [];
  // A column may be called `pivot` too.
  const beginsStatement = (at: number): boolean =>
    at === 0 || ["(", ")", "ALL", "UNION", "NAME", "DESCRIBE"].includes(tokens[at - 1].text);
  const lists = tokens.flatMap(({ text }, at) =>
    text === "PIVOT" && beginsStatement(at) && !isStandardForm(tokens, at) ? openListsOf(sql, tokens, at) : [],
  );
  return lists.sort((a, b) => a.end - b.end)[0];
}

/** `FROM t PIVOT (… FOR … IN …)`, which always lists its columns. */
function isStandardForm(tokens: readonly Token[], at: number): boolean {
  const { depth } = tokens[at];
  const end = tokens.findIndex((token, position) => position > at + 1 && token.depth <= depth);
  return tokens.slice(at + 1, end).some((token) => token.text === "FOR" && token.depth === depth + 1);
}

function withList(sql: string, { end }: OpenList, values: readonly string[]): string {
  return `${sql.slice(0, end)} IN (${values.map(sqlText).join() || "NULL"})${sql.slice(end)}`;
}

/** The SQL with empty lists, which can be parsed to see what it reads. */
export function withEmptyLists(sql: string): string {
  let text = sql;
  for (let list = firstOpenList(text); list; list = firstOpenList(text)) text = withList(text, list, []);
  return text;
}

/** The SQL with the lists that the data gives. `check` throws for a SELECT that may not be run. */
export async function withLists(
  session: Session,
  sql: string,
  check: (sql: string) => Promise<unknown>,
): Promise<string> {
  let text = sql;
  for (let list = firstOpenList(text); list; list = firstOpenList(text)) {
    await check(list.valuesSql);
    const values = await session.readColumn((await describeSelect(session, list.valuesSql)).sql);
    if (values.length > MAX_COLUMNS) {
      throw new UserError({
        kind: "too-large",
        problem: `The PIVOT would make more than ${counted(MAX_COLUMNS, "column")}`,
        fix: "List the values that are wanted: ON name IN ('a', 'b').",
      });
    }
    text = withList(text, list, values as string[]);
  }
  if (text !== sql) await check(text);
  return text;
}
