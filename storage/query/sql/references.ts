import { quote, UserError } from "../../../table/errors.ts";
import { folded } from "./names.ts";
import { type Node, nodesOf } from "./syntax.ts";

/** A name that a SELECT reads from: `name`, or one in a schema, such as `datasets.name`. */
export interface Reference {
  name: string;
  schema: "" | (typeof SCHEMAS)[number];
  /** A WITH clause defines it too, so it need not be a table. */
  isOptional: boolean;
}

export const SCHEMAS = ["routines", "datasets", "files", "views"] as const;

// Others read files or run further SQL, and some, such as `enable_logging`, write to any file that may be read.
const TABLE_FUNCTIONS = ["generate_series", "json_each", "json_tree", "range", "unnest"];

function checkTableFunction({ function_name: name }: Node): void {
  if (TABLE_FUNCTIONS.includes(folded(String(name)))) return;
  throw new UserError({
    problem: `The table function ${quote(String(name))} is not allowed`,
    fix: `SQL can read the stored tables, and ${TABLE_FUNCTIONS.join(", ")}.`,
  });
}

/** The names that a parsed SELECT reads from. Throws a `UserError` if it would read anything else. */
export function referencesIn(tree: Node): Reference[] {
  const defined = new Set<string>();
  const found = new Map<string, Omit<Reference, "isOptional">>();
  for (const node of nodesOf(tree)) {
    for (const { key } of node.cte_map?.map ?? []) defined.add(folded(key));
    if (node.type === "TABLE_FUNCTION") checkTableFunction(node.function);
    // Only the tables that a query names exist for it, so SHOW TABLES would say that there are none.
    if (node.type === "SHOW_REF" && !node.query) {
      throw new UserError({ problem: "SQL cannot list the tables in this way", fix: "Run SHOW TABLES by itself." });
    }
    if (node.type !== "BASE_TABLE") continue;
    const { catalog_name: catalog, schema_name: written, table_name: name } = node;
    const schema = written === "" ? "" : SCHEMAS.find((known) => known === folded(written));
    if (catalog !== "" || schema === undefined) {
      throw new UserError({
        kind: "not-found",
        problem: `There is no table ${quote(name)} in ${quote(written)}`,
        fix: "If the dot is part of a table's name, put the name in double quotes.",
      });
    }
    found.set(`${schema}.${name}`, { name, schema });
  }
  return [...found.values()].map((each) => ({
    ...each,
    isOptional: each.schema === "" && defined.has(folded(each.name)),
  }));
}
