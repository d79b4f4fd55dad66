// A file of its own, so that a command can call this before it has loaded the rest.
export { startSqlProcessAhead } from "../../storage/query/sql/spare.ts";
