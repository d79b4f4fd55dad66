import { z } from "zod";
import { findDataset, listDatasets, modifyDataset } from "../../service/datasets/datasets.ts";
import { readDecimated, readRows } from "../../service/tables/query.ts";
import { DATASET_PREFIX } from "../../table/files.ts";
import { sendCsvFile, sendFrame, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { optional } from "../common/schemas.ts";
import { sendPage } from "../dataframe/read.ts";
import { decimatedQuery, frameSchema, pageQuery, rowPage, rowQuery, tableSchema } from "../dataframe/schemas.ts";

const BASE = "/api/v1/datasets";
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

export const datasetRoutes: RouteGroup = (app, service) => {
  const list = z.object({ datasets: z.array(dataset) });
  app.get(BASE, { schema: { summary: "List the datasets", response: { 200: list } } }, () => ({
    datasets: listDatasets(service),
  }));

  app.get(
    `${BASE}/:name`,
    { schema: { summary: "Describe a dataset", params, response: { 200: dataset } } },
    ({ params }) => findDataset(service, params.name),
  );

  app.patch(
    `${BASE}/:name`,
    { schema: { summary: "Rename, merge or set aliases", params, body: changes, response: { 200: dataset } } },
    ({ params, body }) => modifyDataset(service, params.name, body),
  );

  app.post(
    `${BASE}/:name/query-data`,
    { schema: { summary: "Read a page of a dataset's rows", params, body: pageQuery, response: { 200: rowPage } } },
    ({ params, body }, reply) => sendPage(service, reply, DATASET_PREFIX + params.name, body),
  );

  const response = { 200: z.object({ frame: frameSchema }) };
  app.post(
    `${BASE}/:name/query-decimated-data`,
    { schema: { summary: "Read the rows that draw each file's curve", params, body: decimatedQuery, response } },
    ({ params, body }, reply) =>
      readDecimated(service, DATASET_PREFIX + params.name, body, (rows) => sendFrame(reply, rows), signalOf(reply)),
  );

  app.post(
    `${BASE}/:name/export-data`,
    { schema: { summary: "Download a dataset's rows as CSV", params, body: rowQuery } },
    ({ params: { name }, body }, reply) =>
      readRows(service, DATASET_PREFIX + name, body, (rows) => sendCsvFile(reply, rows, name), signalOf(reply)),
  );
};
