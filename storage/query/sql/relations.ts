// The views that a user's SQL sees, under the real names of tables and columns.
import { quote, UserError } from "../../../table/errors.ts";
import type { TableSnapshot } from "../../../table/stored.ts";
import type { Session } from "../database.ts";
import { sqlName, sqlText } from "../sql-text.ts";
import { membersView, tableView } from "../view.ts";
import { distinctNames, folded } from "./names.ts";
import { withEmptyLists, withLists } from "./pivots.ts";
import { type Reference, referencesIn, SCHEMAS } from "./references.ts";
import { parseSelect } from "./select.ts";

/** What a reference turned out to mean: rows, or a saved SELECT. */
export type Relation = Reference & ({ snapshot: TableSnapshot; sql?: never } | { sql: string; snapshot?: never });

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
      const { schema, name, snapshot } = relation;
      const key = `${schema}.${folded(name)}`;
      if (within.includes(key)) throw new UserError({ problem: `The view ${quote(name)} reads from itself` });
      if (relation.sql !== undefined && !found.has(key)) await visit(relation.sql, [...within, key]);
      const namesake = found.get(key);
      if (namesake && namesake.snapshot?.table.id !== snapshot?.table.id) {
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

function definitionOf({ schema }: Relation, snapshot: TableSnapshot): string {
  const { columns } = snapshot.table;
  const names = distinctNames(columns.map((column) => column.name)).map(sqlName);
  const { positions, sql } =
    schema === "files" ? membersView(snapshot) : { positions: [...columns.keys()], sql: tableView(snapshot) };
  return `(${positions.map((at) => names[at]).join()}) AS FROM ${sql}`;
}

export async function createViews(session: Session, relations: readonly Relation[]): Promise<void> {
  for (const schema of SCHEMAS) await session.run(`CREATE SCHEMA ${schema}`);
  for (const [at, relation] of relations.entries()) {
    const view = `${relation.schema && `${relation.schema}.`}${sqlName(relation.name)}`;
    if (relation.snapshot) {
      await session.run(`CREATE VIEW ${view} ${definitionOf(relation, relation.snapshot)}`);
      continue;
    }
    // DuckDB looks for a plain name in the view's own schema first, where it would find a view in place of a table.
    const inner = sqlName(`saved select ${at}`);
    await session.run(`CREATE VIEW ${inner} AS FROM query(${sqlText(await completed(session, relation.sql))})`);
    await session.run(`CREATE VIEW ${view} AS FROM main.${inner}`);
  }
}
