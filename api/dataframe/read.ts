import type { FastifyReply } from "fastify";
import { z } from "zod";
import type { Service } from "../../service/service.ts";
import { findTable } from "../../service/tables/find.ts";
import { queryPage, readDecimated } from "../../service/tables/query.ts";
import type { PageQuery } from "../../table/query.ts";
import { indexPosition } from "../../table/schema.ts";
import { sendFrame, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { queryCount, queryFlag, queryValues } from "../common/schemas.ts";
import { BASE, existingId, tableParams as params } from "./ids.ts";
import { decimatedQuery, frameSchema, pageQuery, rowPage } from "./schemas.ts";

const response = { 200: rowPage };

const pageInUrl = z.object({
  columns: queryValues.optional(),
  orderBy: queryValues.optional(),
  orderByDescending: queryFlag.optional(),
  take: queryCount.optional(),
  continuationToken: z.string().optional(),
});

/** `table` may also be `datasets.NAME`. */
export async function sendPage(service: Service, reply: FastifyReply, table: string, query: PageQuery): Promise<void> {
  const page = await queryPage(service, table, query, signalOf(reply));
  await sendFrame(reply, page, { totalRowCount: page.totalRowCount, continuationToken: page.continuationToken });
}

export const readRoutes: RouteGroup = (app, service) => {
  /** Commas separate names, unless a column has the whole value as its name. */
  function namesIn(values: string[], id: string): string[] {
    if (!values.some((value) => value.includes(","))) return values;
    const names = new Set(findTable(service, id).columns.map(({ name }) => name));
    return values.flatMap((value) => (names.has(value) ? value : value.split(",")));
  }

  app.get(
    `${BASE}/tables/:id/data`,
    { schema: { summary: "Read a page of rows", params, querystring: pageInUrl, response } },
    async ({ params, query: { columns = [], orderBy = [], orderByDescending: descending, ...rest } }, reply) => {
      const id = existingId(service, params.id);
      const keys = namesIn(orderBy, id);
      if (keys.length === 0 && descending) {
        const all = findTable(service, id).columns;
        keys.push(all[indexPosition(all)].name);
      }
      const order = keys.map((column) => ({ column, descending }));
      return sendPage(service, reply, id, { ...rest, columns: namesIn(columns, id), orderBy: order });
    },
  );

  app.post(
    `${BASE}/tables/:id/query-data`,
    { schema: { summary: "Read a page of the rows that match", params, body: pageQuery, response } },
    async ({ params, body }, reply) => sendPage(service, reply, existingId(service, params.id), body),
  );

  app.post(
    `${BASE}/tables/:id/query-decimated-data`,
    {
      schema: {
        summary: "Read the rows that draw a chart",
        params,
        body: decimatedQuery,
        response: { 200: z.object({ frame: frameSchema }) },
      },
    },
    async ({ params, body }, reply) =>
      readDecimated(service, existingId(service, params.id), body, (rows) => sendFrame(reply, rows), signalOf(reply)),
  );
};
