import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import type { FileEnds } from "../formats/format.ts";
import { formatOf } from "../formats/list.ts";

const END_BYTES = 512;

/** The calls are synchronous, because for a small file waiting would cost more than reading. */
function endsOf(path: string): FileEnds {
  const descriptor = openSync(path, "r");
  try {
    const { size } = fstatSync(descriptor);
    const bytesAt = (position: number): Buffer => {
      const bytes = Buffer.allocUnsafe(END_BYTES);
      return bytes.subarray(0, readSync(descriptor, bytes, 0, END_BYTES, position));
    };
    const head = bytesAt(0);
    return { path, size, growing: false, head, tail: size <= END_BYTES ? head : bytesAt(size - END_BYTES) };
  } finally {
    closeSync(descriptor);
  }
}

/** Why a file should wait for its writer although it has been still for a while, if its format shows a reason. */
export async function whyUnfinished(path: string, signal?: AbortSignal): Promise<string | undefined> {
  const file = endsOf(path);
  if (file.size === 0) return "it is empty";
  return (await formatOf(file.head, file)).whyUnfinished(file, signal);
}
