import { createHash, createHmac, scryptSync, timingSafeEqual } from "node:crypto";
import type { Config } from "../../config/config.ts";
import { UserError } from "../../table/errors.ts";
import { isLoopback } from "./origins.ts";

/** A `session` reads as `read` does, but cannot start another session, which would keep it alive for ever. */
export type Access = "full" | "read" | "session";

/** NI's Grafana plugins ask for a new key five minutes before the old one ends. */
const SESSION_LIFETIME_MS = 30 * 60_000;
const SESSION_KEY = /^session\.(\d+)\.[\w-]+$/;

/** Hashing first gives both sides of the comparison one length, so its time tells nothing of the key's. */
function isSame(given: string, known: string | undefined): boolean {
  const digest = (text: string | Buffer): Buffer => createHash("sha256").update(text).digest();
  // Node reads a header as Latin-1, which is how Python writes one. curl and the page write UTF-8.
  const readings = [given, Buffer.from(given, "latin1")];
  return known !== undefined && readings.some((reading) => timingSafeEqual(digest(reading), digest(known)));
}

/** Refuses settings under which the server would be more open than it looks. */
export function checkKeys({ host, apiKey, readKey }: Config["http"]): void {
  if (!isLoopback(host) && !apiKey) {
    throw new UserError({
      problem: `Other machines can reach ${host}, so listening there needs an API key`,
      fix: "Set TABLEDROP_API_KEY to a long random text, or set http.host to 127.0.0.1.",
    });
  }
  if (readKey !== undefined && (apiKey === undefined || apiKey === readKey)) {
    throw new UserError({
      problem: apiKey
        ? "The read key is the same as the API key, so it could change things"
        : "There is a read key but no API key, so a request without any key could change things",
      fix: "Set TABLEDROP_API_KEY and TABLEDROP_READ_KEY to two different long random texts.",
    });
  }
}

/** The keys that a server knows. */
export class Keys {
  readonly #http: Config["http"];
  #signingSecret: Buffer | undefined;

  constructor(http: Config["http"]) {
    this.#http = http;
  }

  /** What this key allows, if anything. A server that has no key ignores it. */
  accessOf(key: string | undefined): Access | undefined {
    const { apiKey, readKey } = this.#http;
    if (apiKey === undefined) return "full";
    if (key === undefined) return undefined;
    if (isSame(key, apiKey)) return "full";
    if (isSame(key, readKey)) return "read";
    const expires = Number(SESSION_KEY.exec(key)?.[1]);
    return expires > Date.now() && isSame(key, this.#sessionKey(expires)) ? "session" : undefined;
  }

  startSession(): { secret: string; expiry: string } {
    const expires = Date.now() + SESSION_LIFETIME_MS;
    return { secret: this.#sessionKey(expires), expiry: new Date(expires).toISOString() };
  }

  /** Signed and not stored, so that an open dashboard outlasts a restart, and a change of either key ends it. */
  #sessionKey(expires: number): string {
    // scrypt makes it slow to guess the server's keys from a session's.
    this.#signingSecret ??= scryptSync(JSON.stringify([this.#http.apiKey, this.#http.readKey]), "session", 32);
    return `session.${expires}.${createHmac("sha256", this.#signingSecret).update(String(expires)).digest("base64url")}`;
  }
}
