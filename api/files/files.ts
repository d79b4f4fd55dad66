import { z } from "zod";
import { deleteFile, modifyFile, readFile } from "../../service/files/files.ts";
import { errorSchema } from "../common/errors.ts";
import { attachment, sendChunks } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { label, nothing, optional, propertyChanges, queryFlag } from "../common/schemas.ts";
import { tryEach } from "../common/try-each.ts";

export const BASE = "/nifile/v1/service-groups/Default";
export const tags = ["Files"];

const MOST_FILES = 10_000;
export const params = z.object({ id: z.string() });

const metadataChanges = z.object({
  replaceExisting: optional(z.boolean()).describe("Drops the properties that are not listed, except Name."),
  properties: optional(propertyChanges),
  expectedRevision: optional(z.int()),
  workspace: optional(label),
});

export const fileRoutes: RouteGroup = (app, service) => {
  app.get(
    `${BASE}/files/:id/data`,
    { schema: { summary: "Download a file", tags, params, querystring: z.object({ inline: queryFlag.optional() }) } },
    (request, reply) =>
      readFile(service, request.params.id, ({ size, properties: { Name } }, chunks) => {
        // Never a type that a browser would run.
        const headers = { "content-type": "application/octet-stream", "content-length": String(size) };
        const saving = { ...headers, "content-disposition": attachment(Name) };
        return sendChunks(reply, request.query.inline ? headers : saving, chunks);
      }),
  );

  app.post(
    `${BASE}/files/:id/update-metadata`,
    {
      schema: {
        summary: "Change a file's properties",
        tags,
        params,
        body: metadataChanges,
        response: { 204: nothing },
      },
    },
    async ({ params: { id }, body: { replaceExisting, ...changes } }, reply) => {
      await modifyFile(service, id, { ...changes, replace: replaceExisting });
      return reply.code(204).send();
    },
  );

  app.delete(
    `${BASE}/files/:id`,
    { schema: { summary: "Delete a file, and keep its tables", tags, params, response: { 204: nothing } } },
    async (request, reply) => {
      await deleteFile(service, request.params.id);
      return reply.code(204).send();
    },
  );

  app.post(
    `${BASE}/delete-files`,
    {
      schema: {
        summary: "Delete files",
        tags,
        body: z.object({ ids: z.array(z.string()).max(MOST_FILES) }),
        response: { 204: nothing, 200: z.object({ error: errorSchema }) },
      },
    },
    async ({ body }, reply) => {
      const { error } = await tryEach("File", [...new Set(body.ids)], String, (id) => deleteFile(service, id));
      return error ? { error } : reply.code(204).send();
    },
  );
};
