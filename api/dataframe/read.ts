import type { FastifyReply } from "fastify";
import { z } from "zod";
import { frameJsonChunks } from "../../service/tables/export.ts";
import { findTable } from "../../service/tables/find.ts";
import { queryPage, readDecimated } from "../../service/tables/query.ts";
import type { PageQuery, Rows } from "../../table/query.ts";
import { indexPosition } from "../../table/schema.ts";
import { JSON_TYPE, sendChunks, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { continuationToken, optional, queryCount, queryFlag, queryValues } from "../common/schemas.ts";
import { BASE, existingId, tableParams as params } from "./ids.ts";
import { decimationSchema, frameSchema, rowQuery, rowSelection } from "./schemas.ts";

const tags = ["Rows"];
const response = { 200: z.object({ frame: frameSchema, totalRowCount: z.int(), continuationToken }) };

const pageInUrl = z.object({
  columns: queryValues.optional(),
  orderBy: queryValues.optional(),
  orderByDescending: queryFlag.optional(),
  take: queryCount.optional(),
  continuationToken: z.string().optional(),
});

const pageInBody = rowQuery.extend({
  continuationToken: optional(z.string()),
  skip: optional(z.int().min(0)).describe("How many rows to leave out first. Not one of NI's."),
});

const decimatedQuery = z.object({ ...rowSelection, decimation: optional(decimationSchema) });

function sendFrame(reply: FastifyReply, rows: Rows, others?: Record<string, unknown>): Promise<void> {
  return sendChunks(reply, { "content-type": JSON_TYPE }, frameJsonChunks(rows, others));
}

export const readRoutes: RouteGroup = (app, service) => {
  async function sendPage(reply: FastifyReply, id: string, query: PageQuery): Promise<void> {
    const page = await queryPage(service, id, query, signalOf(reply));
    await sendFrame(reply, page, { totalRowCount: page.totalRowCount, continuationToken: page.continuationToken });
  }

  /** Commas separate names, unless a column has the whole value as its name. */
  function namesIn(values: string[], id: string): string[] {
    if (!values.some((value) => value.includes(","))) return values;
    const names = new Set(findTable(service, id).columns.map(({ name }) => name));
    return values.flatMap((value) => (names.has(value) ? value : value.split(",")));
  }

  app.get(
    `${BASE}/tables/:id/data`,
    { schema: { summary: "Read a page of rows", tags, params, querystring: pageInUrl, response } },
    async ({ params, query: { columns = [], orderBy = [], orderByDescending: descending, ...rest } }, reply) => {
      const id = existingId(service, params.id);
      const keys = namesIn(orderBy, id);
      if (keys.length === 0 && descending) {
        const all = findTable(service, id).columns;
        keys.push(all[indexPosition(all)].name);
      }
      const order = keys.map((column) => ({ column, descending }));
      return sendPage(reply, id, { ...rest, columns: namesIn(columns, id), orderBy: order });
    },
  );

  app.post(
    `${BASE}/tables/:id/query-data`,
    { schema: { summary: "Read a page of the rows that match", tags, params, body: pageInBody, response } },
    async ({ params, body }, reply) => sendPage(reply, existingId(service, params.id), body),
  );

  app.post(
    `${BASE}/tables/:id/query-decimated-data`,
    {
      schema: {
        summary: "Read the rows that draw a chart",
        tags,
        params,
        body: decimatedQuery,
        response: { 200: z.object({ frame: frameSchema }) },
      },
    },
    async ({ params, body }, reply) =>
      readDecimated(service, existingId(service, params.id), body, (rows) => sendFrame(reply, rows), signalOf(reply)),
  );
};
