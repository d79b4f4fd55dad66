// What a step's query can read: the table `input`, and the file's properties.
import { Database, type Session } from "../../../storage/query/database.ts";
import { sourcesOfOutputs, type Traced, traceQuery } from "../../../storage/query/sql/lineage.ts";
import { folded } from "../../../storage/query/sql/names.ts";
import { describeSelect, parseSelect, type SelectedColumn } from "../../../storage/query/sql/select.ts";
import { type Node, nodesOf } from "../../../storage/query/sql/syntax.ts";
import { SQL_TYPES, sqlName, sqlText } from "../../../storage/query/sql-text.ts";
import type { StepContext } from "../step.ts";

export const LEAST_MEMORY_BYTES = 128_000_000;

/** What a query makes of an input with certain columns. */
export interface Selection {
  columns: SelectedColumn[];
  sql: string;
  /** For each column, the SQL names of the inputs whose values it holds unchanged. */
  sources: Traced["sources"][];
}

type Variables = NonNullable<StepContext["variables"]>;

let shared: Promise<Database> | undefined;
const trees = new Map<string, Promise<Node>>();

/** One DuckDB for this process's parsing and small inputs. It can reach no file, so it cannot spill either. */
export async function sharedSession(): Promise<Session> {
  shared ??= Database.open({ scratchDirectory: "", memoryBytes: LEAST_MEMORY_BYTES, threads: 1 });
  return (await shared).session();
}

export function parseQuery(query: string): Promise<Node> {
  const parse = (session: Session): Promise<Node> => parseSelect(session, query).finally(() => session.close());
  if (!trees.has(query)) trees.set(query, sharedSession().then(parse));
  return trees.get(query) as Promise<Node>;
}

/** Those that the query may read. That is all of them if it computes a name, lists them, or holds further SQL. */
export async function variablesOf(query: string, { variables = [] }: StepContext): Promise<Variables> {
  if (!/variable|query/i.test(query)) return [];
  const calls = [...nodesOf(await parseQuery(query))].filter((node) =>
    /variable|query/i.test(node.function_name ?? ""),
  );
  const names: unknown[] = calls.map(({ function_name, children }) =>
    folded(function_name) === "getvariable" ? children[0]?.value?.value : undefined,
  );
  const mayBe = (wanted: unknown, name: string): boolean =>
    typeof wanted !== "string" || folded(wanted) === folded(name);
  return variables.filter(({ name }) => name !== "" && names.some((wanted) => mayBe(wanted, name)));
}

/** Statements after which `getvariable` gives these. */
export function settingSql(variables: Variables): string[] {
  return variables.map(
    ({ name, dataType, text }) =>
      `SET VARIABLE ${sqlName(name)} = ${text === null ? "NULL" : sqlText(text)}::${SQL_TYPES[dataType]}`,
  );
}

/** `rows` is SQL that reads the columns `c0`, `c1`, …, which get these names. */
export function inputViewSql(names: readonly string[], rows: string): string {
  return `CREATE TEMP VIEW input AS SELECT ${names.map((name, at) => `c${at} AS ${sqlName(name)}`).join()} FROM ${rows}`;
}

/** The session has the view `input`, whose columns have these names. */
export async function selectionOf(session: Session, query: string, names: readonly string[]): Promise<Selection> {
  const { columns, sql, tree } = await describeSelect(session, query);
  return {
    columns,
    sql,
    sources: sourcesOfOutputs(
      traceQuery(tree, names),
      columns.map(({ name }) => name),
    ),
  };
}
