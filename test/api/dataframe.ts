import { afterAll, beforeAll, expect } from "vitest";
import { type TestServer, testServer } from "./server.ts";

export const INDEX = { name: "i", dataType: "INT32", columnType: "INDEX" };
export const ARROW = { "content-type": "application/vnd.apache.arrow.stream" };

/** Nullable columns from `{name: dataType}`, after an INT32 INDEX called `i`. */
export function columnsOf(types: Record<string, string>) {
  return [INDEX, ...Object.entries(types).map(([name, dataType]) => ({ name, dataType, columnType: "NULLABLE" }))];
}

/** A server with a key for the tests of one file, and calls to its DataFrame service. */
export function dataframeClient() {
  const client = {
    server: undefined as unknown as TestServer,
    call: (method: string, path: string, body?: unknown, headers?: Record<string, string>) =>
      client.server.call(method, `/nidataframe/v1${path}`, body, headers),
    get: (path: string) => client.call("GET", path),
    post: (path: string, body?: unknown, headers?: Record<string, string>) => client.call("POST", path, body, headers),
    async create(columns: object[] = [INDEX], rest: object = {}): Promise<string> {
      const { status, body } = await client.post("/tables", { columns, ...rest });
      expect([status, body.error]).toEqual([201, undefined]);
      return body.id;
    },
    append: (id: string, data: unknown[][], rest: object = {}) =>
      client.post(`/tables/${id}/data`, { frame: { data }, ...rest }),
    table: async (id: string) => (await client.get(`/tables/${id}`)).body,
    rows: async (id: string) => (await client.get(`/tables/${id}/data?take=10000`)).body.frame.data,
  };
  beforeAll(async () => {
    client.server = await testServer({ apiKey: "key" });
  });
  afterAll(async () => {
    await client.server.close();
    expect(client.server.errors).toEqual([]);
  });
  return client;
}
