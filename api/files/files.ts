import { z } from "zod";
import { deleteFile, modifyFile, readFile } from "../../service/files/files.ts";
import { deleteMany, deleteOne } from "../common/deleting.ts";
import { attachment, sendChunks } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { label, nothing, optional, propertyChanges, queryFlag } from "../common/schemas.ts";

export const BASE = "/nifile/v1/service-groups/Default";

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
    { schema: { summary: "Download a file", params, querystring: z.object({ inline: queryFlag.optional() }) } },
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
    { schema: { summary: "Change a file's properties", params, body: metadataChanges, response: { 204: nothing } } },
    async ({ params: { id }, body: { replaceExisting, ...changes } }, reply) => {
      await modifyFile(service, id, { ...changes, replace: replaceExisting });
      return reply.code(204).send();
    },
  );

  const remove = (id: string): Promise<void> => deleteFile(service, id);
  deleteOne(app, `${BASE}/files/:id`, { summary: "Delete a file, and keep its tables", remove });
  deleteMany(app, `${BASE}/delete-files`, { summary: "Delete files", remove, resourceType: "File" });
};
