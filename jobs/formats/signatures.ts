// How formats are told by their content. They stand apart from the readers, which most files have no need to load.
import { readBytes } from "./byte-source.ts";
import type { InputFile } from "./format.ts";
import type { ZipKind } from "./zip/kind.ts";

const BEFORE_XML_ROOT = /^\ufeff?(?:\s+|<\?.*?\?>|<!--.*?-->|<!doctype[^>]*>)*/is;
const HTML_ROOT = /^(?:html|head|body|meta|title|style|link|table|div|p|h\d|font|center|b|br|span)$/i;
const DECLARED_ENCODING = /^[^<]*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)|<meta[^>]*charset\s*=\s*["']?([\w-]+)/i;
/** The first key of a test record, as OpenHTF writes it and with its keys sorted. */
const OPENHTF_START = /^\ufeff?[\s[]*\{\s*"(?:dut_id|station_id|branches|checkpoints|code_info)"\s*:/;
const OPENHTF_KEYS = ['"dut_id"', '"phases"', '"start_time_millis"'];
const OPENHTF_SEARCHED_BYTES = 16 << 20;

export function startsWith(head: Buffer, signature: string): boolean {
  return head.toString("latin1", 0, signature.length) === signature;
}

export function isGzip(head: Buffer): boolean {
  return startsWith(head, "\x1f\x8b");
}

export function isZip(head: Buffer): boolean {
  return startsWith(head, "PK\x03\x04") || startsWith(head, "PK\x05\x06");
}

export function isZipOf(kind: ZipKind): (head: Buffer, file: InputFile) => Promise<boolean> | boolean {
  return (head, file) =>
    isZip(head) && import("./zip/kind.ts").then(async ({ kindOfZip }) => (await kindOfZip(file)) === kind);
}

/** A compound file, or the bare records of BIFF2 to 8, the first of which is a few bytes long. */
export function isXls(head: Buffer): boolean {
  const isBare = head[0] === 9 && [0, 2, 4, 8].includes(head[1]) && head[2] >= 4 && head[2] <= 20 && head[3] === 0;
  // In UTF-16, a tab and a line end begin so too. What follows there is no type of sheet.
  return (
    (isBare && head[5] <= 6 && [0, 0x05, 0x10].includes(head[6]) && head[7] <= 1) ||
    startsWith(head, "\xd0\xcf\x11\xe0")
  );
}

/** Text may begin with these letters too, but a page header follows them here, or a footer. */
export function isParquet(head: Buffer): boolean {
  return (
    /^PAR[1E]/.test(head.toString("latin1", 0, 4)) && head.subarray(4, 64).some((byte) => byte < 9 || byte === 0x15)
  );
}

export function isStdf(head: Buffer): boolean {
  return startsWith(head, "\x02\0\0\x0a") || startsWith(head, "\0\x02\0\x0a");
}

/** The name of a document's first element, without its prefix. */
function rootOf(head: Buffer): string {
  if (!head.subarray(0, 64).includes("<")) return "";
  return /^<(?:[\w.-]+:)?([\w.-]+)/.exec(head.toString().replace(BEFORE_XML_ROOT, ""))?.[1] ?? "";
}

export function isSpreadsheetMl(head: Buffer): boolean {
  return rootOf(head) === "Workbook" && head.includes("schemas-microsoft-com:office:spreadsheet");
}

/** A log may begin with `<b>` or `<p>`, so a page that starts like that must show a table. */
export function isHtml(head: Buffer): boolean {
  const root = rootOf(head);
  return (
    HTML_ROOT.test(root) && (/^(?:html|head|meta|style)$/i.test(root) || /<table\b/i.test(head.toString("latin1")))
  );
}

export function isTestStand(head: Buffer): boolean {
  return (
    /^(?:Reports?|TSReport)$/.test(rootOf(head)) &&
    /<Prop |<Report [^>]*Type=['"](?:UUT|Batch)/.test(head.toString("latin1"))
  );
}

export function isAtml(head: Buffer): boolean {
  return /^TestResults(?:Collection)?$/.test(rootOf(head)) && /IEEE-1636|ATML/.test(head.toString("latin1"));
}

export function isOpenHtf(head: Buffer, file: InputFile): boolean {
  if (!OPENHTF_START.test(head.toString("utf8", 0, 100))) return false;
  const start = readBytes(file, 0, OPENHTF_SEARCHED_BYTES);
  return OPENHTF_KEYS.every((key) => start.includes(key));
}

/** The encoding that an XML or HTML document names. Programs on Windows mean its own page when they say Latin-1. */
export function declaredEncoding(head: Buffer): string | undefined {
  const name = DECLARED_ENCODING.exec(head.toString("latin1"))?.slice(1).join("");
  return name?.toLowerCase().replace(/^(?:iso-8859-1|latin1|us-ascii)$/, "windows-1252");
}
