import { z } from "zod";
import { getRun, listRejects } from "../../service/runs/list.ts";
import { lossOfDelete, lossOfUndo } from "../../service/runs/losses.ts";
import { getListedRun, pageOfRuns } from "../../service/runs/pages.ts";
import { dismissFailures, queueFailed, queueRetry } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { queryCount, queryFlag, queryList } from "../common/schemas.ts";
import { findingList, loss, type Run, rejectPage, run, runList, runPage, runStatus, undone } from "./schemas.ts";

const params = z.object({ id: z.string() });
const take = queryCount.pipe(z.int().max(1000)).default(100);

/** Marks a run as its file's latest. For one that was just queued, that needs no look-up in the catalog. */
export function asLatest(last: Omit<Run, "latest">): Run {
  return { ...last, latest: true };
}

export const runRoutes: RouteGroup = (app, service) => {
  const querystring = z.object({
    status: queryList.pipe(z.array(runStatus)).optional(),
    routine: z.string().optional(),
    file: z.string().optional().describe("A part of the file's name, in any case."),
    fileId: z.string().optional(),
    tableId: z.string().optional().describe("Only the runs of files that have rows in this table."),
    latest: queryFlag.optional(),
    hasFindings: queryFlag.optional().describe("Rejected rows count as findings."),
    take,
    continuationToken: z.string().optional(),
  });
  app.get(
    "/api/v1/runs",
    { schema: { summary: "List runs, newest first", querystring, response: { 200: runPage } } },
    (request, reply) => pageOfRuns(service, request.query, signalOf(reply)),
  );

  app.get("/api/v1/runs/:id", { schema: { summary: "Get a run", params, response: { 200: run } } }, (request) =>
    getListedRun(service, request.params.id),
  );

  app.get(
    "/api/v1/runs/:id/findings",
    { schema: { summary: "List a run's findings", params, response: { 200: findingList } } },
    (request) => ({ findings: getRun(service, request.params.id).findings }),
  );

  app.get(
    "/api/v1/runs/:id/rejects",
    {
      schema: {
        summary: "List the rows that a run set aside",
        params,
        querystring: z.object({ skip: queryCount.default(0), take }),
        response: { 200: rejectPage },
      },
    },
    ({ params: { id }, query }) => ({
      rejects: listRejects(service, id, query),
      totalCount: getRun(service, id).rejectCount,
    }),
  );

  app.post(
    "/api/v1/runs/:id/retry",
    { schema: { summary: "Queue a run's file again, and get the new run", params, response: { 202: run } } },
    async (request, reply) => reply.code(202).send(asLatest(await queueRetry(service, request.params.id))),
  );

  app.post(
    "/api/v1/runs/retry-failed",
    {
      schema: {
        summary: "Queue every file whose latest run failed",
        querystring: querystring.pick({ file: true }),
        response: { 202: runList },
      },
    },
    async ({ query }, reply) => reply.code(202).send({ runs: (await queueFailed(service, query.file)).map(asLatest) }),
  );

  app.post(
    "/api/v1/runs/:id/dismiss",
    { schema: { summary: "Take a failed run off the list of failures", params, response: { 200: run } } },
    ({ params: { id } }) => getListedRun(service, dismissFailures(service, id)[0].id),
  );

  app.get(
    "/api/v1/runs/:id/loss",
    { schema: { summary: "Count the rows that an undo would take back", params, response: { 200: loss } } },
    (request) => lossOfUndo(service, request.params.id),
  );

  app.get(
    "/api/v1/tables/:id/loss",
    {
      schema: { summary: "Count the rows of a table that could not come back", params, response: { 200: loss } },
    },
    (request) => lossOfDelete(service, request.params.id),
  );

  app.post(
    "/api/v1/runs/:id/undo",
    {
      schema: {
        summary: "Take back the rows of a run's file",
        params,
        querystring: z.object({
          force: queryFlag.optional().describe("Go on although no retry could bring them back."),
        }),
        response: { 200: undone },
      },
    },
    async ({ params: { id }, query: { force } }, reply) => {
      const { rowCount, tableIds, reruns } = await undoRun(service, id, { force, signal: signalOf(reply) });
      return { run: getListedRun(service, id), rowCount, tableIds, reruns: reruns.map(asLatest) };
    },
  );
};
