// Follows the input's columns through a query's syntax tree, to the outputs that hold their values unchanged.
import { folded } from "./names.ts";
import { type Node, nodesOf } from "./syntax.ts";

/** A column of a query or of a part of one. */
export interface Traced {
  /** Empty if only DuckDB can tell it. */
  name: string;
  /** The input columns that its values are picked from. Null stands for values that the query makes. */
  sources: (string | null)[];
  /** The name of its table in the FROM clause, folded. */
  table?: string;
  /** A USING clause has joined it to another, so `*` leaves it out. */
  isJoined?: boolean;
}

/** The tables and WITH clauses that can be read, by `tableKey`. */
export type Tables = ReadonlyMap<string, Traced[]>;

/** Stands for any number of columns, as of a table function. The places of those after it are not known. */
const UNKNOWN: Traced = { name: "*", sources: [null] };

/**
 * Functions that give one of the values of their first argument, with the most arguments that they do so for. `min`
 * and `max` are not among them: of a column that is read as text, they would pick another value.
 */
const PICKING = new Map([
  ...["any_value", "arbitrary", "first", "first_value", "lag", "last", "last_value", "lead", "nth_value", "nullif"].map(
    (name) => [name, Infinity] as const,
  ),
  ...["arg_max", "arg_min", "argmax", "argmin", "max_by", "min_by"].map((name) => [name, 2] as const),
]);

export function tableKey(schema: string, name: string): string {
  return folded(`${schema}.${name}`);
}

function isNamed(name: string): (column: Traced) => boolean {
  const wanted = folded(name);
  return (column) => column.name.length === wanted.length && folded(column.name) === wanted;
}

function renamed(columns: readonly Traced[], names: readonly string[] = []): Traced[] {
  const known = columns.findIndex(({ name }) => name === UNKNOWN.name);
  return columns.map((column, at) =>
    at < names.length && (known < 0 || at < known) ? { ...column, name: names[at] } : column,
  );
}

/** The expressions of which this one gives a value as it is. */
function choicesOf(expression: Node): Node[] | undefined {
  const { children, function_name: name } = expression;
  if (expression.class === "CASE") {
    return [...expression.case_checks.map((check: Node) => check.then_expr), expression.else_expr];
  }
  if (expression.type === "OPERATOR_COALESCE") return children;
  return children?.length <= (PICKING.get(name) ?? -1) ? children.slice(0, 1) : undefined;
}

function columnMeant(expression: Node, columns: readonly Traced[]): Traced | undefined {
  if (expression.class !== "COLUMN_REF") return undefined;
  const [name, table] = expression.column_names.toReversed();
  return columns.filter(isNamed(name)).find((column) => table === undefined || column.table === folded(table));
}

function sourcesOf(expression: Node, columns: readonly Traced[], tables: Tables): Traced["sources"] {
  if (expression.class === "COLUMN_REF") return columnMeant(expression, columns)?.sources ?? [null];
  if (expression.class === "CONSTANT" && expression.value.is_null) return [];
  if (expression.subquery_type === "SCALAR")
    return queryColumns(expression.subquery.node, tables)[0]?.sources ?? [null];
  return choicesOf(expression)?.flatMap((choice) => sourcesOf(choice, columns, tables)) ?? [null];
}

function joinedColumns(join: Node, tables: Tables): Traced[] {
  const left = fromColumns(join.left, tables);
  if (join.join_type === "SEMI" || join.join_type === "ANTI") return left;
  const right = fromColumns(join.right, tables);
  const shared: string[] = join.ref_type === "NATURAL" ? left.map(({ name }) => name) : join.using_columns;
  const isShared = (column: Traced): boolean => shared.some((name) => isNamed(name)(column));
  const withPartner = (column: Traced): Traced => {
    const partner = isShared(column) && right.find(isNamed(column.name));
    return partner ? { ...column, sources: [...column.sources, ...partner.sources] } : column;
  };
  return [
    ...left.map(withPartner),
    ...right.map((column) => (isShared(column) ? { ...column, isJoined: true } : column)),
  ];
}

