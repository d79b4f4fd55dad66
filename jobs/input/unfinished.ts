import { fstatSync } from "node:fs";
import { bytesAt, openFile } from "../../storage/disk/open-file.ts";
import type { FileEnds } from "../formats/format.ts";
import { formatOf } from "../formats/list.ts";

const END_BYTES = 512;

function endsOf(path: string): FileEnds {
  using file = openFile(path);
  const { size } = fstatSync(file.descriptor);
  const head = bytesAt(file.descriptor, 0, END_BYTES);
  const tail = size <= END_BYTES ? head : bytesAt(file.descriptor, size - END_BYTES, size);
  return { path, size, growing: false, head, tail };
}

/** Why a file should wait for its writer although it has been still for a while, if its format shows a reason. */
export async function whyUnfinished(path: string, signal?: AbortSignal): Promise<string | undefined> {
  const file = endsOf(path);
  if (file.size === 0) return "it is empty";
  return (await formatOf(file.head, file)).whyUnfinished(file, signal);
}
