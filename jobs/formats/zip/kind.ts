import { UserError } from "../../../table/errors.ts";
import type { InputFile } from "../format.ts";
import { Zip } from "./archive.ts";

/** Office files are zip archives too, told by a file that they hold. The first that fits counts. */
const KINDS = [
  [/^xl\/workbook\.bin$/, "xlsb"],
  [/^word\/document[^/]*\.xml$/, "a Word document"],
  [/^ppt\/presentation\.xml$/, "a PowerPoint presentation"],
  [/^index\/.*\.iwa$/, "an Apple Numbers or Pages file"],
  [/^xl\/.*\.xml$|^_rels\/\.rels$/, "xlsx"],
  [/^content\.xml$/, "opendocument"],
] as const;

export type ZipKind = (typeof KINDS)[number][1] | "archive";

const known = new WeakMap<InputFile, Promise<ZipKind>>();

export function kindIn(zip: Zip): ZipKind {
  const names = zip.names();
  const kind = KINDS.find(([part]) => names.some((name) => part.test(name)))?.[1] ?? "archive";
  return kind === "opendocument" && !zip.find("mimetype") && !zip.find("META-INF/manifest.xml") ? "archive" : kind;
}

async function readKind({ path }: InputFile): Promise<ZipKind> {
  try {
    const zip = await Zip.open(path);
    zip.close();
    return kindIn(zip);
  } catch (error) {
    // Whoever unpacks it names the fault.
    if (error instanceof UserError) return "archive";
    throw error;
  }
}

/** Several formats ask, and the directory is read once. */
export function kindOfZip(file: InputFile): Promise<ZipKind> {
  const kind = known.get(file) ?? readKind(file);
  known.set(file, kind);
  return kind;
}
