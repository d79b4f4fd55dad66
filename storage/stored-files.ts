import {
  closeSync,
  fdatasync,
  fsync,
  openSync,
  read,
  readSync,
  renameSync,
  rmSync,
  write,
  writeFileSync,
} from "node:fs";
import { dirname, extname, join } from "node:path";
import { promisify } from "node:util";
import type { StoredFile } from "./catalog/files.ts";
import { SMALL_FILE_BYTES } from "./catalog/queue.ts";
import { Checksum } from "./checksum.ts";
import { alignedBuffer, BLOCK_BYTES, openDirect, refusesDirect } from "./direct-writes.ts";
import type { Draft } from "./presence.ts";
import type { Store } from "./store.ts";

const CHUNK_BYTES = 2 << 20;
const CHUNKS_IN_FLIGHT = 3;
/** Syncing as it goes lets the disk work during the copy, and keeps a huge file from filling memory with dirty pages. */
const SYNC_EVERY_BYTES = 32 << 20;

const readAt = promisify(read);
const writeAt = promisify(write);
const syncData = promisify(fdatasync);
const sync = promisify(fsync);
/** Shared, because a small file is read, hashed and written without a pause. */
const smallBuffer = Buffer.allocUnsafeSlow(SMALL_FILE_BYTES);

const spareChunks: Buffer[][] = [];

export function storedPath(store: Store, { storedName }: Pick<StoredFile, "storedName">): string {
  return join(store.filesDirectory, storedName);
}

/** A routine's command may choose its reader by the extension. */
function plainExtension(name: string): string {
  return /^\.[0-9a-z_]{1,12}$/i.exec(extname(name))?.[0] ?? "";
}

/** A stored file on its way in. Nothing of the user's name but a plain extension decides where it lies. */
export class FileCopy {
  storedName: string;
  path: string;
  readonly #draft: Draft;
  readonly #descriptor: number;
  #direct: number | undefined;
  #isOpen = true;
  #unsynced = 0;
  #syncing: Promise<unknown> | undefined;
  #syncError: unknown;

  constructor(store: Store, name: string) {
    this.#draft = store.draft();
    this.storedName = this.#draft.prefix + plainExtension(name);
    this.path = storedPath(store, this);
    try {
      this.#descriptor = openSync(this.path, "wx");
    } catch (error) {
      this.#draft.release();
      throw error;
    }
  }

  /** For an upload, whose name may come after its bytes. */
  takeExtensionOf(name: string): void {
    const storedName = this.#draft.prefix + plainExtension(name);
    if (storedName === this.storedName) return;
    const path = join(dirname(this.path), storedName);
    renameSync(this.path, path);
    [this.storedName, this.path] = [storedName, path];
  }

