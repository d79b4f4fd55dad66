import { z } from "zod";
import { forgetLesson, listLessons, teach } from "../../service/datasets/teach.ts";
import { excerptOf, tryLesson } from "../../service/datasets/trial.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { optional } from "../common/schemas.ts";

const BASE = "/api/v1/lessons";
const MOST_PREVIEW_ROWS = 1000;
const MOST_LINES = 5000;
const MOST_RANGES = 200;

const teaching = z.object({
  run: z.string().describe("The run whose file shows the mistake."),
  options: z.record(z.string(), z.unknown()).describe("As in a routine's `read`."),
  only: optional(z.boolean()).describe("For that file alone."),
});

const wantedLines = teaching.extend({
  part: optional(z.string()).describe("The sheet, or the file in an archive. Default: the first."),
  ranges: z
    .array(z.tuple([z.int().positive(), z.int().positive()]))
    .max(MOST_RANGES)
    .refine(
      (ranges) => ranges.reduce((sum, [from, to]) => sum + Math.max(0, to - from + 1), 0) <= MOST_LINES,
      `must have ${MOST_LINES} lines at most`,
    )
    .describe("The first and the last line of each stretch, from 1."),
});

export const lessonRoutes: RouteGroup = (app, service) => {
  app.get(BASE, { schema: { summary: "List what has been taught" } }, () => ({ lessons: listLessons(service) }));

  const body = teaching.extend({ rows: optional(z.int().min(0).max(MOST_PREVIEW_ROWS)) });
  app.post(
    `${BASE}/preview`,
    { schema: { summary: "Show what a run's file would become with these options", body } },
    async ({ body }, reply) => {
      const { tables, ...rest } = await tryLesson(service, body, { rows: body.rows, signal: signalOf(reply) });
      return { tables: tables.map(({ segments: _, spelling: __, ...table }) => table), ...rest };
    },
  );

  app.post(
    `${BASE}/lines`,
    { schema: { summary: "Show a run's file's own lines, or a sheet's cells", body: wantedLines } },
    ({ body: { part, ranges, ...body } }, reply) => excerptOf(service, body, { part, ranges }, signalOf(reply)),
  );

  app.post(
    BASE,
    { schema: { summary: "Teach options, and read the files of that kind again", body: teaching } },
    ({ body }, reply) => teach(service, body, { signal: signalOf(reply) }),
  );

  app.delete(
    `${BASE}/:id`,
    { schema: { summary: "Take a lesson back", params: z.object({ id: z.string() }) } },
    async ({ params }, reply) => ({ runs: await forgetLesson(service, params.id, { signal: signalOf(reply) }) }),
  );
};
