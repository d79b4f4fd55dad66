import { z } from "zod";
import type { Download } from "../../service/tables/download.ts";
import { HttpError } from "./errors.ts";
import { OneTime } from "./one-time.ts";
import { attachment, sendChunks, signalOf } from "./replies.ts";
import type { App } from "./routes.ts";

/** Gives the path that answers once with the download, under this file name and Content-Type. */
type Offer = (download: Download, name: string, type: string) => string;

/** Adds the route `base/:token`. It needs no key, since its token is a secret. `schema` describes it. */
export function downloadLinks(app: App, base: string, lifetimeMs: number, schema: object): Offer {
  const waiting = new OneTime<{ download: Download; headers: Record<string, string>; expiry: NodeJS.Timeout }>(
    lifetimeMs,
  );
  app.get(
    `${base}/:token`,
    { schema: { ...schema, params: z.object({ token: z.string() }) }, config: { public: true } },
    async ({ params }, reply) => {
      const found = waiting.take(params.token);
      if (!found) throw new HttpError(404, "This link has been used, or has expired. Start the download again.");
      const { download, headers, expiry } = found;
      clearTimeout(expiry);
      await download.deliver((chunks) => sendChunks(reply, headers, chunks), signalOf(reply)).finally(download.discard);
    },
  );
  return (download, name, type) => {
    const headers = {
      "content-type": type,
      "content-disposition": attachment(name),
      "cache-control": "no-store",
      ...(download.size !== undefined && { "content-length": String(download.size) }),
    };
    const expiry = setTimeout(download.discard, lifetimeMs).unref();
    return `${base}/${waiting.add({ download, headers, expiry })}`;
  };
}
