import type { FastifyReply } from "fastify";
import { z } from "zod";
import { csvChunks } from "../../service/tables/export.ts";
import { findTable } from "../../service/tables/find.ts";
import { readRows } from "../../service/tables/query.ts";
import { clip } from "../../table/errors.ts";
import type { RowQuery, Rows } from "../../table/query.ts";
import { HttpError } from "../common/errors.ts";
import { OneTime } from "../common/one-time.ts";
import { attachment, CSV_TYPE, sendChunks, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { optional } from "../common/schemas.ts";
import { BASE, existingId, tableParams } from "./ids.ts";
import { rowQuery } from "./schemas.ts";

const LINK_LIFETIME_MS = 300_000;

const tags = ["Rows"];
const csv = { description: "The rows.", content: { "text/csv": { schema: z.string() } } };
const exportRequest = rowQuery.extend({
  responseFormat: z.literal("CSV"),
  destination: optional(z.enum(["INLINE", "DOWNLOAD_LINK"])),
});

export const exportRoutes: RouteGroup = (app, service) => {
  const links = new OneTime<{ id: string; query: RowQuery }>(LINK_LIFETIME_MS);

  /** A download is likely to be opened in a spreadsheet, which would run text that begins like a formula. */
  function sendCsv(reply: FastifyReply, id: string, query: RowQuery, isDownload: boolean): Promise<void> {
    const headers: Record<string, string> = { "content-type": CSV_TYPE };
    if (isDownload) headers["content-disposition"] = attachment(`${clip(findTable(service, id).name, 200)}.csv`);
    const send = (rows: Rows): Promise<void> => sendChunks(reply, headers, csvChunks(rows, { exact: !isDownload }));
    return readRows(service, id, query, send, signalOf(reply));
  }

  app.post(
    `${BASE}/tables/:id/export-data`,
    {
      schema: {
        summary: "Export rows as CSV",
        tags,
        params: tableParams,
        body: exportRequest,
        response: { 200: csv, 201: z.undefined().describe("The header Location holds a link that works once.") },
      },
    },
    async ({ params, headers, body: { destination, ...query } }, reply) => {
      const id = existingId(service, params.id);
      if (destination !== "DOWNLOAD_LINK") return sendCsv(reply, id, query, false);
      // A mistake in the query is told now, to the program that can show it.
      await readRows(service, id, query, async () => {}, signalOf(reply));
      const origin = headers.origin ?? `http://${headers.host}`;
      return reply
        .code(201)
        .header("location", `${origin}${BASE}/downloads/${links.add({ id, query })}`)
        .send(undefined);
    },
  );

  app.get(
    `${BASE}/downloads/:token`,
    {
      schema: { summary: "Download an export", tags, params: z.object({ token: z.string() }), response: { 200: csv } },
      config: { public: true },
    },
    async ({ params }, reply) => {
      const link = links.take(params.token);
      if (!link) throw new HttpError(404, "This link has been used, or is too old. Ask for the export again.");
      return sendCsv(reply.header("cache-control", "no-store"), existingId(service, link.id), link.query, true);
    },
  );
};
