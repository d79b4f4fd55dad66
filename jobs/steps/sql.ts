import { z } from "zod";
import { defineStep } from "./step.ts";

export const sql = defineStep({
  name: "sql",
  doc: "Runs one DuckDB SELECT over `input`, with no file access.",
  options: z.strictObject({
    query: z.string().min(1).describe("The SELECT. It may stand directly after `sql:`."),
  }),
  shorthand: "query",
  // DuckDB is slow to load, so only a routine with this step pays for it.
  check: async ({ query }) => (await import("./sql-query.ts")).checkQuery(query),
  needs: () => ({ needsProcess: true }),
  run: async (input, { query }, context) => (await import("./sql-query.ts")).runQuery(input, query, context),
});
