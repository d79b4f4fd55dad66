import { z } from "zod";
import { findDataset, listDatasets, modifyDataset } from "../../service/datasets/datasets.ts";
import { csvChunks, frameJsonChunks } from "../../service/tables/export.ts";
import { queryPage, readDecimated, readRows } from "../../service/tables/query.ts";
import { attachment, CSV_TYPE, JSON_TYPE, sendChunks, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { continuationToken, optional } from "../common/schemas.ts";
import { decimationSchema, frameSchema, rowQuery, rowSelection, tableSchema } from "../dataframe/schemas.ts";

const BASE = "/api/v1/datasets";
const tags = ["Datasets"];
const params = z.object({ name: z.string().describe("The dataset's name or id.") });

const dataset = z
  .object({
    id: z.string(),
    name: z.string(),
    routine: z.string(),
    tableCount: z.int(),
    rowCount: z.int(),
    columns: tableSchema.shape.columns,
    aliases: z.record(z.string(), z.string()),
  })
  .meta({ id: "Dataset" });

const changes = z.strictObject({
  name: optional(z.string()),
  merge: optional(z.array(z.string())).describe("Datasets that become part of this one."),
  aliases: optional(z.record(z.string(), z.string().nullable())).describe("New names by old. Null takes one back."),
});

const pageQuery = rowQuery.extend({ continuationToken: optional(z.string()), skip: optional(z.int().min(0)) });
const page = z.object({ frame: frameSchema, totalRowCount: z.int(), continuationToken });
const decimatedQuery = z.object({ ...rowSelection, decimation: optional(decimationSchema) });

export const datasetRoutes: RouteGroup = (app, service) => {
  const list = z.object({ datasets: z.array(dataset) });
  app.get(BASE, { schema: { summary: "List the datasets", tags, response: { 200: list } } }, () => ({
    datasets: listDatasets(service),
  }));

  app.get(
    `${BASE}/:name`,
    { schema: { summary: "Describe a dataset", tags, params, response: { 200: dataset } } },
    ({ params }) => findDataset(service, params.name),
  );

  app.patch(
    `${BASE}/:name`,
    { schema: { summary: "Rename, merge or set aliases", tags, params, body: changes, response: { 200: dataset } } },
    ({ params, body }) => modifyDataset(service, params.name, body),
  );

  app.post(
    `${BASE}/:name/query-data`,
    { schema: { summary: "Read a page of a dataset's rows", tags, params, body: pageQuery, response: { 200: page } } },
    async ({ params, body }, reply) => {
      const rows = await queryPage(service, `datasets.${params.name}`, body, signalOf(reply));
      const others = { totalRowCount: rows.totalRowCount, continuationToken: rows.continuationToken };
      await sendChunks(reply, { "content-type": JSON_TYPE }, frameJsonChunks(rows, others));
    },
  );

  const response = { 200: z.object({ frame: frameSchema }) };
  app.post(
    `${BASE}/:name/query-decimated-data`,
    { schema: { summary: "Read the rows that draw each file's curve", tags, params, body: decimatedQuery, response } },
    ({ params, body }, reply) =>
      readDecimated(
        service,
        `datasets.${params.name}`,
        body,
        (rows) => sendChunks(reply, { "content-type": JSON_TYPE }, frameJsonChunks(rows)),
        signalOf(reply),
      ),
  );

  app.post(
    `${BASE}/:name/export-data`,
    { schema: { summary: "Download a dataset's rows as CSV", tags, params, body: rowQuery } },
    ({ params, body }, reply) => {
      const headers = { "content-type": CSV_TYPE, "content-disposition": attachment(`${params.name}.csv`) };
      return readRows(
        service,
        `datasets.${params.name}`,
        body,
        (rows) => sendChunks(reply, headers, csvChunks(rows, { exact: false })),
        signalOf(reply),
      );
    },
  );
};
