import { request } from "node:http";
import { expect, onTestFinished } from "vitest";
import { startServer } from "../../api/server.ts";
import { station } from "../support/station.ts";

export const FILES = "/nifile/v1/service-groups/Default";

/** A multipart body as Python's client writes it: every part has a filename, and none a Content-Type. */
export function formOf(parts: Record<string, [filename: string, content: string | Uint8Array]>) {
  const pieces = Object.entries(parts).flatMap(([name, [filename, content]]) => [
    `--edge\r\nContent-Disposition: form-data; name="${name}"; filename="${filename}"\r\n\r\n`,
    content,
    "\r\n",
  ]);
  return Buffer.concat([...pieces, "--edge--\r\n"].map((piece) => Buffer.from(piece)));
}

const FORM_TYPE = { "content-type": "multipart/form-data; boundary=edge" };

/** A station that works and listens. Its routines take uploads unless they say otherwise. */
export async function served(...routines) {
  const place = await station(...(routines.length > 0 ? routines : [{}]).map((own) => ({ upload: true, ...own })));
  const errors: unknown[] = [];
  onTestFinished(() => expect(errors).toEqual([]));
  const self = {
    ...place,
    place,
    url: "",
    routes: [] as string[],
    /** Only with `watches` do the routines keep their folders, since the watcher's thread costs more than most tests. */
    async start({ works = true, watches = false, threads = 0, apiKey = undefined, ...http } = {}) {
      if (!watches) for (const routine of place.service.config.routines) routine.watch = undefined;
      Object.assign(place.service.config.http, { port: 0, apiKey, ...http });
      if (works) await place.serve({}, threads);
      const { url, routes } = await startServer(place.service, { onError: (error) => errors.push(error) });
      Object.assign(self, { url, routes });
      return self;
    },
    async call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
      const isForm = body instanceof Uint8Array;
      const response = await fetch(self.url + path, {
        method,
        headers: {
          ...(isForm ? FORM_TYPE : { "content-type": "application/json" }),
          "x-ni-api-key": Buffer.from(place.service.config.http.apiKey ?? "").toString("latin1"),
          ...headers,
        },
        body: isForm ? body : JSON.stringify(body),
      });
      const bytes = Buffer.from(await response.arrayBuffer());
      const isJson = response.headers.get("content-type")?.startsWith("application/json");
      return {
        status: response.status,
        headers: response.headers,
        bytes,
        body: isJson ? JSON.parse(bytes.toString()) : undefined,
      };
    },
    get: async (path: string) => (await self.call("GET", path)).body,
    /** Uploads through the File service, and gives the id. */
    async upload(name: string, content: string | Uint8Array, metadata?: object) {
      const form = formOf({
        file: [name, content],
        ...(metadata && { metadata: ["metadata", JSON.stringify(metadata)] }),
      });
      const { status, body } = await self.call("POST", `${FILES}/upload-files`, form);
      expect([status, body.error]).toEqual([201, undefined]);
      return body.uri.split("/").at(-1);
    },
    /** Uploads, and waits for the runs. */
    load: (name: string, content: string) => self.call("POST", "/api/v1/uploads", formOf({ file: [name, content] })),
    /** Sends the start of a form and no more. */
    begin(path: string, start: Uint8Array, headers = {}) {
      const sending = request(self.url + path, { method: "POST", headers: { ...FORM_TYPE, ...headers } }).on(
        "error",
        () => {},
      );
      sending.write(start);
      return sending;
    },
  };
  return self;
}
