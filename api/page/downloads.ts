import { z } from "zod";
import { EXPORT_FORMATS, prepareDownload, type RowSource } from "../../service/tables/download.ts";
import { downloadLinks } from "../common/download-links.ts";
import { EXPORT_TYPES, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { decimationSchema, rowQuery } from "../dataframe/schemas.ts";
import { plotted } from "./plots.ts";

const LIFETIME_MS = 60_000;

const downloadRequest = z.object({
  name: z.string().min(1).max(1000).describe("The file's name, without its extension."),
  format: z.enum(EXPORT_FORMATS),
  timeZone: z.string().optional().describe("The zone to show times in. Default: UTC."),
  source: z.union([
    plotted({}),
    z.object({ sql: z.string() }),
    rowQuery.omit({ take: true }).extend({ table: z.string(), decimation: decimationSchema.optional() }),
  ]),
});

export type DownloadRequest = Omit<z.infer<typeof downloadRequest>, "source"> & { source: RowSource };

export const downloadRoutes: RouteGroup = (app, service) => {
  const offer = downloadLinks(app, "/api/v1/downloads", LIFETIME_MS, { summary: "Fetch a prepared download" });

  app.post(
    "/api/v1/downloads",
    {
      schema: {
        summary: "Prepare rows as CSV, xlsx, Parquet or Arrow, and get a URL that answers once, within a minute",
        body: downloadRequest,
        response: { 201: z.object({ url: z.string() }) },
      },
    },
    async ({ body: { name, format, timeZone, source } }, reply) => {
      const download = await prepareDownload(service, source, { format, timeZone }, signalOf(reply));
      return reply.code(201).send({ url: offer(download, `${name}.${format}`, EXPORT_TYPES[format]) });
    },
  );
};
