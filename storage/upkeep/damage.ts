import { fstatSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../runtime/system-error.ts";
import { counted, UserError } from "../../table/errors.ts";
import type { Segment } from "../../table/stored.ts";
import { digest, withFile } from "../digest.ts";

/** How a file differs from what the catalog recorded, as the end of a sentence. An error that may pass is thrown. */
export async function damageOf(
  path: string,
  { bytes, checksum }: Pick<Segment, "bytes" | "checksum">,
  signal?: AbortSignal,
): Promise<string | undefined> {
  return withFile(path, async (descriptor) => {
    const { size } = fstatSync(descriptor);
    if (size !== bytes) return `has ${counted(size, "byte")}, not ${bytes.toLocaleString("en-US")}`;
    return (await digest(descriptor, size, { signal })).get(size) === checksum ? undefined : "has a wrong checksum";
  }).catch((error) => {
    if (codeOf(error) === "ENOENT") return "is missing";
    throw error;
  });
}

/** Damaged values that were written anew would get a checksum that is right, and never be found. */
export async function refuseDamaged(directory: string, segments: readonly Segment[]): Promise<void> {
  for (const segment of segments) {
    const damage = await damageOf(join(directory, segment.name), segment);
    if (damage === undefined) continue;
    throw new UserError({
      problem: `The segment ${segment.name} ${damage}`,
      fix: "`tabledrop verify` says how to mend the store.",
    });
  }
}
