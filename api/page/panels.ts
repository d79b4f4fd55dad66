import { z } from "zod";
import { listPanels, modifyPanel, pinPanel, removePanel } from "../../service/plots/panels.ts";
import { deleteOne } from "../common/deleting.ts";
import type { RouteGroup } from "../common/routes.ts";
import { plotted } from "./plots.ts";

const title = z.string().min(1).max(200);
const follows = z
  .boolean()
  .optional()
  .describe("Whether a table's panel goes on with its dataset's other files. By default one with `lastMs` does.");
const panel = plotted({ id: z.string(), title });
const changes = z.strictObject({
  title: title.optional(),
  content: plotted({}).optional(),
  place: z.int().min(0).optional().describe("Its new place on the dashboard, from 0."),
});

export const panelRoutes: RouteGroup = (app, service) => {
  const listed = z.object({ panels: z.array(panel) });
  app.get(
    "/api/v1/panels",
    { schema: { summary: "List the dashboard's panels", response: { 200: listed } } },
    async () => ({ panels: listPanels(service) }),
  );

  app.post(
    "/api/v1/panels",
    { schema: { summary: "Pin a plot to the dashboard", body: plotted({ title, follows }), response: { 201: panel } } },
    async ({ body }, reply) => reply.code(201).send(pinPanel(service, body)),
  );

  const params = z.object({ id: z.string() });
  app.patch(
    "/api/v1/panels/:id",
    { schema: { summary: "Rename, change or move a panel", params, body: changes, response: { 200: panel } } },
    async ({ params, body }) => modifyPanel(service, params.id, body),
  );

  deleteOne(app, "/api/v1/panels/:id", { summary: "Remove a panel", remove: (id) => removePanel(service, id) });
};
