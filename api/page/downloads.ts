import { z } from "zod";
import { DOWNLOAD_FORMATS, type Download, prepareDownload, type RowSource } from "../../service/tables/download.ts";
import { HttpError } from "../common/errors.ts";
import { OneTime } from "../common/one-time.ts";
import { attachment, CSV_TYPE, sendChunks, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { decimationSchema, rowQuery } from "../dataframe/schemas.ts";

const tags = ["Page"];
const LIFETIME_MS = 60_000;

const TYPES = {
  csv: CSV_TYPE,
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  parquet: "application/vnd.apache.parquet",
};

const downloadRequest = z.object({
  name: z.string().min(1).max(1000).describe("The file's name, without its extension."),
  format: z.enum(DOWNLOAD_FORMATS),
  source: z.union([
    z.object({ sql: z.string() }),
    rowQuery.omit({ take: true }).extend({ table: z.string(), decimation: decimationSchema.optional() }),
  ]),
});

export type DownloadRequest = Omit<z.infer<typeof downloadRequest>, "source"> & { source: RowSource };

export const downloadRoutes: RouteGroup = (app, service) => {
  const waiting = new OneTime<{ download: Download; headers: Record<string, string>; expiry: NodeJS.Timeout }>(
    LIFETIME_MS,
  );

  app.post(
    "/api/v1/downloads",
    {
      schema: {
        summary: "Prepare rows as CSV, xlsx or Parquet, and get a URL that answers once, within a minute",
        tags,
        body: downloadRequest,
        response: { 201: z.object({ url: z.string() }) },
      },
    },
    async ({ body: { name, format, source } }, reply) => {
      const download = await prepareDownload(service, source, format, signalOf(reply));
      const headers = {
        "content-type": TYPES[format],
        "content-disposition": attachment(`${name}.${format}`),
        "cache-control": "no-store",
        ...(download.size !== undefined && { "content-length": String(download.size) }),
      };
      const expiry = setTimeout(download.discard, LIFETIME_MS).unref();
      return reply.code(201).send({ url: `/api/v1/downloads/${waiting.add({ download, headers, expiry })}` });
    },
  );

  app.get(
    "/api/v1/downloads/:token",
    {
      config: { public: true },
      schema: { summary: "Fetch a prepared download", tags, params: z.object({ token: z.string() }) },
    },
    async ({ params }, reply) => {
      const found = waiting.take(params.token);
      if (!found) throw new HttpError(404, "This link has been used, or has expired. Start the download again.");
      const { download, headers, expiry } = found;
      clearTimeout(expiry);
      try {
        await download.deliver((chunks) => sendChunks(reply, headers, chunks), signalOf(reply));
      } finally {
        await download.discard();
      }
    },
  );
};
