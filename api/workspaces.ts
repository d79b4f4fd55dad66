import { z } from "zod";
import { listWorkspaces } from "../service/store/workspaces.ts";
import type { RouteGroup } from "./common/routes.ts";

const workspaces = z.object({
  workspaces: z.array(z.object({ id: z.string(), name: z.string(), enabled: z.boolean(), default: z.boolean() })),
});

/** The one route of NI's User service that clients need. */
export const workspaceRoutes: RouteGroup = (app, service) => {
  app.get(
    "/niuser/v1/workspaces",
    { schema: { summary: "List the workspaces", tags: ["Server"], response: { 200: workspaces } } },
    () => ({ workspaces: listWorkspaces(service) }),
  );
};
