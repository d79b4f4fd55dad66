import { z } from "zod";
import { findProperties } from "../../service/tables/properties.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";

export const propertyRoutes: RouteGroup = (app, service) => {
  const querystring = z.object({ name: z.string().optional(), value: z.string().optional() });
  app.get(
    "/api/v1/table-properties",
    { schema: { summary: "Find the names and values of tables' properties by a part", querystring } },
    ({ query }, reply) => findProperties(service, query, signalOf(reply)),
  );
};
