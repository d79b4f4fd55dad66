import { z } from "zod";
import { querySql, SQL_DEFAULTS } from "../../service/sql/query.ts";
import { unitOf } from "../../table/query.ts";
import { sendCsvFile, sendFrame, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { optional } from "../common/schemas.ts";
import { sqlResult } from "./schemas.ts";

const sql = z.string().describe("One SELECT, in DuckDB's dialect.");

export const sqlRoutes: RouteGroup = (app, service) => {
  const take = optional(z.int().min(0)).describe(`How many rows to return. Default: ${SQL_DEFAULTS.take}.`);
  app.post(
    "/api/v1/sql",
    { schema: { summary: "Run a SELECT", body: z.object({ sql, take }), response: { 200: sqlResult } } },
    async ({ body }, reply) => {
      const rows = await querySql(service, body.sql, { take: body.take }, signalOf(reply));
      await sendFrame(reply, rows, {
        dataTypes: rows.columns.map(({ dataType }) => dataType),
        units: rows.columns.map((column) => unitOf(column) ?? null),
        totalRowCount: rows.totalRowCount,
      });
    },
  );

  app.post(
    "/api/v1/sql/csv",
    { schema: { summary: "Download all the rows of a SELECT as CSV", body: z.object({ sql }) } },
    async ({ body }, reply) => {
      const rows = await querySql(service, body.sql, { take: Number.POSITIVE_INFINITY }, signalOf(reply));
      await sendCsvFile(reply, rows, "query");
    },
  );
};
