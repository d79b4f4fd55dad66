import { z } from "zod";
import { healthOf } from "../../service/serving/health.ts";
import { metricsOf } from "../../service/serving/metrics.ts";
import type { RouteGroup } from "../common/routes.ts";

const health = z.object({ status: z.enum(["ok", "degraded", "failing"]), checks: z.record(z.string(), z.boolean()) });

export const healthRoutes: RouteGroup = (app, service) => {
  app.get(
    "/healthz",
    {
      schema: { summary: "Say whether the server can do its work", response: { 200: health, 503: health } },
      config: { public: true },
    },
    async (_, reply) => {
      const answer = healthOf(service);
      return reply.code(answer.status === "failing" ? 503 : 200).send(answer);
    },
  );

  app.get("/metrics", { schema: { summary: "Give metrics in Prometheus's text format" } }, async (_, reply) => {
    const metrics = metricsOf(service);
    return reply.type(metrics.contentType).send(await metrics.text());
  });
};
