// Some files make sense only with text of an earlier version: a sliding window with the rows that have left it, and a
// truncated log with its header. Their stored copy gets that text, so steps, types, undo and retry need not know.
// Each way of joining is a guess, made without knowing the format, and counts only if it reads as it should.
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { newId } from "../../storage/catalog/catalog.ts";
import { insertFile } from "../../storage/catalog/files.ts";
import { adoptJoinedCopy, getSource, type Source } from "../../storage/catalog/sources.ts";
import { Checksum } from "../../storage/disk/checksum.ts";
import { bytesOfFile } from "../../storage/disk/open-file.ts";
import { syncFolder } from "../../storage/disk/sync-folder.ts";
import type { Store } from "../../storage/store.ts";
import { FileCopy } from "../../storage/stored-files.ts";
import type { Bytes } from "../capture/bytes.ts";
import { matchLengths } from "./sequences.ts";

/** A window is held in memory, five times over. */
export const MOST_WINDOW_BYTES = 64 << 20;
const MOST_HEADER_BYTES = 1 << 20;

export type Chunks = AsyncIterable<Buffer>;

function chunksOf({ path, size }: Bytes, end = size, start = 0): Chunks {
  return createReadStream(path, { start, end: end - 1, highWaterMark: 1 << 20 });
}

/** Latin-1 has a character for each byte, so lines of any encoding come back unchanged. */
function linesOf({ path }: Bytes): AsyncIterable<string> {
  return createInterface({ input: createReadStream(path, "latin1"), crlfDelay: Number.POSITIVE_INFINITY });
}

/** The earlier text, and then the window from the place where it has that text's end. */
export async function* atSeam(earlier: Bytes, window: Bytes): Chunks {
  const text = await readFile(window.path);
  const from = Math.max(0, earlier.size - text.length);
  const backwards = bytesOfFile(earlier.path, from, earlier.size).reverse();
  const windowBackwards = Buffer.from(text).reverse();
  // Both may close alike, as a JSON array does.
  const closing = Math.max(
    0,
    backwards.findIndex((byte, at) => byte !== windowBackwards[at]),
  );
  const lengths = matchLengths(backwards.subarray(closing), windowBackwards);
  const best = lengths.reduce((longest, length, at) => (length > lengths[longest] ? at : longest), 0);
  yield* chunksOf(earlier, earlier.size - closing);
  yield text.subarray(text.length - best);
}

/** The earlier text, and then the window's `count` new rows, wherever they stand: on top, or in a ring. */
export async function* withNewLines(earlier: Bytes, window: Bytes, count: number): Chunks {
  const fresh = new Set<string>();
  for await (const line of linesOf(window)) fresh.add(line);
  for await (const line of linesOf(earlier)) fresh.delete(line);
  let endsLine = false;
  for await (const chunk of chunksOf(earlier)) {
    endsLine = chunk.at(-1) === 10;
    yield chunk;
  }
  // Any lines before those have changed in the preamble.
  yield Buffer.from(`${endsLine ? "" : "\n"}${[...fresh].slice(-count).join("\n")}\n`, "latin1");
}

/** What stands above the `rowCount` rows of the earlier text, and then the later text from `start` on. */
export async function* underHeader(earlier: Bytes, rowCount: number, later: Bytes, start: number): Chunks {
  let lineCount = 0;
  for await (const _ of linesOf(earlier)) lineCount++;
  const head = bytesOfFile(earlier.path, 0, Math.min(earlier.size, MOST_HEADER_BYTES));
  const lines = head.toString("latin1").split(/(?<=\n)/, Math.max(0, lineCount - rowCount));
  yield Buffer.from(lines.join(""), "latin1");
  yield* chunksOf(later, later.size, start);
}

/** Gives the source these bytes as its copy, if they are right. `outdated` if the file has grown meanwhile. */
export async function adoptIfRight(
  store: Store,
  source: Source,
  chunks: Chunks,
  isRight: (joined: Bytes) => Promise<boolean>,
): Promise<{ fileId: string } | "outdated" | undefined> {
  await using copy = new FileCopy(store, source.name);
  const checksum = new Checksum();
  let size = 0;
  for await (const bytes of chunks) {
    checksum.update(bytes);
    await copy.file.write(bytes, size);
    size += bytes.length;
  }
  await copy.file.finish();
  if (!(await isRight({ path: copy.path, size }))) return undefined;
  syncFolder(store.filesDirectory);
  const outcome = await store.commit(() => {
    if (getSource(store.catalog, source.id)?.file_id !== source.file_id) return "outdated" as const;
    const file = { id: newId(), name: source.name, storedName: copy.storedName, size, checksum: checksum.digest() };
    insertFile(store.catalog, file);
    adoptJoinedCopy(store.catalog, source, file.id);
    return { fileId: file.id };
  });
  if (outcome !== "outdated") copy.keep();
  return outcome;
}
