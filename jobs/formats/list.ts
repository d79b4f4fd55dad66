import { openDelimited } from "./delimited/index.ts";
import type { Format, InputFile, OpenFormat } from "./format.ts";
import { looksLikeJson } from "./json/detect.ts";
import {
  isAtml,
  isGzip,
  isHtml,
  isOpenHtf,
  isParquet,
  isSpreadsheetMl,
  isStdf,
  isTestStand,
  isXls,
  isZip,
  isZipOf,
  startsWith,
} from "./signatures.ts";
import {
  whyParquetUnfinished,
  whyStdfUnfinished,
  whyTdmsUnfinished,
  whyTextUnfinished,
  whyXmlUnfinished,
  whyZipUnfinished,
} from "./unfinished.ts";
import type { WorkbookKind } from "./workbooks/sheets.ts";

function workbookOpener(kind: WorkbookKind): OpenFormat {
  return async (file) => (await import("./workbooks/index.ts")).openWorkbook(file, kind);
}

/** An option line, then a frequency with pairs of values, and then a line of pairs only. */
function isFoldedTouchstone(head: Buffer): boolean {
  if (!/^\s*[!#]/.test(head.toString("latin1", 0, 8))) return false;
  const lines = head
    .toString("latin1")
    .split("\n")
    .slice(0, -1)
    .map((line) => line.replace(/!.*/s, "").trim());
  const [options = "", ...data] = lines.filter((line) => line !== "");
  const [first, second] = data.map((line) => (/^[-+\d.e\s]+$/i.test(line) ? line.split(/\s+/).length : 0));
  return /^#\s*[kmg]?hz\s+[syz]\b/i.test(options) && first > 5 && first % 2 === 1 && second > 0 && second % 2 === 0;
}

// What the formats of one family have in common.
const TEXT = { isText: true, whyUnfinished: whyTextUnfinished };
const XML = { isText: true, isMarkup: true, whyUnfinished: whyXmlUnfinished };
const ZIP = { isText: false, whyUnfinished: whyZipUnfinished };

/** The first that recognises a file reads it. Readers are imported at first use, so that commands start quickly. */
export const FORMATS: readonly Format[] = [
  {
    name: "gzip",
    isText: false,
    recognizes: isGzip,
    whyUnfinished: async (file, signal) => (await import("./gzip.ts")).whyGzipUnfinished(file, signal),
    unpack: async (file, scratch) => (await import("./gzip.ts")).unpackGzip(file, scratch),
  },
  {
    name: "xlsx",
    ...ZIP,
    recognizes: isZipOf("xlsx"),
    open: async (file) => (await import("./xlsx/index.ts")).openXlsx(file),
  },
  { name: "xlsb", ...ZIP, recognizes: isZipOf("xlsb"), open: workbookOpener("xlsb") },
  { name: "ods", ...ZIP, recognizes: isZipOf("opendocument"), open: workbookOpener("ods") },
  {
    name: "zip",
    ...ZIP,
    recognizes: isZip,
    unpack: async (file, scratch) => (await import("./zip/index.ts")).unpackZip(file, scratch),
  },
  {
    name: "xls",
    isText: false,
    recognizes: isXls,
    // A whole workbook may end in NULs, or in the middle of a sector.
    whyUnfinished: () => undefined,
    open: workbookOpener("xls"),
  },
  {
    name: "parquet",
    isText: false,
    recognizes: isParquet,
    whyUnfinished: whyParquetUnfinished,
    open: async (file) => (await import("./parquet/index.ts")).openParquet(file),
  },
  {
    name: "stdf",
    isText: false,
    recognizes: isStdf,
    whyUnfinished: whyStdfUnfinished,
    open: async (file) => (await import("./stdf/index.ts")).openStdf(file),
  },
  {
    name: "tdms",
    isText: false,
    recognizes: (head) => startsWith(head, "TDSm") || startsWith(head, "TDSh"),
    whyUnfinished: whyTdmsUnfinished,
    open: async (file) => (await import("./tdms/index.ts")).openTdms(file),
  },
  { name: "spreadsheetml", ...XML, recognizes: isSpreadsheetMl, open: workbookOpener("spreadsheetml") },
  { name: "html", ...TEXT, isMarkup: true, recognizes: isHtml, open: workbookOpener("html") },
  {
    name: "teststand",
    ...XML,
    recognizes: isTestStand,
    open: async (file) => (await import("./reports/teststand.ts")).openTestStand(file),
  },
  {
    name: "atml",
    ...XML,
    recognizes: isAtml,
    open: async (file) => (await import("./reports/atml.ts")).openAtml(file),
  },
  {
    name: "openhtf",
    ...TEXT,
    recognizes: isOpenHtf,
    open: async (file) => (await import("./reports/openhtf.ts")).openOpenHtf(file),
  },
  {
    name: "json",
    ...TEXT,
    recognizes: looksLikeJson,
    hasLines: (head) => /^\{.*\}\r?\n\{/.test(head.toString("latin1")),
    open: async (file) => (await import("./json/index.ts")).openJson(file),
  },
  {
    name: "lvm",
    ...TEXT,
    recognizes: (head) => /^\ufeff?LabVIEW Measurement\s*[\t,\r\n]/.test(head.toString("utf8", 0, 40)),
    open: async (file) => (await import("./lvm.ts")).openLvm(file),
  },
  {
    name: "touchstone",
    ...TEXT,
    recognizes: isFoldedTouchstone,
    open: async (file) => (await import("./touchstone.ts")).openTouchstone(file),
  },
  {
    name: "delimited",
    ...TEXT,
    recognizes: () => true,
    hasLines: () => true,
    checksUtf8: true,
    readsCodePages: true,
    open: openDelimited,
  },
];

export async function formatOf(head: Buffer, file: InputFile): Promise<Format> {
  for (const format of FORMATS) if (await format.recognizes(head, file)) return format;
  throw new Error("The last format must take any file.");
}
