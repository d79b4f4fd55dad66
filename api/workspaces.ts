import { z } from "zod";
import { listWorkspaces } from "../service/store/workspaces.ts";
import type { RouteGroup } from "./common/routes.ts";

const workspaces = z.object({
  workspaces: z.array(z.object({ id: z.string(), name: z.string(), enabled: z.boolean(), default: z.boolean() })),
});

/** Scripts ask NI's User service for the workspaces, and Grafana its Auth service. They need nothing else of either. */
export const workspaceRoutes: RouteGroup = (app, service) => {
  for (const path of ["/niuser/v1/workspaces", "/niauth/v1/auth", "/niauth/v1/user"]) {
    app.get(path, { schema: { summary: "List the workspaces", response: { 200: workspaces } } }, () => ({
      workspaces: listWorkspaces(service),
    }));
  }
};
