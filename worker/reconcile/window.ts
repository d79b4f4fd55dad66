// A sliding window is joined to the text that has left it. From then on it is a log that grows like any other, so
// steps, types, undo and retry need to know nothing of windows.
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { newId } from "../../storage/catalog/catalog.ts";
import { insertFile } from "../../storage/catalog/files.ts";
import { adoptJoinedCopy, getSource, type Source } from "../../storage/catalog/sources.ts";
import { Checksum } from "../../storage/disk/checksum.ts";
import { withFile } from "../../storage/disk/digest.ts";
import { syncFolder } from "../../storage/disk/sync-folder.ts";
import type { Store } from "../../storage/store.ts";
import { FileCopy } from "../../storage/stored-files.ts";
import { type Bytes, bytesAt } from "../capture/bytes.ts";
import { matchLengths } from "./sequences.ts";

/** A window is held in memory, five times over. */
const MOST_WINDOW_BYTES = 64 << 20;

/** Where to cut the earlier text, and where the window goes on from that place. */
async function seamOf(earlier: Bytes, window: Buffer): Promise<{ end: number; start: number }> {
  const from = Math.max(0, earlier.size - window.length);
  const backwards = (await withFile(earlier.path, (descriptor) => bytesAt(descriptor, from, earlier.size))).reverse();
  const windowBackwards = Buffer.from(window).reverse();
  // Both may close alike, as a JSON array does.
  const closing = Math.max(
    0,
    backwards.findIndex((byte, at) => byte !== windowBackwards[at]),
  );
  const lengths = matchLengths(backwards.subarray(closing), windowBackwards);
  const best = lengths.reduce((longest, length, at) => (length > lengths[longest] ? at : longest), 0);
  return { end: earlier.size - closing, start: window.length - best };
}

export interface Joining {
  store: Store;
  source: Source;
  earlier: Bytes;
  window: Bytes;
  /** Whether the joined text has the rows that it should. The seam is only a guess, made without knowing the format. */
  isRight(joined: Bytes): Promise<boolean>;
}

/** Gives the source a copy that is the earlier text and then the window's new rows. `outdated` if the file has grown. */
export async function joinWindow({
  store,
  source,
  earlier,
  window,
  isRight,
}: Joining): Promise<"joined" | "outdated" | undefined> {
  if (window.size > MOST_WINDOW_BYTES) return undefined;
  const text = await readFile(window.path);
  const { end, start } = await seamOf(earlier, text);
  const copy = new FileCopy(store, window.path);
  let outcome: "joined" | "outdated" | undefined;
  try {
    const checksum = new Checksum();
    let size = 0;
    const add = async (bytes: Buffer): Promise<void> => {
      checksum.update(bytes);
      await copy.write(bytes, size);
      size += bytes.length;
    };
    for await (const bytes of createReadStream(earlier.path, { end: end - 1, highWaterMark: 1 << 20 }))
      await add(bytes);
    await add(text.subarray(start));
    await copy.finish();
    if (!(await isRight({ path: copy.path, size }))) return undefined;
    syncFolder(store.filesDirectory);
    outcome = await store.commit(() => {
      if (getSource(store.catalog, source.id)?.file_id !== source.file_id) return "outdated";
      const file = { id: newId(), name: source.name, storedName: copy.storedName, size, checksum: checksum.digest() };
      insertFile(store.catalog, file);
      adoptJoinedCopy(store.catalog, source, file.id);
      return "joined";
    });
    return outcome;
  } finally {
    if (outcome === "joined") copy.keep();
    else await copy.discard();
  }
}
