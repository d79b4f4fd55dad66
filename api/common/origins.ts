import type { FastifyReply, FastifyRequest } from "fastify";
import { quote } from "../../table/errors.ts";
import { HttpError } from "./errors.ts";

const LOOPBACK = /^(?:(?:[\w-]+\.)*localhost\.?|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i;
const PREFLIGHT_LIFETIME_S = 600;

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}

/** A site can point its own name at 127.0.0.1, and is then the same origin as this server. Only Host shows it. */
export function checkHost({ headers: { host = "" } }: FastifyRequest): void {
  if (isLoopback(host.replace(/:\d+$/, ""))) return;
  throw new HttpError(403, `This server answers only to localhost and 127.0.0.1, not to the Host ${quote(host)}.`);
}

/** Whether a browser makes this request for another site's page. A link to a public route does not count. */
export function isFromOtherSite({ headers, routeOptions }: FastifyRequest): boolean {
  const { origin, host = "", "sec-fetch-site": site = "none" } = headers;
  // Only a browser sets this header, and it holds behind a proxy that rewrites Host.
  if (site === "same-origin") return false;
  const isOwn = origin === undefined || origin.replace(/^https?:\/\//, "").toLowerCase() === host.toLowerCase();
  const isLink = routeOptions.config.public && headers["sec-fetch-mode"] === "navigate";
  return !(isOwn && (site === "none" || isLink));
}

/** Lets another site's page read the answer if the config names that site, and refuses the request otherwise. */
export function admitOtherSite({ headers, method }: FastifyRequest, reply: FastifyReply, allowed: string[]): void {
  const { origin } = headers;
  if (origin === undefined || !allowed.includes(origin)) {
    const problem = "This server does not answer requests from other web sites (the Origin is foreign).";
    throw new HttpError(403, `${problem} http.allowOrigins names those that may read.`);
  }
  reply.headers({ "access-control-allow-origin": origin, vary: "origin" });
  if (method !== "OPTIONS") return;
  reply.headers({
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
    "access-control-max-age": PREFLIGHT_LIFETIME_S,
  });
}
