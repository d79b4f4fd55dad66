import { z } from "zod";
import { discardIncoming } from "../../service/files/incoming.ts";
import { previewUpload, storeUpload } from "../../service/files/upload.ts";
import { routinesForUpload } from "../../service/files/upload-routines.ts";
import { DEFAULT_PREVIEW_ROWS } from "../../service/runs/preview.ts";
import { quote, UserError } from "../../table/errors.ts";
import { errorSchema, HttpError } from "../common/errors.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { queryCount, queryFlag } from "../common/schemas.ts";
import { acceptForms, FILE_FORM, readUpload, UPLOAD_FORM } from "../files/form.ts";
import { asLatest } from "./runs.ts";
import { fault, preview, uploaded } from "./schemas.ts";

const MOST_PREVIEW_ROWS = 1000;
const BAD_FILE = "Tabledrop.FileFailed";

export const uploadRoutes: RouteGroup = async (app, service) => {
  await acceptForms(app);

  app.post(
    "/api/v1/uploads",
    {
      schema: {
        summary: "Upload a file, and wait for its tables or its error",
        querystring: z.object({ wait: queryFlag.default(true) }),
        response: { 201: uploaded, 202: uploaded, 422: uploaded.extend({ error: errorSchema }) },
      },
      config: UPLOAD_FORM,
    },
    async (request, reply) => {
      const [incoming, upload] = await readUpload(service, request);
      if (routinesForUpload(service, upload.name).length === 0) {
        await discardIncoming(service, incoming);
        const fix = "Give a routine `upload: true`, and `files` that match this name.";
        throw new HttpError(400, `No routine takes an upload named ${quote(upload.name)}. ${fix}`);
      }
      const { fileId, isRepeat, runs: queued, outcome } = await storeUpload(service, incoming, upload);
      if (!request.query.wait)
        return reply.code(202).send({ fileId, isRepeat, runs: queued.map(asLatest), tables: [] });
      const { runs, tables } = await outcome(signalOf(reply));
      const answer = { fileId, isRepeat, runs: runs.map(asLatest), tables };
      const message = runs.flatMap(({ error }) => error ?? []).join("\n");
      if (message === "") return reply.code(201).send(answer);
      return reply.code(422).send({ error: { name: BAD_FILE, message }, ...answer });
    },
  );

  app.post(
    "/api/v1/preview",
    {
      schema: {
        summary: "Show what a file would become, and store nothing",
        querystring: z.object({
          routine: z.string().optional(),
          rows: queryCount.pipe(z.int().max(MOST_PREVIEW_ROWS)).default(DEFAULT_PREVIEW_ROWS),
        }),
        response: { 200: preview, 422: z.object({ error: errorSchema, fault }) },
      },
      config: FILE_FORM,
    },
    async (request, reply) => {
      const [incoming, { name }] = await readUpload(service, request, { isPreview: true });
      try {
        const options = { ...request.query, signal: signalOf(reply) };
        const { tables, ...rest } = await previewUpload(service, incoming, name, options);
        return { ...rest, tables: tables.map(({ segments: _, data = [], ...table }) => ({ ...table, data })) };
      } catch (error) {
        if (!(error instanceof UserError) || error.fault.file === undefined) throw error;
        return reply.code(422).send({ error: { name: BAD_FILE, message: error.message }, fault: error.fault });
      }
    },
  );
};
