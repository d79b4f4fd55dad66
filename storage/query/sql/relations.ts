// The views that a user's SQL sees, under the real names of tables and columns.
import type { TableSnapshot } from "../../../table/stored.ts";
import type { Session } from "../database.ts";
import { sqlName } from "../sql-text.ts";
import { membersView, tableView } from "../view.ts";
import { distinctNames } from "./names.ts";
import type { Reference } from "./references.ts";

/** What a reference turned out to mean. */
export interface Relation extends Reference {
  snapshot: TableSnapshot;
}

export async function createView(session: Session, { schema, name, snapshot }: Relation): Promise<void> {
  const { columns } = snapshot.table;
  const names = distinctNames(columns.map((column) => column.name)).map(sqlName);
  const { positions, sql } =
    schema === "files" ? membersView(snapshot) : { positions: [...columns.keys()], sql: tableView(snapshot) };
  const view = `${schema && `${schema}.`}${sqlName(name)}`;
  await session.run(`CREATE OR REPLACE VIEW ${view} (${positions.map((at) => names[at]).join()}) AS FROM ${sql}`);
}
