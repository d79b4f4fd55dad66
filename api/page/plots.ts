import { z } from "zod";
import { drawPlot } from "../../service/plots/draw.ts";
import { MOST_BINS, PLOT_KINDS, PLOT_STYLES, type Plot, type PlotSource, STATISTICS } from "../../table/plot.ts";
import { DECIMATION_METHODS, MAX_INTERVALS } from "../../table/query.ts";
import { sendFrame, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { filterSchema } from "../dataframe/schemas.ts";
import { fileChoice } from "./datasets.ts";

const LONGEST_SQL = 100_000;

const filter = filterSchema.extend({ value: z.string().max(10_000).nullish() });
const limit = z.union([z.number(), z.string()]).optional().describe("A number, or the column that holds it.");

const plot = z.object({
  kind: z.enum(PLOT_KINDS).optional(),
  x: z.string(),
  y: z.array(z.string()).min(1).max(100),
  filters: z.array(filter).max(100),
  ...fileChoice,
  split: z.string().optional(),
  method: z.enum(DECIMATION_METHODS),
  intervals: z.int().min(1).max(MAX_INTERVALS),
  style: z.enum(PLOT_STYLES),
  log: z
    .array(z.enum(["x", "y"]))
    .max(2)
    .optional(),
  lastMs: z.int().positive().optional(),
  zoom: z.tuple([z.number(), z.number()]).readonly().optional(),
  isAligned: z.boolean().optional(),
  statistic: z.enum(STATISTICS).optional(),
  limits: z.object({ low: limit, high: limit }).optional(),
  bins: z.int().min(1).max(MOST_BINS).optional(),
});

type Plotted<Shape extends z.ZodRawShape> = PlotSource & { plot: Plot } & z.output<z.ZodObject<Shape>>;

/** A plot with its source, and these further fields. A union of two objects would not say which field is wrong. */
export function plotted<Shape extends z.ZodRawShape>(others: Shape): z.ZodType<Plotted<Shape>, Plotted<Shape>> {
  return z
    .object({
      tableId: z.string().optional().describe("A table's id, or `datasets.` and a dataset's."),
      sql: z.string().max(LONGEST_SQL).optional().describe("A SELECT, in place of `tableId`."),
      plot,
    })
    .extend(others)
    .refine((given) => "tableId" in given !== "sql" in given, "expected either tableId or sql") as never;
}

export const plotRoutes: RouteGroup = (app, service) => {
  app.post(
    "/api/v1/plots",
    { schema: { summary: "Read what draws a plot", body: plotted({}) } },
    async ({ body: { plot, ...source } }, reply) => {
      const { drawing, rows } = await drawPlot(service, source, plot, signalOf(reply));
      await sendFrame(reply, rows, { ...drawing });
    },
  );
};
