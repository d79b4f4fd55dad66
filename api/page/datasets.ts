import { z } from "zod";
import { listFiles } from "../../service/datasets/files.ts";
import { summarizeDatasets } from "../../service/datasets/summaries.ts";
import { FILE_FIELDS } from "../../table/files.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { time } from "../common/schemas.ts";
import { filterSchema, tableSchema } from "../dataframe/schemas.ts";

const size = { id: z.string(), name: z.string(), rowCount: z.int(), rowsModifiedAt: time };
const summary = z.object({
  ...size,
  routine: z.string(),
  tableCount: z.int(),
  revision: z.string().describe("Changes whenever its rows, columns or properties do."),
  successors: z.string().optional().describe("With `table`: what the names of its later files are likely to contain."),
});

export const fileChoice = {
  search: z.string().max(1000).optional().describe("Part of a file's path or its table's name, in any case."),
  files: z.array(z.string().max(100)).max(1000).optional().describe("The ids of their tables, in place of `search`."),
};

const descending = z.boolean().optional();
const fileQuery = z.object({
  ...fileChoice,
  filters: z.array(filterSchema).optional().describe("Those on a column that is no property are passed over."),
  orderBy: z
    .union([z.object({ column: z.string(), descending }), z.object({ field: z.enum(FILE_FIELDS), descending })])
    .optional(),
  skip: z.int().min(0).optional(),
  take: z.int().min(0).optional(),
});
const filePage = z.object({
  columns: tableSchema.shape.columns,
  files: z.array(z.object({ ...size, cells: z.array(z.string().nullable()) })),
  totalCount: z.int(),
});

export const datasetViewRoutes: RouteGroup = (app, service) => {
  app.get(
    "/api/v1/dataset-summaries",
    {
      schema: {
        summary: "List the datasets' sizes and ages, without their columns",
        querystring: z.object({ dataset: z.string().optional(), table: z.string().optional() }),
        response: { 200: z.object({ datasets: z.array(summary) }) },
      },
    },
    ({ query }) => ({ datasets: summarizeDatasets(service, query) }),
  );

  app.post(
    "/api/v1/datasets/:name/query-files",
    {
      schema: {
        summary: "List a dataset's files and their properties",
        params: z.object({ name: z.string() }),
        body: fileQuery,
        response: { 200: filePage },
      },
    },
    ({ params, body }, reply) => listFiles(service, params.name, body, signalOf(reply)),
  );
};