function fromColumns(from: Node, tables: Tables): Traced[] {
  if (from.type === "JOIN") return joinedColumns(from, tables);
  let columns = [UNKNOWN];
  if (from.type === "BASE_TABLE") columns = tables.get(tableKey(from.schema_name, from.table_name)) ?? columns;
  if (from.type === "SUBQUERY") columns = queryColumns(from.subquery.node, tables);
  // The columns that a pivot leaves alone keep their names, but not their places.
  if (from.type === "PIVOT") columns = [UNKNOWN, ...fromColumns(from.source, tables)];
  const table = folded(from.alias || (from.table_name ?? ""));
  return renamed(columns, from.column_name_alias).map(({ name, sources }) => ({ name, sources, table }));
}

function starColumns(star: Node, columns: readonly Traced[], tables: Tables): Traced[] {
  const means = (own: Traced, { table, column }: Node): boolean =>
    isNamed(column)(own) && (!table || folded(table) === own.table);
  const excluded = [...star.exclude_list.map((column: string) => ({ column })), ...star.qualified_exclude_list];
  return columns
    .filter(({ table, isJoined }) => (star.relation_name ? table === folded(star.relation_name) : !isJoined))
    .filter((own) => !excluded.some((name) => means(own, name)))
    .map((own) => {
      const replacement = star.replace_list.find(({ key }: Node) => isNamed(key)(own));
      return {
        name: star.rename_list.find(({ key }: Node) => means(own, key))?.value ?? own.name,
        sources: replacement ? sourcesOf(replacement.value, columns, tables) : own.sources,
      };
    });
}

function selectColumns({ from_table, select_list }: Node, tables: Tables): Traced[] {
  const offered = fromColumns(from_table, tables);
  const selected: Traced[] = [];
  for (const item of select_list) {
    if (item.class === "STAR" && !item.expr && !item.alias) selected.push(...starColumns(item, offered, tables));
    else if (item.class !== "SUBQUERY" && [...nodesOf(item)].some((node) => node.class === "STAR"))
      selected.push(UNKNOWN);
    else {
      // An item may use the names of those before it.
      const known = offered.concat(selected);
      const name = item.alias || (columnMeant(item, known)?.name ?? item.column_names?.at(-1) ?? "");
      selected.push({ name, sources: sourcesOf(item, known, tables) });
    }
  }
  return selected;
}

function unitedColumns({ left, right, setop_type }: Node, tables: Tables): Traced[] {
  const [first, second] = [left, right].map((side) => queryColumns(side, tables));
  const isByName = setop_type === "UNION_BY_NAME";
  const united = first.map(({ name, sources }, at) => {
    const other = isByName ? (second.find(isNamed(name))?.sources ?? []) : (second[at]?.sources ?? [null]);
    return { name, sources: [...sources, ...other] };
  });
  return isByName ? [...united, ...second.filter(({ name }) => !first.some(isNamed(name)))] : united;
}

function queryColumns(query: Node, outer: Tables): Traced[] {
  const tables = new Map(outer);
  for (const { key, value } of query.cte_map.map) {
    tables.set(tableKey("", key), renamed(queryColumns(value.query.node, tables), value.aliases));
  }
  if (query.type === "SELECT_NODE") return selectColumns(query, tables);
  return query.left ? unitedColumns(query, tables) : [UNKNOWN];
}

/** The query's outputs, as far as they can be followed. */
export function traceOutputs(query: Node, tables: Tables): Traced[] {
  return queryColumns(query, tables).map(({ name, sources }) => ({ name, sources: [...new Set(sources)] }));
}

/** The same for a query of the one table `input`, whose columns' names are the sources. */
export function traceQuery(query: Node, inputNames: readonly string[]): Traced[] {
  const input = inputNames.map((name) => ({ name, sources: [name] }));
  return traceOutputs(query, new Map([[tableKey("", "input"), input]]));
}

/** The sources of each output that DuckDB names: by its place where all places are known, or else by a unique name. */
export function sourcesOfOutputs(traced: readonly Traced[], names: readonly string[]): Traced["sources"][] {
  if (traced.length === names.length && !traced.some(({ name }) => name === UNKNOWN.name)) {
    return traced.map(({ sources }) => sources);
  }
  const byName = new Map<string, Traced["sources"]>();
  for (const { name, sources } of traced) byName.set(folded(name), byName.has(folded(name)) ? [null] : sources);
  return names.map((name) => byName.get(folded(name)) ?? [null]);
}
