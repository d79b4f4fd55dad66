// Moves small stored copies into the catalog, and gives their bytes back.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { orNothing } from "../runtime/system-error.ts";
import type { Catalog } from "./catalog/catalog.ts";
import type { StoredFile } from "./catalog/files.ts";
import { packedBytesOf, packFile } from "./catalog/packed-copies.ts";
import { Checksum } from "./disk/checksum.ts";
import type { Store } from "./store.ts";

/** A larger file wastes little of its last block, and its space should go back to the disk when it is deleted. */
export const MOST_PACKED_BYTES = 16 << 10;

function isCopyOf({ checksum }: StoredFile, bytes: Uint8Array): boolean {
  return new Checksum().update(bytes).digest() === checksum;
}

/** A copy that is lost or damaged stays as it is, where `verify` names it and the original can take its place. */
function soundBytesOf(store: Store, file: StoredFile): Buffer | undefined {
  const bytes = orNothing(() => readFileSync(join(store.filesDirectory, file.storedName)));
  return bytes && isCopyOf(file, bytes) ? bytes : undefined;
}

/** One commit takes the bytes and retires the files. */
export async function packCopies(store: Store, files: readonly StoredFile[]): Promise<void> {
  const deflated: [StoredFile, Buffer][] = [];
  for (const file of files) {
    const bytes = soundBytesOf(store, file);
    if (bytes) deflated.push([file, deflateRawSync(bytes, { level: 1 })]);
  }
  if (deflated.length === 0) return;
  await store.commit(() => {
    for (const [file, bytes] of deflated) packFile(store.catalog, file, bytes);
  });
}

/** The bytes of a packed copy. Undefined if it is not packed, or they are damaged. */
export function unpacked(catalog: Catalog, file: StoredFile): Buffer | undefined {
  const deflated = packedBytesOf(catalog, file.id);
  const bytes = deflated && orNothing(() => inflateRawSync(deflated, { maxOutputLength: file.size + 1 }));
  return bytes && isCopyOf(file, bytes) ? bytes : undefined;
}
