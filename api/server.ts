import type { AddressInfo } from "node:net";
import { type FastifyReply, fastify } from "fastify";
import type { Config } from "../config/config.ts";
import type { Service } from "../service/service.ts";
import { noteListening } from "../service/serving/state.ts";
import { clip, UserError } from "../table/errors.ts";
import { bodyTooLarge, HttpError, httpErrorOf } from "./common/errors.ts";
import { guard } from "./common/guard.ts";
import { parseJsonBodies } from "./common/json.ts";
import { checkKeys } from "./common/keys.ts";
import { describeRoutes } from "./common/openapi.ts";
import type { App } from "./common/routes.ts";
import { validatorFor } from "./common/schemas.ts";
import { ROUTE_GROUPS } from "./groups.ts";

const BODY_LIMIT = 8 * 2 ** 20;
/** Room for a query string that lists 2,500 columns. */
const HEADER_LIMIT = 256 * 2 ** 10;
/** Process managers kill soon after they ask, and an event stream never ends by itself. */
const CLOSING_GRACE_MS = 1000;

export interface ServerOptions {
  /** Hears of each fault of the server's own. `route` is a pattern, so it holds no secret. */
  onError?: (error: unknown, route: string) => void;
}

export interface Server extends AsyncDisposable {
  /** Where this machine reaches it, with no slash at the end. */
  url: string;
  /** Every route, as `GET /api/v1/runs/:id`. */
  routes: string[];
  /** Gives open requests a moment to end, then cuts them off. Call it before closing the service, which they use. */
  close(): Promise<void>;
}

function answerErrors(app: App, { onError }: ServerOptions): void {
  app.setErrorHandler((error: { code?: string }, request, reply) => {
    const isTooLarge = error.code === "FST_ERR_CTP_BODY_TOO_LARGE";
    const { status, body } = isTooLarge ? bodyTooLarge(request.routeOptions.bodyLimit) : httpErrorOf(error);
    if (status >= 500 && !reply.raw.destroyed) onError?.(error, `${request.method} ${request.routeOptions.url}`);
    // Most clients read no answer until they have sent their whole body, so it is read and dropped.
    request.raw.resume();
    return reply.removeHeader("connection").code(status).send({ error: body });
  });
  app.setNotFoundHandler(({ method, url }) => {
    throw new HttpError(
      404,
      `There is no route ${method} ${clip(url.split("?")[0])}. /api/v1/openapi.json lists them.`,
    );
  });
}

/** When the answer and what feeds it both break off, `pipeline` throws the two errors as one. */
function isClientGone(error?: NodeJS.ErrnoException): boolean {
  if (error instanceof AggregateError) return error.errors.every(isClientGone);
  return error?.name === "AbortError" || error?.code === "ERR_STREAM_PREMATURE_CLOSE";
}

/** Returns the handlers that are still at work, which must end before the store closes. */
function trackHandlers(app: App, { onError }: ServerOptions): Set<Promise<unknown>> {
  const working = new Set<Promise<unknown>>();
  app.addHook("onRoute", (route) => {
    const { handler } = route;
    route.handler = function (request, reply) {
      const result = handler.call(this, request, reply);
      if (!(result instanceof Promise)) return result;
      const ended = result
        .catch((error) => {
          // Fastify's error handler never hears of a failure in mid-answer.
          if (reply.raw.headersSent && !isClientGone(error)) onError?.(error, `${request.method} ${route.url}`);
        })
        .finally(() => working.delete(ended));
      working.add(ended);
      return result;
    };
  });
  return working;
}

function addGroups(app: App, service: Service): void {
  for (const [tag, groups] of Object.entries(ROUTE_GROUPS)) {
    for (const group of groups) {
      app.register(async (scope) => {
        scope.addHook("onRoute", ({ schema }) => void (schema && Object.assign(schema, { tags: [tag] })));
        await group(scope.withTypeProvider(), service);
      });
    }
  }
}

async function listen(app: App, { host, port }: Config["http"]): Promise<string> {
  try {
    await app.listen({ host, port });
  } catch (error) {
    await app.close();
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    throw new UserError(
      code === "EADDRINUSE"
        ? {
            problem: `Port ${port} on ${host} is in use`,
            fix: "Tabledrop may be running already. Stop what listens there, or choose another port with --port.",
          }
        : { problem: `Cannot listen on ${host}, port ${port} (${code})`, fix: "Check http.host and the port." },
    );
  }
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${(app.server.address() as AddressInfo).port}`;
}

/** Answers HTTP as `service.config.http` says, until it or the service is closed. */
export async function startServer(service: Service, options: ServerOptions = {}): Promise<Server> {
  const { http } = service.config;
  checkKeys(http);
  const app: App = fastify({
    bodyLimit: BODY_LIMIT,
    http: { maxHeaderSize: HEADER_LIMIT },
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true, maxParamLength: HEADER_LIMIT },
    // A HEAD would run a whole export, or use up a link.
    exposeHeadRoutes: false,
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) =>
      void reply.code(400).send({ error: httpErrorOf(error).body }),
  }).withTypeProvider();
  app.setValidatorCompiler(validatorFor);
  // A response's schema types the handler and fills the OpenAPI document. Checking against it would only cost time.
  app.setSerializerCompiler(() => (body) => JSON.stringify(body));
  parseJsonBodies(app);
  answerErrors(app, options);
  const working = trackHandlers(app, options);
  const routes: string[] = [];
  app.addHook("onRoute", ({ method, url }) => void routes.push(...[method].flat().map((one) => `${one} ${url}`)));
  await describeRoutes(app);
  guard(app, http);
  addGroups(app, service);
  const url = await listen(app, http);
  const withdrawAddress = noteListening(service, url);

  let closing: Promise<void> | undefined;
  const stop = async (): Promise<void> => {
    withdrawAddress();
    const cutOff = setTimeout(() => app.server.closeAllConnections(), CLOSING_GRACE_MS);
    await app.close();
    clearTimeout(cutOff);
    await Promise.all(working);
  };
  const close = (): Promise<void> => (closing ??= stop());
  service.onClose(close);
  return { url, routes, close, [Symbol.asyncDispose]: close };
}
