import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { Config } from "../../config/config.ts";
import { HttpError } from "./errors.ts";
import { type Access, Keys } from "./keys.ts";
import { OneTime } from "./one-time.ts";
import { admitOtherSite, checkHost, isFromOtherSite, isLoopback } from "./origins.ts";
import { READING_ROUTES } from "./reading-routes.ts";
import type { App } from "./routes.ts";

export const KEY_HEADER = "x-ni-api-key";

const TICKET_LIFETIME_MS = 60_000;
const TICKET_AT_END = /[?&]ticket=([\w-]+)$/;
const tags = ["Server"];

declare module "fastify" {
  interface FastifyRequest {
    access: Access;
  }
}

function accessOf({ headers, method, url, query }: FastifyRequest, keys: Keys, tickets: OneTime<string>): Access {
  const access = keys.accessOf(headers[KEY_HEADER] as string | undefined);
  if (access) return access;
  if (method === "GET" || method === "HEAD") {
    const ticket = TICKET_AT_END.exec(url);
    if (ticket && tickets.take(ticket[1]) === url.slice(0, ticket.index)) return "read";
    const { key } = query as { key?: unknown };
    // A key in base64 may have a +, which a URL's query turns into a space.
    const byUrl = typeof key === "string" ? (keys.accessOf(key) ?? keys.accessOf(key.replaceAll(" ", "+"))) : undefined;
    // URLs end up in workbooks, notebooks and proxies' logs.
    if (byUrl === "full") throw new HttpError(401, "Only the read key (TABLEDROP_READ_KEY) may stand in a URL.");
    if (byUrl) return byUrl;
  }
  throw new HttpError(401, `Give the server's API key in the header ${KEY_HEADER}, or its read key as ?key= in a GET.`);
}

function addAccessRoutes(app: App, keys: Keys, tickets: OneTime<string>, { publicUrl }: Config["http"]): void {
  const allowed = z.object({ mayChange: z.boolean() });
  app.get(
    "/api/v1/access",
    { schema: { summary: "Say whether this key may change things", tags, response: { 200: allowed } } },
    ({ access }) => ({ mayChange: access === "full" }),
  );

  const link = z.object({ url: z.string().startsWith("/").max(8000) });
  app.post(
    "/api/v1/tickets",
    {
      schema: {
        summary: "Make a URL that answers one GET without the key, for a browser's download or EventSource",
        tags,
        body: link,
        response: { 201: link },
      },
    },
    async (request, reply) => {
      // Escaped as a browser will send it.
      const { pathname, search } = new URL(`http://localhost${request.body.url}`);
      const url = pathname + search;
      return reply.code(201).send({ url: `${url}${search === "" ? "?" : "&"}ticket=${tickets.add(url)}` });
    },
  );

  const session = z.object({ endpoint: z.string(), sessionKey: z.object({ secret: z.string(), expiry: z.string() }) });
  app.post(
    "/user/create-api-session",
    { schema: { summary: "Make a key that reads for half an hour, for Grafana", tags, response: { 200: session } } },
    ({ access, headers }) => {
      if (access === "session") throw new HttpError(403, "A session's key cannot start another session.");
      return { endpoint: publicUrl ?? `http://${headers.host}`, sessionKey: keys.startSession() };
    },
  );
}

/** Refuses a foreign Host or Origin, a request without a key if there is one, and a change by one who may only read. */
export function guard(app: App, http: Config["http"]): void {
  const keys = new Keys(http);
  const tickets = new OneTime<string>(TICKET_LIFETIME_MS);

  app.decorateRequest("access", "read");
  app.addHook("onRequest", async (request, reply) => {
    const { method, routeOptions, is404 } = request;
    reply.header("x-content-type-options", "nosniff");
    // A user's file that is shown inline must not run as a page of this origin.
    if (!routeOptions.config.public) reply.header("content-security-policy", "default-src 'none'");
    if (isLoopback(http.host)) checkHost(request);
    const isForeign = isFromOtherSite(request);
    if (isForeign) admitOtherSite(request, reply, http.allowOrigins ?? []);
    // A browser asks this before another site's request, and never with a key.
    if (isForeign && method === "OPTIONS") return reply.code(204).send();
    if (routeOptions.config.public) return;

    const access = accessOf(request, keys, tickets);
    request.access = isForeign && access === "full" ? "read" : access;
    if (request.access === "full" || is404 || READING_ROUTES.has(`${method} ${routeOptions.url}`)) return;
    const who = isForeign ? "Another web site" : "This key";
    throw new HttpError(403, `${who} may only read, and ${method} ${routeOptions.url} changes things.`);
  });
  addAccessRoutes(app, keys, tickets, http);
}
