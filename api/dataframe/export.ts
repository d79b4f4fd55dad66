import { z } from "zod";
import { prepareDownload } from "../../service/tables/download.ts";
import { csvChunks } from "../../service/tables/export.ts";
import { findTable } from "../../service/tables/find.ts";
import { readRows } from "../../service/tables/query.ts";
import { clip } from "../../table/errors.ts";
import type { Rows } from "../../table/query.ts";
import { downloadLinks } from "../common/download-links.ts";
import { CSV_TYPE, sendChunks, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { optional } from "../common/schemas.ts";
import { BASE, existingId, tableParams } from "./ids.ts";
import { rowQuery } from "./schemas.ts";

const LINK_LIFETIME_MS = 300_000;

const csv = { description: "The rows.", content: { "text/csv": { schema: z.string() } } };
const exportRequest = rowQuery.extend({
  responseFormat: z.literal("CSV"),
  destination: optional(z.enum(["INLINE", "DOWNLOAD_LINK"])),
});

export const exportRoutes: RouteGroup = (app, service) => {
  const described = { summary: "Download an export", response: { 200: csv } };
  const offer = downloadLinks(app, `${BASE}/downloads`, LINK_LIFETIME_MS, described);

  app.post(
    `${BASE}/tables/:id/export-data`,
    {
      schema: {
        summary: "Export rows as CSV",
        params: tableParams,
        body: exportRequest,
        response: { 200: csv, 201: z.undefined().describe("The header Location holds a link that works once.") },
      },
    },
    async ({ params, headers, body: { destination, ...query } }, reply) => {
      const id = existingId(service, params.id);
      if (destination !== "DOWNLOAD_LINK") {
        const send = (rows: Rows): Promise<void> =>
          sendChunks(reply, { "content-type": CSV_TYPE }, csvChunks(rows, { exact: true }));
        return readRows(service, id, query, send, signalOf(reply));
      }
      // A download is likely to be opened in a spreadsheet, so unlike the rows above it guards against formulas.
      const download = await prepareDownload(service, { ...query, table: id }, { format: "csv" }, signalOf(reply));
      const path = offer(download, `${clip(findTable(service, id).name, 200)}.csv`, CSV_TYPE);
      const origin = headers.origin ?? `http://${headers.host}`;
      return reply.code(201).header("location", `${origin}${path}`).send(undefined);
    },
  );
};
