import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { counted, UserError } from "../../table/errors.ts";
import { refuseBomb } from "../formats/faults.ts";
import type { Scratch } from "../formats/format.ts";
import { MAX_PACKED_FILES } from "../limits.ts";

export function scratchPath(directory: string, name: string): string {
  mkdirSync(directory, { recursive: true });
  return join(directory, name);
}

/** Where a file is unpacked to. Its limits hold for all levels of archives together. */
export function scratchFor(directory: string, packedSize: () => number): Scratch {
  let [pathCount, fileCount, byteCount] = [0, 0, 0];
  return {
    newPath: () => scratchPath(directory, `input-${pathCount++}`),
    claim(files, bytes) {
      fileCount += files;
      byteCount += bytes;
      refuseBomb(byteCount, packedSize());
      if (fileCount <= MAX_PACKED_FILES) return;
      throw new UserError({
        kind: "too-large",
        problem: `The archive holds more than ${counted(MAX_PACKED_FILES, "file")}, which is the limit`,
        fix: "Unpack it, and drop the files that hold data.",
      });
    },
  };
}
