import type { OutgoingHttpHeaders } from "node:http";
import { pipeline } from "node:stream/promises";
import type { FastifyReply } from "fastify";
import { csvChunks, frameJsonChunks } from "../../service/tables/export.ts";
import type { Rows } from "../../table/query.ts";

export const JSON_TYPE = "application/json; charset=utf-8";
export const CSV_TYPE = "text/csv; charset=utf-8";
export const EXPORT_TYPES = {
  csv: CSV_TYPE,
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  parquet: "application/vnd.apache.parquet",
  arrow: "application/vnd.apache.arrow.file",
};

/** Without a time limit, a client that stops reading would hold its query's files and memory for ever. */
const STALLED_MS = 300_000;

/** Fires when the client goes away before it has its whole answer, or the server stops. */
export function signalOf({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => void (raw.writableFinished || controller.abort());
  if (raw.destroyed) abort();
  else raw.once("close", abort);
  return controller.signal;
}

/**
 * Answers with a body that is made as fast as the client takes it, and resolves once it is sent. A failure before
 * the first chunk is an ordinary error. A later one breaks the connection, so that a part never passes for the whole.
 */
export async function sendChunks(
  reply: FastifyReply,
  headers: Record<string, string>,
  chunks: AsyncGenerator<Uint8Array | string>,
): Promise<void> {
  try {
    const first = await chunks.next();
    reply.headers(headers).hijack();
    reply.raw.writeHead(reply.statusCode, reply.getHeaders() as OutgoingHttpHeaders).setTimeout(STALLED_MS);
    if (!first.done) reply.raw.write(first.value);
    await pipeline(chunks, reply.raw);
  } finally {
    await chunks.return(undefined);
  }
}

/** Answers with `{frame, ...others}`. */
export function sendFrame(reply: FastifyReply, rows: Rows, others?: Record<string, unknown>): Promise<void> {
  return sendChunks(reply, { "content-type": JSON_TYPE }, frameJsonChunks(rows, others));
}

/** Answers with a CSV file for a person to save, and so guards against formulas. */
export function sendCsvFile(reply: FastifyReply, rows: Rows, name: string): Promise<void> {
  const headers = { "content-type": CSV_TYPE, "content-disposition": attachment(`${name}.csv`) };
  return sendChunks(reply, headers, csvChunks(rows, { exact: false }));
}

/** A `Content-Disposition` that saves under this name, with a plain ASCII name for clients that read no other. */
export function attachment(name: string): string {
  const plain = name.replace(/[^ -~]|["\\/]/gu, "_");
  if (plain === name) return `attachment; filename="${name}"`;
  const escaped = Buffer.from(name).toString("hex").replace(/../g, "%$&");
  return `attachment; filename="${plain}"; filename*=UTF-8''${escaped}`;
}