  writeWhole(bytes: Uint8Array): void {
    writeFileSync(this.#descriptor, bytes);
  }

  /** Says that nobody is about to read the copy. Chunks must then come from `alignedBuffer`. */
  bypassCache(): void {
    this.#direct = openDirect(this.path);
  }

  /** Returns how many bytes it wrote. */
  async #writeDirect(bytes: Uint8Array, position: number): Promise<number> {
    const length = bytes.length - (bytes.length % BLOCK_BYTES);
    if (this.#direct === undefined || length === 0) return 0;
    try {
      return (await writeAt(this.#direct, bytes, 0, length, position)).bytesWritten;
    } catch (error) {
      if (refusesDirect(error)) return 0;
      throw error;
    }
  }

  async write(bytes: Uint8Array, position: number): Promise<void> {
    let done = await this.#writeDirect(bytes, position);
    this.#unsynced += bytes.length - done;
    while (done < bytes.length) {
      done += (await writeAt(this.#descriptor, bytes, done, bytes.length - done, position + done)).bytesWritten;
    }
    if (this.#unsynced < SYNC_EVERY_BYTES || this.#syncing) return;
    this.#unsynced = 0;
    // The system reports a failed write to one sync only, so the error is kept for `finish`.
    this.#syncing = syncData(this.#descriptor)
      .catch((error) => (this.#syncError = error))
      .finally(() => (this.#syncing = undefined));
  }

  /** Makes the bytes durable, but not the name: sync the files folder before the catalog names the file. */
  async finish(): Promise<void> {
    await this.#syncing;
    if (this.#syncError) throw this.#syncError;
    await sync(this.#descriptor);
    this.#close();
  }

  /** Ends the draft, once the catalog names the file. */
  keep(): void {
    this.#draft.release();
  }

  async discard(): Promise<void> {
    await this.#syncing;
    this.#close();
    this.#draft.release();
    try {
      rmSync(this.path, { force: true });
    } catch {
      // Windows refuses while a job still reads it. The sweep finds it later.
    }
  }

  #close(): void {
    if (this.#isOpen) closeSync(this.#descriptor);
    if (this.#isOpen && this.#direct !== undefined) closeSync(this.#direct);
    this.#isOpen = false;
  }
}

/** The checksums of a file's first bytes, by their count. */
export type Checksums = Map<number, string>;

function hasher(lengths: readonly number[]): { checksums: Checksums; add(bytes: Uint8Array, position: number): void } {
  const checksum = new Checksum();
  const checksums: Checksums = new Map();
  const due = [...new Set(lengths)].sort((a, b) => b - a);
  const add = (bytes: Uint8Array, position: number): void => {
    let from = 0;
    while (due.length > 0 && due[due.length - 1] <= position + bytes.length) {
      const length = due.pop() as number;
      checksums.set(length, checksum.update(bytes.subarray(from, length - position)).digest());
      from = length - position;
    }
    if (from < bytes.length) checksum.update(bytes.subarray(from));
  };
  return { checksums, add };
}

export interface DigestOptions {
  /** Further lengths to give the checksum of. */
  prefixes?: readonly number[];
  copy?: FileCopy;
  signal?: AbortSignal;
}

/** Hashes a file's first `size` bytes, and copies them on the way. A file that has shrunk gets no checksum for `size`. */
export async function digest(descriptor: number, size: number, options: DigestOptions = {}): Promise<Checksums> {
  const { prefixes = [], copy, signal } = options;
  const { checksums, add } = hasher([...prefixes, size]);
  if (size <= SMALL_FILE_BYTES) {
    const bytes = readRange(descriptor, 0, smallBuffer.subarray(0, size));
    add(bytes, 0);
    copy?.writeWhole(bytes);
    return checksums;
  }
  const buffers = spareChunks.pop() ?? Array.from({ length: CHUNKS_IN_FLIGHT }, () => alignedBuffer(CHUNK_BYTES));
  const writes: (Promise<void> | undefined)[] = [];
  try {
    for (let position = 0, turn = 0; position < size; turn = (turn + 1) % CHUNKS_IN_FLIGHT) {
      signal?.throwIfAborted();
      await writes[turn];
      const { bytesRead } = await readAt(
        descriptor,
        buffers[turn],
        0,
        Math.min(CHUNK_BYTES, size - position),
        position,
      );
      if (bytesRead === 0) break;
      const bytes = buffers[turn].subarray(0, bytesRead);
      writes[turn] = copy?.write(bytes, position);
      writes[turn]?.catch(() => {});
      add(bytes, position);
      position += bytesRead;
    }
    await Promise.all(writes);
    return checksums;
  } finally {
    await Promise.allSettled(writes);
    spareChunks.splice(0, 1, buffers);
  }
}

/** Fills `buffer` from `position` on, and returns the part that the file had bytes for. */
export function readRange(descriptor: number, position: number, buffer: Buffer): Buffer {
  let filled = 0;
  for (let count = -1; count !== 0 && filled < buffer.length; filled += count) {
    count = readSync(descriptor, buffer, filled, buffer.length - filled, position + filled);
  }
  return buffer.subarray(0, filled);
}

export async function withFile<Result>(
  path: string,
  use: (descriptor: number) => Result | Promise<Result>,
): Promise<Result> {
  const descriptor = openSync(path, "r");
  try {
    return await use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
