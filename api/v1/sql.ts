import { z } from "zod";
import { querySql, SQL_DEFAULTS } from "../../service/sql/query.ts";
import { csvChunks, frameJsonChunks } from "../../service/tables/export.ts";
import { unitOf } from "../../table/query.ts";
import { attachment, CSV_TYPE, JSON_TYPE, sendChunks, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { optional } from "../common/schemas.ts";
import { sqlResult } from "./schemas.ts";

const tags = ["SQL"];
const sql = z.string().describe("One SELECT, in DuckDB's dialect.");

export const sqlRoutes: RouteGroup = (app, service) => {
  const take = optional(z.int().min(0)).describe(`How many rows to return. Default: ${SQL_DEFAULTS.take}.`);
  app.post(
    "/api/v1/sql",
    { schema: { summary: "Run a SELECT", tags, body: z.object({ sql, take }), response: { 200: sqlResult } } },
    async ({ body }, reply) => {
      const rows = await querySql(service, body.sql, { take: body.take }, signalOf(reply));
      const others = {
        dataTypes: rows.columns.map(({ dataType }) => dataType),
        units: rows.columns.map((column) => unitOf(column) ?? null),
        totalRowCount: rows.totalRowCount,
      };
      await sendChunks(reply, { "content-type": JSON_TYPE }, frameJsonChunks(rows, others));
    },
  );

  app.post(
    "/api/v1/sql/csv",
    { schema: { summary: "Download all the rows of a SELECT as CSV", tags, body: z.object({ sql }) } },
    async ({ body }, reply) => {
      const rows = await querySql(service, body.sql, { take: Number.POSITIVE_INFINITY }, signalOf(reply));
      const headers = { "content-type": CSV_TYPE, "content-disposition": attachment("query.csv") };
      await sendChunks(reply, headers, csvChunks(rows, { exact: false }));
    },
  );
};
