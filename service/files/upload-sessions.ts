import { randomUUID } from "node:crypto";
import { truncate } from "node:fs/promises";
import { checksumFile } from "../../storage/disk/checksum.ts";
import { FileCopy } from "../../storage/stored-files.ts";
import { quote, UserError } from "../../table/errors.ts";
import { perService } from "../per-service.ts";
import type { Service } from "../service.ts";
import { listWorkspaces } from "../store/workspaces.ts";
import { checkFileSize, writeChunks } from "./incoming.ts";
import { storeUpload, type Upload, type Uploaded } from "./upload.ts";

const CHUNK_BYTES = 10_485_760;
const ABANDONED_MS = 3_600_000;
/** Each holds an open file. */
const MOST_SESSIONS = 500;

interface Session {
  copy: FileCopy;
  workspace?: string;
  /** The size of each chunk that has arrived whole, by its number. */
  sizes: Map<number, number>;
  /** The chunks that are arriving. */
  writing: Map<number, Promise<unknown>>;
  /** The number of the chunk that closed the file. */
  last?: number;
  expiry: NodeJS.Timeout;
}

function wrongSize(chunk: number): UserError {
  return new UserError({
    problem: `Chunk ${chunk} does not have ${CHUNK_BYTES.toLocaleString("en-US")} bytes`,
    fix: "Only the last chunk may have fewer. Send that one with close=true.",
  });
}

/** How long the file is, if its chunks make a whole one. */
function sizeOf({ sizes, writing, last }: Session): number {
  const count = Math.max(1, last ?? 1, ...sizes.keys(), ...writing.keys());
  for (let chunk = 1; chunk <= count; chunk++) {
    if (!sizes.has(chunk))
      throw new UserError({ problem: `Chunk ${chunk} has not arrived`, fix: "Send it, then finish." });
  }
  return (count - 1) * CHUNK_BYTES + (sizes.get(count) as number);
}

/**
 * Uploads that come in chunks, in any order and at the same time, each straight to its place in the file. A session
 * lives in this process alone: nothing is promised before it is finished.
 */
class UploadSessions {
  readonly #service: Service;
  readonly #open = new Map<string, Session>();

  constructor(service: Service) {
    this.#service = service;
  }

  start(workspace?: string): string {
    if (workspace !== undefined && !listWorkspaces(this.#service).some(({ id }) => id === workspace)) {
      throw new UserError({
        problem: `There is no workspace ${quote(workspace)}`,
        fix: "Leave it out to use Default.",
      });
    }
    if (this.#open.size >= MOST_SESSIONS) {
      const problem = `${MOST_SESSIONS} upload sessions are open`;
      throw new UserError({
        kind: "conflict",
        problem,
        fix: "Finish some. One that is left alone ends after an hour.",
      });
    }
    const id = randomUUID();
    const copy = new FileCopy(this.#service.store, "");
    const expire = (): void => void (this.#open.get(id)?.writing.size ? expiry.refresh() : this.#abandon(id));
    const expiry = setTimeout(expire, ABANDONED_MS).unref();
    this.#open.set(id, { copy, workspace, sizes: new Map(), writing: new Map(), expiry });
    return id;
  }

  /** Chunks count from 1. One that is sent again replaces the earlier try. */
  async append(id: string, chunk: number, isLast: boolean, bytes: AsyncIterable<Uint8Array>): Promise<void> {
    const session = this.#find(id);
    const { copy, sizes, writing } = session;
    const start = (chunk - 1) * CHUNK_BYTES;
    checkFileSize(start + 1);
    if (writing.has(chunk)) throw new UserError({ kind: "conflict", problem: `Chunk ${chunk} is being sent already` });
    const last = isLast ? Math.min(chunk, session.last ?? chunk) : session.last;
    if (last !== undefined && Math.max(chunk, session.last ?? 0, ...sizes.keys(), ...writing.keys()) > last) {
      throw new UserError({ problem: `Chunk ${last} closes the file, so no chunk can follow it` });
    }
    session.last = last;
    sizes.delete(chunk);
    const written = writeChunks(bytes, async (portion, offset) => {
      if (offset + portion.length > CHUNK_BYTES) throw wrongSize(chunk);
      await copy.file.write(portion, start + offset);
    });
    writing.set(chunk, written);
    try {
      const size = await written;
      if (size < CHUNK_BYTES && chunk !== last) throw wrongSize(chunk);
      sizes.set(chunk, size);
    } finally {
      writing.delete(chunk);
      session.expiry.refresh();
    }
  }

  /** A session with a chunk missing stays open. */
  async finish(id: string, upload: Upload): Promise<Uploaded> {
    const session = this.#find(id);
    const size = sizeOf(session);
    this.#forget(id);
    await using copy = session.copy;
    // An earlier try at the last chunk may have been longer.
    await truncate(copy.path, size);
    const checksum = await checksumFile(copy.path);
    return await storeUpload(this.#service, { copy, size, checksum }, { ...upload, workspace: session.workspace });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((id) => this.#abandon(id)));
  }

  #find(id: string): Session {
    const session = this.#open.get(id);
    if (session) return session;
    throw new UserError({
      kind: "not-found",
      problem: `There is no upload session ${quote(id)}`,
      fix: "A session ends when it is finished, after an hour without a chunk, and when the server stops.",
    });
  }

  #forget(id: string): void {
    clearTimeout(this.#open.get(id)?.expiry);
    this.#open.delete(id);
  }

  async #abandon(id: string): Promise<void> {
    const session = this.#open.get(id);
    this.#forget(id);
    await Promise.allSettled(session?.writing.values() ?? []);
    await session?.copy.discard();
  }
}

export const uploadSessionsOf = perService((service) => new UploadSessions(service));
