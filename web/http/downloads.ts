import type { DownloadRequest } from "../../api/page/types.ts";
import { get, post, send } from "./client.ts";
import { urlOf } from "./connection.ts";

const FILES = "/nifile/v1/service-groups/Default/files";

/** The browser streams the URL to disk itself. The URL is its own secret, since a link cannot carry the key. */
function save(url: string): void {
  Object.assign(document.createElement("a"), { href: urlOf(url), download: "" }).click();
}

export async function download(request: DownloadRequest, signal: AbortSignal): Promise<void> {
  save((await post<{ url: string }>("/api/v1/downloads", request, signal)).url);
}

/** In bytes. 0 if the file is no longer kept. */
export async function sizeOfOriginal(fileId: string, signal: AbortSignal): Promise<number> {
  const { availableFiles } = await get<{ availableFiles: { size64: number }[] }>(`${FILES}?id=${fileId}`, signal);
  return availableFiles[0]?.size64 ?? 0;
}

/** Saves a file as it was dropped or uploaded. */
export async function downloadOriginal(fileId: string): Promise<void> {
  const url = `${FILES}/${fileId}/data`;
  // A browser gives no reason for a download that fails, so this learns first whether the file is still kept.
  await (await send("GET", url)).body?.cancel();
  save((await post<{ url: string }>("/api/v1/tickets", { url })).url);
}
