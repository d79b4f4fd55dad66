import type { Recipe, StepConfig } from "../jobs/job.ts";
import { type Column, DATA_TYPES, isGenerated } from "../table/schema.ts";

const STEP = "stream-to-table";

/** The value of a schema such as `{file: layout.yaml}`. `{file: STRING}` declares a column instead. */
export function referenceIn(schema: unknown, kind: "file" | "table"): string | undefined {
  if (typeof schema !== "object" || schema === null || Object.keys(schema).length !== 1) return undefined;
  const value = (schema as Record<string, unknown>)[kind];
  return typeof value === "string" && !(DATA_TYPES as readonly string[]).includes(value) ? value : undefined;
}

function declare({ name, dataType, columnType, properties }: Column): Record<string, unknown> {
  return { [name]: { type: dataType, properties, ...(columnType === "NULLABLE" && { nullable: true }) } };
}

/**
 * Writes out each `schema: {table: …}` as that table's columns of now, without the generated ones.
 * `columnsOf` gets a table's id or name, and throws a `UserError` if there is no such table.
 */
export function resolveStoredSchemas(recipe: Recipe, columnsOf: (table: string) => readonly Column[]): Recipe {
  const steps = recipe.steps?.map((step): StepConfig => {
    const options = step[STEP] as { schema?: unknown } | undefined;
    const table = referenceIn(options?.schema, "table");
    if (table === undefined) return step;
    const schema = columnsOf(table).filter((column) => !isGenerated(column));
    return { ...step, [STEP]: { ...options, schema: schema.map(declare) } };
  });
  return steps ? { ...recipe, steps } : recipe;
}
