import { z } from "zod";
import { stage } from "./sql/staged.ts";
import { defineHoldingStep } from "./step.ts";

// Kept, since each `import()` would resolve the path again.
let queryModule: Promise<typeof import("./sql/query.ts")> | undefined;
const loadQuery = (): NonNullable<typeof queryModule> => (queryModule ??= import("./sql/query.ts"));

export const sql = defineHoldingStep({
  name: "sql",
  doc: "Runs one DuckDB SELECT over `input`, with no file access.",
  options: z.strictObject({
    query: z.string().min(1).describe("The SELECT. It may stand directly after `sql:`."),
  }),
  shorthand: "query",
  // DuckDB is slow to load, so only a routine with this step pays for it.
  check: async ({ query }) => void (await (await import("./sql/input.ts")).parseQuery(query)),
  needs: () => ({ needsProcess: true }),
  flow: async (flow, { query }) => (await loadQuery()).flowThrough(query, flow),
  hold: (input, _options, context) => stage(input, context),
  release: async (input, { query }, context) => (await loadQuery()).runQuery(input, query, context),
});
