// Hands each kind of workbook to SheetJS, after the checks that it lacks: it reads a file that is cut short as whole.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { buffer } from "node:stream/consumers";
import type { ParsingOptions, WorkBook } from "@e965/xlsx";
import { messageOf } from "../../../runtime/system-error.ts";
import { UserError } from "../../../table/errors.ts";
import { damagedWorkbook, unreadKind } from "../faults.ts";
import { Zip } from "../zip/archive.ts";
import { framingOf, mendPointers, withEnds } from "./biff.ts";
import type { WorkbookTask } from "./sheets.ts";

/** SheetJS exports these, and its types leave them out. They skip its own guess at the format. */
type Parsers = Record<"parse_xlscfb" | "parse_zip", (input: unknown, options: ParsingOptions) => WorkBook>;

// Its CommonJS build brings the code pages, in which the text of the older versions is written.
const sheetJs: typeof import("@e965/xlsx") & Parsers = createRequire(import.meta.url)("@e965/xlsx");
const { CFB, SSF } = sheetJs;

const MOST_UNPACKED_BYTES = 500 * 2 ** 20;
const OPTIONS = {
  dense: true,
  raw: true,
  UTC: true,
  cellNF: true,
  cellText: false,
  cellHTML: false,
  cellFormula: false,
};
const ASIAN_DATES = [27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58];
const ASIAN_CLOCKS = [32, 33];

const BUILT_IN_FORMATS: Record<number, string> = {
  ...SSF.get_table(),
  ...Object.fromEntries(ASIAN_DATES.map((id) => [id, "yyyy-mm-dd"])),
  ...Object.fromEntries(ASIAN_CLOCKS.map((id) => [id, "h:mm:ss"])),
};

/** SheetJS keeps one .xls file's number formats for the next, and lacks those that Asian versions leave unstated. */
function resetFormats(): void {
  const table = SSF.get_table();
  for (const id of Object.keys(table)) delete table[id];
  Object.assign(table, BUILT_IN_FORMATS);
}

function encrypted(): UserError {
  return new UserError({ problem: "The workbook is encrypted", fix: "Save it with no password." });
}

/** From version 5 on, the records are one stream of a compound file. */
function recordsIn(bytes: Buffer): Buffer {
  if (bytes[0] !== 0xd0) return bytes;
  const container = CFB.read(bytes, { type: "buffer" });
  const stream = CFB.find(container, "/Workbook") ?? CFB.find(container, "/Book");
  if (stream && (stream.content?.length ?? 0) < stream.size) throw damagedWorkbook("it is cut short");
  if (stream) return Buffer.from(stream.content ?? []);
  if (CFB.find(container, "/EncryptedPackage")) throw encrypted();
  if (container.FullPaths.length < 2) throw damagedWorkbook("it is cut short");
  throw unreadKind("The file is an old Office document or another compound file, and no workbook");
}

function parseXls({ path, encoding = "" }: WorkbookTask, warnings: string[]): WorkBook {
  const records = recordsIn(readFileSync(path));
  const framing = framingOf(records);
  mendPointers(records, framing);
  // Some instruments' own writers never write the last record, so this is no error.
  if (framing.depth > 0)
    warnings.push("A sheet of the workbook has no end mark. The file may be cut short, and lack rows.");
  const codepage = Number(/^(?:windows-?|cp)(\d+)$/i.exec(encoding)?.[1]) || undefined;
  resetFormats();
  try {
    return sheetJs.parse_xlscfb(withEnds(records, framing), { ...OPTIONS, type: "buffer", codepage });
  } catch (error) {
    throw /password|encrypt/i.test(messageOf(error)) ? encrypted() : error;
  }
}

/** Unpacks with checksums and a limit, and leaves out the pictures. */
async function unpacked(path: string): Promise<unknown> {
  const zip = await Zip.open(path);
  try {
    const type = zip.find("mimetype");
    if (type && type.uncompressedSize < 100 && !(await buffer(zip.chunks(type))).includes("spreadsheet"))
      throw unreadKind("The file is an OpenDocument text, drawing or presentation, and no spreadsheet");
    const entries = zip.entries.filter(({ fileNameRaw }) =>
      /(?:^mimetype|\.(?:xml|bin|rels|rdf|vml))$/i.test(String(fileNameRaw)),
    );
    if (entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) > MOST_UNPACKED_BYTES) {
      throw new UserError({
        kind: "too-large",
        problem: `The workbook would unpack to more than ${MOST_UNPACKED_BYTES >> 20} MB, which is the limit for its format`,
        fix: "Save it as .xlsx or .csv.",
      });
    }
    const container = CFB.utils.cfb_new();
    for (const entry of entries)
      CFB.utils.cfb_add(container, String(entry.fileNameRaw), await buffer(zip.chunks(entry)), { unsafe: true });
    // An .ods file may do without styles, but SheetJS may not.
    if (zip.find("content.xml") && !zip.find("styles.xml"))
      CFB.utils.cfb_add(container, "styles.xml", Buffer.from("<styles/>"), { unsafe: true });
    return container;
  } finally {
    zip.close();
  }
}

function parseText(text: string): WorkBook {
  return sheetJs.read(text, { ...OPTIONS, type: "string" });
}

/** Does the asynchronous part, and gives the rest. */
export async function parserFor(task: WorkbookTask, warnings: string[]): Promise<() => WorkBook> {
  if (task.kind === "xls") return () => parseXls(task, warnings);
  if (task.kind === "xlsb" || task.kind === "ods") {
    const container = await unpacked(task.path);
    return () => sheetJs.parse_zip(container, { ...OPTIONS });
  }
  const text = readFileSync(task.path, "utf8").trim();
  if (task.kind === "html") {
    const { asOneTable } = await import("./html.ts");
    return () => parseText(asOneTable(text, warnings));
  }
  if (!/<\/(?:\w+:)?Workbook\s*>/.test(text.slice(-1000))) throw damagedWorkbook("it is cut short");
  return () => parseText(text);
}
