// When an appending table's text column gets a type, because a later file shows that the first ones misled it.
import type { JobTable, Outgrown, Target } from "../../jobs/job.ts";
import { type Column, isDerived } from "../../table/schema.ts";
import { unitOf } from "../../table/union/identity.ts";

/** A column that has been words in more files than this is relied on as text. */
export const MOST_FILES_OF_WORDS = 32;

/** What a table's files have shown so far. */
export interface History {
  /** How many of them have rows. */
  count: number;
  /** The columns that are text only because of what the first left open. */
  doubted?: readonly string[];
}

/** As in a dataset, measurements win over words, and other values only if the words are no more. */
export function typesWanted({ outgrown = [], spelling }: JobTable, { count, doubted = [] }: History): Outgrown[] {
  return outgrown.filter(({ name, dataType, isMeasured }) => {
    // `04/04/2026` is a date either way, and settles nothing for `03/04/2026`.
    if (doubted.includes(name)) return spelling?.shown?.[dataType === "TIMESTAMP" ? "dateOrder" : "decimal"];
    return count <= (isMeasured ? MOST_FILES_OF_WORDS : 1);
  });
}

function retyped(column: Column, types: readonly Outgrown[]): Column {
  const { dataType, unit: shown } = types.find(({ name }) => name === column.name) ?? {};
  if (dataType === undefined || column.dataType !== "STRING") return column;
  // The file may have another prefix than the column's name has.
  const unit = shown && (unitOf(column) ?? shown);
  return { ...column, dataType, properties: { ...column.properties, ...(unit !== undefined && { unit }) } };
}

/** The target to read all of the table's files for. Undefined if its columns have these types already. */
export function withTypes(target: Target, types: readonly Outgrown[]): Target | undefined {
  const columns = target.columns.map((column) => retyped(column, types));
  if (columns.every((column, at) => column === target.columns[at])) return undefined;
  // What is derived follows from the types: beside a date that was text, a time of day was taken for a duration.
  const kept = columns.filter((column) => !isDerived(column) || column.columnType === "INDEX");
  return { ...target, columns: kept, isRestarted: true };
}
