import { isUtf8 } from "node:buffer";
import { writeFile } from "node:fs/promises";
import yauzl, { type Entry } from "yauzl";
import { UserError } from "../../../table/errors.ts";
import { uniqueNames } from "../../../table/schema.ts";
import { unreadKind } from "../faults.ts";
import type { InnerFile, Unpack } from "../format.ts";
import { Zip } from "./archive.ts";
import { kindIn } from "./kind.ts";

/** What macOS and Windows leave beside people's files. */
const LITTER = /(?:^|\/)(?:__MACOSX\/|\._[^/]*$|\.DS_Store$|Thumbs\.db$|desktop\.ini$)/i;
const [UNIX_FILE_TYPE, UNIX_LINK] = [0o170000, 0o120000];

function damagedArchive(detail: string): UserError {
  return new UserError({ problem: `The zip archive is damaged: ${detail}`, fix: "Copy or pack it again." });
}

/** A name is only ever a label. It is UTF-8 or else, as the standard says, in the code page of DOS. */
function pathOf({ fileNameRaw, generalPurposeBitFlag, extraFields }: Entry): string {
  // macOS writes UTF-8 without saying so.
  const name = isUtf8(fileNameRaw)
    ? fileNameRaw.toString()
    : yauzl.getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
  return name.replaceAll("\\", "/").replace(/^(?:\.?\/)+/, "");
}

function holdsData(entry: Entry): boolean {
  const isLink = ((entry.externalFileAttributes >>> 16) & UNIX_FILE_TYPE) === UNIX_LINK;
  const path = pathOf(entry);
  return !isLink && path !== "" && !path.endsWith("/") && !LITTER.test(path);
}

/** Each path without its extension, unless only that tells it from another. */
function partNames(paths: readonly string[]): string[] {
  const stems = paths.map((path) => path.replace(/\.gz$/i, "").replace(/(?<=[^/])\.[^./]*$/, ""));
  const counts = new Map<string, number>();
  for (const stem of stems) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  return uniqueNames(stems.map((stem, at) => (counts.get(stem) === 1 ? stem : paths[at])));
}

export const unpackZip: Unpack = async (file, scratch) => {
  const zip = await Zip.open(file.path, damagedArchive);
  try {
    const kind = kindIn(zip);
    if (kind !== "archive") {
      const fix = "Copy its table into a workbook, or export it as .xlsx or .csv.";
      throw unreadKind(`The file is ${kind}, which Tabledrop does not read`, fix);
    }
    const members = zip.entries.filter(holdsData);
    // No member is unpacked past the size that it states.
    scratch.claim(
      members.length,
      members.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0),
    );
    const parts = partNames(members.map(pathOf));
    const files: InnerFile[] = [];
    for (const [at, member] of members.entries()) {
      const path = scratch.newPath();
      await writeFile(path, zip.chunks(member));
      files.push({ path, part: parts[at] });
    }
    return files;
  } finally {
    zip.close();
  }
};
