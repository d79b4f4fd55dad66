// Completes the names of tables after FROM, and elsewhere the columns of the tables that the query reads.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { keywordCompletionSource, PostgreSQL, SQLDialect } from "@codemirror/lang-sql";
import { runSql } from "../http/sql.ts";
import { findTables, listSchemas, quoted, sqlOf } from "./sources.ts";

const MOST_TABLES = 50;
const MOST_RELATIONS = 8;
/** Columns are asked for again after this long, since a file may have brought new ones. */
const FRESH_MS = 30_000;
const FUNCTIONS =
  "avg count min max sum median stddev quantile_cont arg_min arg_max round abs coalesce date_trunc time_bucket strftime epoch";
const KEYWORDS =
  "select from where group by order having limit offset as on using join left right full inner outer cross asof " +
  "union all except intersect with distinct case when then else end and or not in is null like ilike between exists " +
  "asc desc over partition window qualify filter cast try_cast interval pivot unpivot exclude describe summarize show";

export const dialect = SQLDialect.define({ keywords: KEYWORDS, builtin: FUNCTIONS, doubleDollarQuotedStrings: true });
const keywords = keywordCompletionSource(dialect, true);
const RESERVED = new Set(`${KEYWORDS} ${PostgreSQL.spec.keywords}`.split(" "));

const TOKEN = /--.*|\/\*[\s\S]*?(?:\*\/|$)|'(?:[^']|'')*'?|"(?:[^"\n]|"")*"?|[\p{L}\p{N}_]+|\S/gu;
const BEFORE_RELATION = ["from", "join", "pivot", "unpivot", "describe", "summarize"];
const AFTER_RELATIONS = ["select", "where", "group", "order", "having", "on", "using", "qualify", "window", "limit"];

const isName = (text = ""): boolean => /^["\p{L}_]/u.test(text);
const bare = (text: string): string => text.replace(/^"|"$/g, "").replaceAll('""', '"').toLowerCase();
const spelled = (name: string): string =>
  /^[a-z_]\w*$/i.test(name) && !RESERVED.has(name.toLowerCase()) ? name : quoted(name);

/** The positions of the tokens at which the name of a relation begins, or would. */
function relationStarts(tokens: readonly string[]): number[] {
  let isList = false;
  return tokens.flatMap((token, at) => {
    const word = token.toLowerCase();
    const leads = BEFORE_RELATION.includes(word);
    isList = leads || (isList && word !== "(" && !AFTER_RELATIONS.includes(word));
    return leads || (isList && word === ",") ? [at + 1] : [];
  });
}

/** Each relation as the query spells it, and the name that its columns go by. */
function relationsIn(tokens: readonly string[]): { sql: string; alias: string }[] {
  return relationStarts(tokens).flatMap((start) => {
    const end = start + (tokens[start + 1] === "." ? 3 : 1);
    const next = tokens[tokens[end]?.toLowerCase() === "as" ? end + 1 : end];
    if (!isName(tokens[end - 1]) || next === "(") return [];
    const alias = isName(next) && !KEYWORDS.split(" ").includes(next.toLowerCase()) ? next : tokens[end - 1];
    return [{ sql: tokens.slice(start, end).join(""), alias: bare(alias) }];
  });
}

const known = new Map<string, { at: number; columns: Promise<Completion[]> }>();

/** SQL itself is asked, so that views, datasets and routines all give the names that a query would see. */
function columnsOf(relation: string): Promise<Completion[]> {
  const earlier = known.get(relation);
  if (earlier && Date.now() - earlier.at < FRESH_MS) return earlier.columns;
  const columns = runSql(`FROM ${relation} LIMIT 0`).then(
    ({ frame, dataTypes }) =>
      frame.columns.map((label, at) => ({ label, apply: spelled(label), detail: dataTypes[at], boost: 10 })),
    // The name may be half typed, or defined by a WITH.
    () => [],
  );
  known.set(relation, { at: Date.now(), columns });
  return columns;
}

async function sourcesFor(schema: string | undefined, typed: string, signal: AbortSignal): Promise<Completion[]> {
  const [schemas, found] = await Promise.all([
    listSchemas(signal),
    schema ? undefined : findTables(typed, MOST_TABLES, signal),
  ]);
  const sources = schema
    ? schemas.flatMap((source) => (source.schema === schema ? [{ name: source.name }] : []))
    : [...schemas, { name: "test_results" }, ...(found?.tables ?? [])];
  return sources.map((source) => ({
    label: sqlOf({ ...source, id: undefined }, String),
    apply: sqlOf(source, spelled),
  }));
}

export async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const { pos, state, explicit } = context;
  const all = [...state.doc.toString().matchAll(TOKEN)];
  const here = all.find(({ 0: text, index }) => index < pos && pos <= index + text.length);
  if (here && /^(?:--|\/\*|'|\d)/.test(here[0])) return null;
  const word = isName(here?.[0]) ? here : undefined;
  const start = word?.index ?? pos;
  const code = all.filter(([text]) => !/^(?:--|\/\*)/.test(text));
  const tokens = code.map(([text]) => text);
  const at = code.filter(({ index }) => index < start).length;
  const owner = tokens[at - 1] === "." ? bare(tokens[at - 2] ?? "") : undefined;
  if (!word && owner === undefined && !explicit) return null;

  const isQuoted = word?.[0].startsWith('"') ?? false;
  const from = isQuoted ? start + 1 : start;
  const cancel = new AbortController();
  context.addEventListener("abort", () => cancel.abort());
  let options: Completion[];
  if (relationStarts(tokens).includes(owner === undefined ? at : at - 2)) {
    options = await sourcesFor(owner, state.sliceDoc(from, pos), cancel.signal).catch(() => []);
  } else {
    const relations = relationsIn(tokens).filter(({ alias }) => (owner ?? alias) === alias);
    options = (await Promise.all(relations.slice(0, MOST_RELATIONS).map(({ sql }) => columnsOf(sql)))).flat();
    if (owner === undefined && !isQuoted) options.push(...((await keywords(context))?.options ?? []));
  }
  // The list is matched against what follows an opening quote, but a choice replaces the quotes too.
  const inQuotes = (option: Completion): Completion => ({
    ...option,
    apply(view, _, first, last) {
      const insert = String(option.apply);
      const to = last + Number(view.state.sliceDoc(last, last + 1) === '"');
      view.dispatch({ changes: { from: first - 1, to, insert }, selection: { anchor: first - 1 + insert.length } });
    },
  });
  return { from, options: isQuoted ? options.map(inQuotes) : options };
}
