import { posix } from "node:path";
import type { Entry } from "yauzl";
import { quote, UserError } from "../../../table/errors.ts";
import { damagedWorkbook, unreadKind } from "../faults.ts";
import type { Zip } from "../zip/archive.ts";
import { eachElement } from "./xml-parts.ts";

const MB = 2 ** 20;
const MOST_SMALL_PART_BYTES = 128 * MB;
const MOST_STRING_BYTES = 1024 * MB;
const MOST_SHEET_BYTES = 16_384 * MB;
/** Real workbooks shrink to between a fifth and a fortieth. */
const MOST_RATIO = 200;
const BYTES_AT_ANY_RATIO = 256 * MB;

export interface Workbook {
  sheets: { name: string; entry: Entry }[];
  /** The names of sheets that it lists and does not hold. */
  missing: string[];
  /** Its dates count from 1904, not 1900. */
  from1904: boolean;
  strings?: Entry;
  styles?: Entry;
}

interface Relationship {
  id?: string;
  /** The last word of its type, which the strict and the transitional standard share. */
  type: string;
  target: string;
}

function checkSize(what: string, bytes: number, limit: number): void {
  if (bytes <= limit) return;
  const [size, most] = [bytes, limit].map((count) => Math.ceil(count / MB).toLocaleString("en-US"));
  throw new UserError({
    kind: "too-large",
    problem: `The workbook's ${what} would unpack to ${size} MB; the limit for this file is ${most} MB`,
    fix: "Save the data as .csv, or split it over several workbooks.",
  });
}

function smallPart(zip: Zip, name: string): Entry | undefined {
  const entry = zip.find(name);
  if (entry) checkSize(name, entry.uncompressedSize, MOST_SMALL_PART_BYTES);
  return entry;
}

async function relationshipsOf(zip: Zip, part: string): Promise<Relationship[]> {
  const folder = posix.dirname(part);
  const entry = smallPart(zip, posix.join(folder, "_rels", `${posix.basename(part)}.rels`));
  const found: Relationship[] = [];
  if (!entry) return found;
  await eachElement(zip, entry, (name, attributes) => {
    if (name !== "Relationship") return;
    const target = (attributes.get("Target") ?? "").replaceAll("\\", "/");
    const resolved = posix.join(target.startsWith("/") ? "/" : folder, target);
    const type = posix.basename(attributes.get("Type") ?? "").toLowerCase();
    // Some writers give a path from the root without its leading slash.
    found.push({ id: attributes.get("Id"), type, target: zip.find(resolved) ? resolved : target });
  });
  return found;
}

function notAWorkbook(zip: Zip): UserError {
  if (zip.names().some((name) => name.startsWith("xl/"))) return damagedWorkbook("its list of sheets is missing");
  return unreadKind("The file is an Office document or a like package, and no workbook");
}

/** Finds a workbook's parts, and refuses a zip archive that is something else or would unpack past the limits. */
export async function readWorkbook(zip: Zip, fileSize: number): Promise<Workbook> {
  const main = (await relationshipsOf(zip, "/")).find(({ type }) => type === "officedocument");
  const path = main?.target ?? "/xl/workbook.xml";
  const entry = smallPart(zip, path);
  if (!entry) throw notAWorkbook(zip);
  const related = await relationshipsOf(zip, path);
  const byId = new Map(related.map((relationship) => [relationship.id, relationship]));
  const targetOf = (wanted: string): string =>
    related.find(({ type }) => type === wanted)?.target ?? posix.join(posix.dirname(path), `${wanted}.xml`);
  const workbook: Workbook = {
    sheets: [],
    missing: [],
    from1904: false,
    strings: zip.find(targetOf("sharedstrings")),
    styles: smallPart(zip, targetOf("styles")),
  };
  await eachElement(zip, entry, (element, attributes, parent) => {
    if (parent === undefined && element !== "workbook") throw notAWorkbook(zip);
    if (element === "workbookPr" && parent === "workbook") {
      workbook.from1904 = /^(1|true)$/i.test(attributes.get("date1904") ?? "");
    }
    // Sheets of Visual Basic code have an empty id.
    if (element !== "sheet" || parent !== "sheets" || attributes.get("id") === "") return;
    const name = attributes.get("name") ?? `Sheet${workbook.sheets.length + 1}`;
    const relationship = byId.get(attributes.get("id"));
    if (relationship && relationship.type !== "worksheet") return;
    const sheet = relationship && zip.find(relationship.target);
    if (sheet) workbook.sheets.push({ name, entry: sheet });
    else workbook.missing.push(name);
  });
  if (workbook.sheets.length === 0 && workbook.missing.length > 0)
    throw damagedWorkbook(`the sheet ${quote(workbook.missing[0])} is missing`);

  const byRatio = Math.max(BYTES_AT_ANY_RATIO, fileSize * MOST_RATIO);
  const sheetBytes = workbook.sheets.reduce((sum, sheet) => sum + sheet.entry.uncompressedSize, 0);
  checkSize("sheets", sheetBytes, Math.min(MOST_SHEET_BYTES, byRatio));
  checkSize("text", workbook.strings?.uncompressedSize ?? 0, Math.min(MOST_STRING_BYTES, byRatio));
  return workbook;
}
