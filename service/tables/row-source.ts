import { getView } from "../../storage/catalog/views.ts";
import { sqlName } from "../../storage/query/sql-text.ts";
import { UserError } from "../../table/errors.ts";
import { queryOf, type RowOptions } from "../../table/written-query.ts";
import type { Service } from "../service.ts";
import { noSuchView } from "../sql/relations.ts";
import type { RowSource } from "./download.ts";
import { findTable } from "./find.ts";

/** What only SQL can read. */
const SQL_NAME = /^(?:(views|files|routines)\.(.+)|test_results)$/s;

/** The rows that a name means: a table's, a dataset's, or those of a name that SQL knows, such as `views.yield`. */
export function sourceNamed(
  service: Service,
  name: string,
  { take, ...options }: RowOptions & { take?: number },
): RowSource {
  const match = SQL_NAME.exec(name);
  if (!match || service.store.catalog.get("SELECT 1 FROM tables WHERE name = ?", name)) {
    const { id, columns } = findTable(service, name);
    return { table: id, take, ...queryOf(options, columns) };
  }
  if (match[1] === "views" && !getView(service.store.catalog, match[2])) throw noSuchView(match[2]);
  const sql = `FROM ${match[1] ? `${match[1]}.${sqlName(match[2])}` : name}`;
  if (options.columns || options.where || options.orderBy) {
    throw new UserError({
      problem: "Only a table or a dataset takes columns, tests and an order",
      fix: `Give them in SQL: SELECT … ${sql} WHERE …`,
    });
  }
  return { sql, take };
}
