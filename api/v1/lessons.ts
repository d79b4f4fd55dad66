import { z } from "zod";
import { forgetLesson, listLessons, previewLesson, teach } from "../../service/datasets/teach.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { optional } from "../common/schemas.ts";

const BASE = "/api/v1/lessons";
const MOST_PREVIEW_ROWS = 1000;
const tags = ["Datasets"];

const teaching = z.object({
  run: z.string().describe("The run whose file shows the mistake."),
  options: z.record(z.string(), z.unknown()).describe("As in a routine's `read`."),
  only: optional(z.boolean()).describe("For that file alone."),
});

export const lessonRoutes: RouteGroup = (app, service) => {
  app.get(BASE, { schema: { summary: "List what has been taught", tags } }, () => ({ lessons: listLessons(service) }));

  const body = teaching.extend({ rows: optional(z.int().min(0).max(MOST_PREVIEW_ROWS)) });
  app.post(
    `${BASE}/preview`,
    { schema: { summary: "Show what a run's file would become with these options", tags, body } },
    async ({ body }, reply) => {
      const { tables, findings } = await previewLesson(service, body, { rows: body.rows, signal: signalOf(reply) });
      return { tables: tables.map(({ segments: _, spelling: __, ...table }) => table), findings };
    },
  );

  app.post(
    BASE,
    { schema: { summary: "Teach options, and read the files of that kind again", tags, body: teaching } },
    ({ body }, reply) => teach(service, body, { signal: signalOf(reply) }),
  );

  app.delete(
    `${BASE}/:id`,
    { schema: { summary: "Take a lesson back", tags, params: z.object({ id: z.string() }) } },
    async ({ params }, reply) => ({ runs: await forgetLesson(service, params.id, { signal: signalOf(reply) }) }),
  );
};
