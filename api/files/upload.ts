import { z } from "zod";
import { storeUpload, type Uploaded } from "../../service/files/upload.ts";
import { uploadSessionsOf } from "../../service/files/upload-sessions.ts";
import type { RouteGroup } from "../common/routes.ts";
import { labelOrNone, nothing, optional, properties, queryCount, queryFlag, time } from "../common/schemas.ts";
import { BASE } from "./files.ts";
import { acceptForms, FILE_FORM, fileName, readForm, readUpload, UPLOAD_FORM } from "./form.ts";

const inWorkspace = z.object({ workspace: labelOrNone.optional() });
const inSession = z.object({ sessionId: z.string() });
const stored = { 201: z.object({ uri: z.string().describe("Ends in the file's id.") }) };

function located({ fileId }: Uploaded): { uri: string } {
  return { uri: `${BASE}/files/${fileId}` };
}

export const fileUploadRoutes: RouteGroup = async (app, service) => {
  await acceptForms(app);
  // Made now, so that the sessions are closed after the server that feeds them.
  const sessions = uploadSessionsOf(service);

  app.post(
    `${BASE}/upload-files`,
    {
      schema: { summary: "Upload a file, and start its routines", querystring: inWorkspace, response: stored },
      config: UPLOAD_FORM,
    },
    async (request, reply) => {
      const [incoming, upload] = await readUpload(service, request);
      return reply.code(201).send(located(await storeUpload(service, incoming, { ...upload, ...request.query })));
    },
  );

  app.post(
    `${BASE}/upload-sessions/start`,
    {
      schema: {
        summary: "Start an upload in chunks",
        querystring: inWorkspace,
        response: { 201: z.object({ id: z.string(), createdAt: time }) },
      },
    },
    async ({ query }, reply) =>
      reply.code(201).send({ id: sessions.start(query.workspace), createdAt: new Date().toISOString() }),
  );

  app.post(
    `${BASE}/upload-sessions/append`,
    {
      schema: {
        summary: "Send a chunk of 10 MiB, or the last one",
        querystring: inSession.extend({
          chunk: queryCount.pipe(z.int().min(1, "chunks count from 1")),
          close: queryFlag.default(false),
        }),
        response: { 204: nothing },
      },
      config: FILE_FORM,
    },
    async (request, reply) => {
      const { sessionId, chunk, close } = request.query;
      await readForm(request, (bytes) => sessions.append(sessionId, chunk, close, bytes));
      return reply.code(204).send();
    },
  );

  app.post(
    `${BASE}/upload-sessions/finish`,
    {
      schema: {
        summary: "Make the chunks a file, and start its routines",
        querystring: inSession,
        body: z.object({ name: fileName, properties: optional(properties) }),
        response: stored,
      },
    },
    async ({ query, body }, reply) => {
      const { Name, ...others } = body.properties ?? {};
      const upload = { name: Name || body.name, properties: others };
      return reply.code(201).send(located(await sessions.finish(query.sessionId, upload)));
    },
  );
};
