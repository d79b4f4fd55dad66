import { closeSync, openSync, readSync } from "node:fs";
import type { InputFile } from "../format.ts";
import { CR, LF } from "./tokenizer.ts";

const SEARCH_BYTES = 1 << 16;

/** For each offset, where the first line at or after it starts, if one starts soon. */
export function lineStarts({ path }: InputFile, offsets: readonly number[]): number[] {
  const bytes = Buffer.allocUnsafe(SEARCH_BYTES);
  const descriptor = openSync(path, "r");
  try {
    return offsets.flatMap((offset) => {
      for (let from = offset - 1; from < offset + SEARCH_BYTES * 16; from += SEARCH_BYTES - 1) {
        const count = readSync(descriptor, bytes, 0, SEARCH_BYTES, from);
        for (let at = 1; at < count; at++) {
          if (bytes[at - 1] === LF || (bytes[at - 1] === CR && bytes[at] !== CR && bytes[at] !== LF))
            return [from + at];
        }
      }
      return [];
    });
  } finally {
    closeSync(descriptor);
  }
}
