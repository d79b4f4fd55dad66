import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Server, startServer } from "../../api/server.ts";
import type { Config } from "../../config/config.ts";
import { serviceFor } from "../../service/service.ts";

/** A listening server on a new store. `call` sends JSON with the key, and parses the answer. */
export async function testServer(http: Partial<Config["http"]> = {}, config: Partial<Config> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tabledrop-api-"));
  const service = serviceFor({
    dataDir: join(folder, "data"),
    routines: [],
    http: { host: "127.0.0.1", port: 0, ...http },
    ...config,
  });
  let server: Server | undefined;
  const close = async () => {
    await server?.close();
    await service.close();
    rmSync(folder, { recursive: true, force: true });
  };
  const errors: unknown[] = [];
  server = await startServer(service, { onError: (error) => errors.push(error) }).catch(async (error) => {
    await close();
    throw error;
  });
  const { url } = server;
  async function call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { "content-type": "application/json", ...(http.apiKey && { "x-ni-api-key": http.apiKey }), ...headers },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
  return { url, service, errors, call, close };
}

export type TestServer = Awaited<ReturnType<typeof testServer>>;
