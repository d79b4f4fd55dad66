import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import {
  type DownloadOptions,
  EXPORT_FORMATS,
  prepareDownload,
  type RowSource,
  writtenAside,
} from "../../service/tables/download.ts";
import { type HeldFile, heldDownloadsOf } from "../../service/tables/held-downloads.ts";
import { sourceNamed } from "../../service/tables/row-source.ts";
import { clip, UserError } from "../../table/errors.ts";
import { HttpError } from "../common/errors.ts";
import { attachment, EXPORT_TYPES, sendChunks, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { queryCount, queryFlag, queryValues } from "../common/schemas.ts";

const ROUTE = "/api/v1/exports/:file";
const ONE_RANGE = /^bytes=(?:(\d+)-(\d*)|-(\d+))$/;

const params = z.object({ file: z.string().describe("A table, `datasets.NAME` or `views.NAME`, and an extension.") });
// A misspelt `where` would otherwise give every row without a word.
const querystring = z.strictObject({
  columns: queryValues.optional().describe("Names, with commas between."),
  where: queryValues.optional().describe("Tests, such as `volts > 3.3 and state = ON`."),
  orderBy: queryValues.optional().describe("Names, each perhaps with `desc`."),
  take: queryCount.optional(),
  sql: z.string().optional().describe("A SELECT to export. The path then only names the file."),
  timeZone: z.string().optional().describe("The zone to show times in. Default: UTC."),
  exact: queryFlag.optional().describe("In CSV, put no apostrophe before text that begins like a formula."),
  key: z.string().optional().describe("The read key, for a program that cannot send a header."),
  ticket: z.string().optional(),
});

type Request = FastifyRequest<{ Params: z.infer<typeof params>; Querystring: z.infer<typeof querystring> }>;

function formatOf(file: string): { name: string; format: DownloadOptions["format"] } {
  const format = EXPORT_FORMATS.find((known) => file.toLowerCase().endsWith(`.${known}`));
  if (format) return { name: file.slice(0, -format.length - 1), format };
  throw new UserError({
    problem: "The URL does not say which format to give",
    fix: "End its path in .csv, .xlsx, .parquet or .arrow.",
  });
}

function headersOf({ params: { file } }: Request): Record<string, string> {
  const { name, format } = formatOf(file);
  return {
    "content-type": EXPORT_TYPES[format],
    "content-disposition": attachment(`${clip(name, 200)}.${format}`),
    "cache-control": "no-store",
  };
}

function clientAndUrl({ ip, headers, url }: Request): string {
  return JSON.stringify([ip, headers["user-agent"], url]);
}

/** Answers a request for one range of bytes, which `range` has matched. */
async function sendPart(request: Request, reply: FastifyReply, file: HeldFile, range: RegExpExecArray): Promise<void> {
  const [, from, to, fromEnd] = range;
  const etag = `"${file.checksum}"`;
  const start = fromEnd ? Math.max(0, file.size - Number(fromEnd)) : Number(from);
  const end = Math.min(to ? Number(to) : Infinity, file.size - 1);
  if ((request.headers["if-match"] ?? etag) !== etag) {
    throw new HttpError(412, "The rows have changed since that version. Read the file from its start.");
  }
  if (start > end) {
    reply.header("content-range", `bytes */${file.size}`);
    throw new HttpError(416, `The file has ${file.size} bytes.`);
  }
  const part = {
    etag,
    "content-range": `bytes ${start}-${end}/${file.size}`,
    "content-length": String(end - start + 1),
  };
  await sendChunks(reply.code(206), { ...headersOf(request), ...part }, file.bytes({ start, end }));
}

export const exportUrlRoutes: RouteGroup = (app, service) => {
  const held = heldDownloadsOf(service);

  function wanted({ params, query }: Request): [RowSource, DownloadOptions] {
    const { name, format } = formatOf(params.file);
    const { sql, take, columns, where, orderBy, timeZone, exact } = query;
    if (sql !== undefined && (columns || where || orderBy)) {
      throw new UserError({ problem: "With sql, the SELECT chooses the columns, the rows and their order" });
    }
    const source = sql === undefined ? sourceNamed(service, name, { columns, where, orderBy, take }) : { sql, take };
    return [source, { format, timeZone, exact }];
  }

  app.get(
    ROUTE,
    { schema: { summary: "Get a table, a dataset or a view as CSV, xlsx, Parquet or Arrow", params, querystring } },
    async (request, reply) => {
      // Without a held file, a range could be of other bytes than the client's earlier ones. HTTP lets us send all.
      const range = request.headers["if-range"] ? null : ONE_RANGE.exec(request.headers.range ?? "");
      if (range && (await held.read(clientAndUrl(request), (file) => sendPart(request, reply, file, range)))) return;
      const signal = signalOf(reply);
      const { size, deliver, discard } = await prepareDownload(service, ...wanted(request), signal);
      const headers = { ...headersOf(request), ...(size !== undefined && { "content-length": String(size) }) };
      await deliver((chunks) => sendChunks(reply, headers, chunks), signal).finally(discard);
    },
  );

  app.head(
    ROUTE,
    {
      schema: {
        summary: "Make that file, give its size, and keep it for this client's Range requests",
        params,
        querystring,
      },
    },
    async (request, reply) => {
      const written = await writtenAside(service, ...wanted(request), signalOf(reply));
      const { size, checksum } = await held.hold(clientAndUrl(request), written);
      const headers = { "content-length": size, etag: `"${checksum}"`, "accept-ranges": "bytes" };
      return reply.headers({ ...headersOf(request), ...headers }).send();
    },
  );
};
