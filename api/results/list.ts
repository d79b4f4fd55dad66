import { z } from "zod";
import { queryResults, queryResultValues, RESULT_SCALARS } from "../../service/results/results.ts";
import { RESULT_TEXTS } from "../../table/test-result.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { continuationToken, linqFilter, optional, queryCount, queryFlag } from "../common/schemas.ts";
import { BASE } from "./results.ts";
import { fieldAmong, resultSchema } from "./schemas.ts";

const response = {
  200: z.object({ results: z.array(resultSchema.partial()), continuationToken, totalCount: z.int().optional() }),
};

/** Grafana leaves out the column of each field that the first result lacks. It would show a null number as 0. */
const NO_TEXTS = Object.fromEntries(RESULT_TEXTS.map((field) => [field, null]));
const PRODUCT_FIELDS = ["partNumber", "id", "name", "family", "updatedAt"];

const resultQuery = linqFilter.extend({
  productFilter: optional(z.literal("", "Tabledrop keeps no products. Filter by partNumber")),
  projection: optional(z.array(fieldAmong([...Object.keys(resultSchema.shape), "statusTypeSummary"]))),
  orderBy: optional(fieldAmong(RESULT_SCALARS)),
  descending: optional(z.boolean()),
  take: optional(z.int().transform((take) => (take < 0 ? undefined : take))),
  continuationToken: optional(z.string()),
  returnCount: optional(z.boolean()),
});

const listQuery = z.object({
  take: queryCount.optional(),
  continuationToken: z.string().optional(),
  returnCount: queryFlag.optional(),
});

export const resultListRoutes: RouteGroup = (app, service) => {
  app.get(
    `${BASE}/results`,
    { schema: { summary: "List test results, oldest first", querystring: listQuery, response } },
    ({ query }, reply) => queryResults(service, query, signalOf(reply)),
  );

  app.post(
    `${BASE}/query-results`,
    { schema: { summary: "Find test results", body: resultQuery, response } },
    async ({ body: { projection = [], ...query } }, reply) => {
      const page = await queryResults(service, query, signalOf(reply));
      if (projection.length === 0) return page;
      const projected = page.results.map((result) =>
        Object.fromEntries(Object.entries({ ...NO_TEXTS, ...result }).filter(([key]) => projection.includes(key))),
      );
      return { ...page, results: projected };
    },
  );

  app.post(
    `${BASE}/query-result-values`,
    {
      schema: {
        summary: "List the values that a field has among test results",
        body: linqFilter.extend({ field: fieldAmong(RESULT_SCALARS), startsWith: optional(z.string()) }),
        response: { 200: z.array(z.string()) },
      },
    },
    ({ body }, reply) => queryResultValues(service, body, signalOf(reply)),
  );

  app.post(
    `${BASE}/query-product-values`,
    {
      schema: {
        summary: "List the part numbers of the test results. No other field of a product has any value",
        body: linqFilter.extend({ field: fieldAmong(PRODUCT_FIELDS), startsWith: optional(z.string()) }),
        response: { 200: z.array(z.string()) },
      },
    },
    ({ body }, reply) => (body.field === "partNumber" ? queryResultValues(service, body, signalOf(reply)) : []),
  );
};
