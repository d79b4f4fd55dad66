import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { type AppendRequest, appendRows } from "../../service/tables/append.ts";
import { bodyTooLarge, HttpError } from "../common/errors.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { nothing, queryFlag } from "../common/schemas.ts";
import { BASE, existingId, tableParams } from "./ids.ts";
import { frameSchema } from "./schemas.ts";

const ARROW_TYPE = "application/vnd.apache.arrow.stream";
const BODY_LIMIT = 256 * 2 ** 20;

const jsonBody = z
  .object({ frame: frameSchema.partial({ columns: true }).optional(), endOfData: z.boolean().optional() })
  .describe(`Or an Arrow IPC stream, as ${ARROW_TYPE}.`);

async function* limited(request: IncomingMessage): AsyncGenerator<Uint8Array> {
  if (Number(request.headers["content-length"]) > BODY_LIMIT) throw bodyTooLarge(BODY_LIMIT);
  let size = 0;
  // The connection must outlive a refusal, to carry it.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > BODY_LIMIT) throw bodyTooLarge(BODY_LIMIT);
    yield chunk;
  }
}

export const appendRoutes: RouteGroup = (app, service) => {
  // The parsers leave the body unread, and give its format in its place.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("application/json", async () => "json");
  app.addContentTypeParser(ARROW_TYPE, async () => "arrow");

  app.post(
    `${BASE}/tables/:id/data`,
    {
      schema: {
        summary: "Append rows, all or none",
        params: tableParams,
        querystring: z.object({ endOfData: queryFlag.optional().describe("For Arrow only.") }),
        response: { 204: nothing },
      },
      config: { documented: { body: jsonBody } },
    },
    async ({ params, query: { endOfData }, body, raw }, reply) => {
      const id = existingId(service, params.id);
      const format = (body ?? "json") as AppendRequest["format"];
      if (format === "json" && endOfData !== undefined) {
        throw new HttpError(400, "With JSON, endOfData belongs in the body, not in the query.");
      }
      await appendRows(service, id, { format, body: limited(raw), endOfData }, signalOf(reply));
      return reply.code(204).send();
    },
  );
};
