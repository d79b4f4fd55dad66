import { z } from "zod";
import { createResult, deleteResult, getResult, modifyResult } from "../../service/results/results.ts";
import type { TestResult } from "../../table/test-result.ts";
import { deleteMany, deleteOne } from "../common/deleting.ts";
import { errorSchema } from "../common/errors.ts";
import type { RouteGroup } from "../common/routes.ts";
import { optional } from "../common/schemas.ts";
import { tryEach } from "../common/try-each.ts";
import { newResult, resultChanges, resultSchema } from "./schemas.ts";

export const BASE = "/nitestmonitor/v2";

const MOST_RESULTS = 10_000;
const params = z.object({ id: z.string() });
const change = resultChanges.extend({ id: z.string() });
const written = z.object({
  results: z.array(resultSchema),
  failed: z.array(z.unknown()).optional(),
  error: errorSchema.optional(),
});

/** A request's entry, to go back to its sender. */
function echoed<Entry extends { startedAt?: number }>({ startedAt, ...entry }: Entry): object {
  return { ...entry, ...(startedAt !== undefined && { startedAt: new Date(startedAt).toISOString() }) };
}

async function writeEach<Entry extends { id?: string; startedAt?: number }>(
  entries: Entry[],
  write: (entry: Entry) => Promise<TestResult>,
): Promise<z.infer<typeof written>> {
  const results = new Map<Entry, TestResult>();
  const keep = async (entry: Entry): Promise<void> => void results.set(entry, await write(entry));
  const { failed, error } = await tryEach("Result", entries, ({ id = "" }) => id, keep);
  return {
    results: entries.flatMap((entry) => results.get(entry) ?? []),
    ...(error && { failed: failed.map(echoed), error }),
  };
}

export const resultRoutes: RouteGroup = (app, service) => {
  app.post(
    `${BASE}/results`,
    {
      schema: {
        summary: "Create test results",
        body: z.object({ results: z.array(newResult).max(MOST_RESULTS) }),
        response: { 201: written, 200: written },
      },
    },
    async ({ body }, reply) => {
      const answer = await writeEach(body.results, (result) => createResult(service, result));
      return reply.code(answer.error ? 200 : 201).send(answer);
    },
  );

  app.get(
    `${BASE}/results/:id`,
    { schema: { summary: "Get a test result", params, response: { 200: resultSchema } } },
    (request) => getResult(service, request.params.id),
  );

  app.post(
    `${BASE}/update-results`,
    {
      schema: {
        summary: "Change test results",
        body: z.object({ results: z.array(change).max(MOST_RESULTS), replace: optional(z.boolean()) }),
        response: { 200: written },
      },
    },
    ({ body: { results, replace = false } }) =>
      writeEach(results, ({ id, ...changes }) => modifyResult(service, id, changes, replace)),
  );

  const remove = (id: string): Promise<void> => deleteResult(service, id);
  const summary = "Delete a test result, and keep its files and tables";
  deleteOne(app, `${BASE}/results/:id`, { summary, remove });
  deleteMany(app, `${BASE}/delete-results`, {
    summary: "Delete test results",
    remove,
    resourceType: "Result",
    listedAs: ["ids", "failed"],
  });
};
