// Finds what a user's SQL reads, and makes a view of each.
import { quote, UserError } from "../../../table/errors.ts";
import type { Properties } from "../../../table/schema.ts";
import type { Session } from "../database.ts";
import { sqlName, sqlText } from "../sql-text.ts";
import type { Definition } from "./definitions.ts";
import { sourcesOfOutputs, type Tables, type Traced, tableKey, traceOutputs } from "./lineage.ts";
import { folded } from "./names.ts";
import { withEmptyLists, withLists } from "./pivots.ts";
import { type Reference, referencesIn, SCHEMAS } from "./references.ts";
import { parseSelect } from "./select.ts";
import type { Node } from "./syntax.ts";

/** What a reference turned out to mean: rows, or a saved SELECT. */
export type Relation = Reference & ({ rows: Definition; sql?: never } | { sql: string; rows?: never });

export type Resolve = (references: Reference[]) => Promise<Relation[]>;

async function referencesOf(session: Session, sql: string): Promise<Reference[]> {
  return referencesIn(await parseSelect(session, withEmptyLists(sql)));
}

/** All that a SELECT reads, also through saved ones. Each comes after those that it reads itself. */
export async function relationsOf(session: Session, sql: string, resolve: Resolve): Promise<Relation[]> {
  const found = new Map<string, Relation>();
  const asked = new Set<string>();
  const visit = async (text: string, within: readonly string[]): Promise<void> => {
    const references = (await referencesOf(session, text)).filter(
      ({ schema, name }) => !asked.has(`${schema}.${name}`),
    );
    for (const relation of await resolve(references)) {
      const { schema, name, rows } = relation;
      const key = `${schema}.${folded(name)}`;
      if (within.includes(key)) throw new UserError({ problem: `The view ${quote(name)} reads from itself` });
      if (relation.sql !== undefined && !found.has(key)) await visit(relation.sql, [...within, key]);
      const namesake = found.get(key);
      if (namesake && namesake.rows?.tableId !== rows?.tableId) {
        throw new UserError({
          problem: `SQL ignores case, and so cannot tell ${quote(namesake.name)} from ${quote(name)}`,
          fix: "Write a table's id for one of them.",
        });
      }
      asked.add(`${schema}.${name}`);
      found.set(key, namesake ?? relation);
    }
  };
  await visit(sql, []);
  return [...found.values()];
}

/** The SELECT as it is run. The relations that it reads must have their views. */
export function completed(session: Session, sql: string): Promise<string> {
  return withLists(session, sql, (each) => referencesOf(session, each));
}

/** Gives the views' columns, for `propertiesOfOutputs`. */
export async function createViews(session: Session, relations: readonly Relation[]): Promise<Tables> {
  const tables = new Map<string, Traced[]>();
  await session.run(SCHEMAS.map((schema) => `CREATE SCHEMA ${schema}`).join(";"));
  for (const [at, { schema, name, rows, sql: saved }] of relations.entries()) {
    const view = `${schema && `${schema}.`}${sqlName(name)}`;
    if (rows) {
      await session.run(`CREATE VIEW ${view} ${rows.sql}`);
      tables.set(tableKey(schema, name), rows.columns);
      continue;
    }
    // DuckDB looks for a plain name in the view's own schema first, where it would find a view in place of a table.
    const inner = sqlName(`saved select ${at}`);
    const sql = await completed(session, saved);
    await session.run(`CREATE VIEW ${inner} AS FROM query(${sqlText(sql)})`);
    await session.run(`CREATE VIEW ${view} AS FROM main.${inner}`);
    tables.set(tableKey(schema, name), traceOutputs(await parseSelect(session, sql), tables));
  }
  return tables;
}

/** An output has a stored column's unit and other properties only if it holds that column's values unchanged. */
export function propertiesOfOutputs(tree: Node, tables: Tables, names: readonly string[]): Properties[] {
  return sourcesOfOutputs(traceOutputs(tree, tables), names).map(([source, ...others]) =>
    source && others.length === 0 ? JSON.parse(source) : {},
  );
}
