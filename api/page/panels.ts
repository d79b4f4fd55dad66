import { z } from "zod";
import { listPanels, pinPanel, removePanel } from "../../service/tables/panels.ts";
import { DECIMATION_METHODS, MAX_INTERVALS } from "../../table/query.ts";
import { deleteOne } from "../common/deleting.ts";
import type { RouteGroup } from "../common/routes.ts";
import { filterSchema } from "../dataframe/schemas.ts";

const tags = ["Page"];

const filter = filterSchema.extend({ value: z.string().max(10_000).nullish() });
const newPanel = z.object({
  tableId: z.string(),
  title: z.string().min(1).max(200),
  plot: z.object({
    x: z.string(),
    y: z.array(z.string()).min(1).max(100),
    filters: z.array(filter).max(100),
    method: z.enum(DECIMATION_METHODS),
    intervals: z.int().min(1).max(MAX_INTERVALS),
    style: z.enum(["lines", "points"]),
    log: z
      .array(z.enum(["x", "y"]))
      .max(2)
      .optional(),
    lastMs: z.int().positive().optional(),
  }),
});
const panel = newPanel.extend({ id: z.string() });

export const panelRoutes: RouteGroup = (app, service) => {
  const listed = z.object({ panels: z.array(panel) });
  app.get(
    "/api/v1/panels",
    { schema: { summary: "List the dashboard's panels", tags, response: { 200: listed } } },
    async () => ({ panels: listPanels(service) }),
  );

  app.post(
    "/api/v1/panels",
    { schema: { summary: "Pin a plot to the dashboard", tags, body: newPanel, response: { 201: panel } } },
    async ({ body }, reply) => reply.code(201).send(pinPanel(service, body)),
  );

  deleteOne(app, "/api/v1/panels/:id", { summary: "Remove a panel", tags, remove: (id) => removePanel(service, id) });
};
