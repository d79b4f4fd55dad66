import { z } from "zod";
import { deleteView, listViews, saveView } from "../../service/sql/views.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";

const BASE = "/api/v1/views";
const params = z.object({ name: z.string() });
const body = z.object({ sql: z.string().describe("One SELECT, in DuckDB's dialect.") });
const view = params.extend(body.shape);

export const viewRoutes: RouteGroup = (app, service) => {
  const list = z.object({ views: z.array(view) });
  app.get(BASE, { schema: { summary: "List the saved SELECTs", response: { 200: list } } }, () => ({
    views: listViews(service),
  }));

  app.put(
    `${BASE}/:name`,
    { schema: { summary: "Save a SELECT as views.NAME", params, body, response: { 200: view } } },
    ({ params: { name }, body: { sql } }, reply) => saveView(service, { name, sql }, signalOf(reply)),
  );

  app.delete(`${BASE}/:name`, { schema: { summary: "Delete a saved SELECT", params } }, ({ params }, reply) => {
    deleteView(service, params.name);
    return reply.code(204).send();
  });
};
