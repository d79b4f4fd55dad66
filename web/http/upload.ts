import type { Uploaded } from "../../api/page/types.ts";
import { refusal, UNREACHABLE } from "./client.ts";
import { urlOf } from "./connection.ts";
import { keyHeader } from "./key.ts";

/** Resolves once the file is stored and its runs are queued. `fetch` cannot tell an upload's progress. */
export function uploadFile(
  file: File,
  name: string,
  onProgress: (fraction: number) => void,
  signal: AbortSignal,
): Promise<Uploaded> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const form = new FormData();
    form.append("file", file, name);
    request.open("POST", urlOf("/api/v1/uploads?wait=false"));
    for (const [header, value] of Object.entries(keyHeader())) request.setRequestHeader(header, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () =>
      request.status < 300
        ? resolve(JSON.parse(request.responseText))
        : reject(refusal(request.status, request.responseText));
    request.onerror = () => reject(new Error(`${UNREACHABLE} If it is, the file changed or could not be read.`));
    request.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => request.abort());
    request.send(form);
  });
}
