import { openDelimited } from "./delimited/index.ts";
import type { Format, InputFile } from "./format.ts";
import { looksLikeJson } from "./json/detect.ts";
import { whyTdmsUnfinished, whyTextUnfinished, whyZipUnfinished } from "./unfinished.ts";

export function startsWith(head: Buffer, signature: string): boolean {
  return head.toString("latin1", 0, signature.length) === signature;
}

export function isGzip(head: Buffer): boolean {
  return startsWith(head, "\x1f\x8b");
}

/** The first that recognises a file reads it. Readers are imported at first use, so that commands start quickly. */
export const FORMATS: readonly Format[] = [
  {
    name: "gzip",
    isText: false,
    recognizes: isGzip,
    whyUnfinished: async (file, signal) => (await import("./gzip.ts")).whyGzipUnfinished(file, signal),
    unpack: async (file, newPath) => (await import("./gzip.ts")).unpackGzip(file, newPath),
  },
  {
    name: "xlsx",
    isText: false,
    recognizes: (head) => startsWith(head, "PK\x03\x04") || startsWith(head, "PK\x05\x06"),
    whyUnfinished: whyZipUnfinished,
    open: async (file) => (await import("./xlsx/index.ts")).openXlsx(file),
  },
  {
    name: "tdms",
    isText: false,
    recognizes: (head) => startsWith(head, "TDSm") || startsWith(head, "TDSh"),
    whyUnfinished: whyTdmsUnfinished,
    open: async (file) => (await import("./tdms/index.ts")).openTdms(file),
  },
  {
    name: "json",
    isText: true,
    recognizes: looksLikeJson,
    whyUnfinished: whyTextUnfinished,
    hasLines: (head) => /^\{.*\}\r?\n\{/.test(head.toString("latin1")),
    open: async (file) => (await import("./json/index.ts")).openJson(file),
  },
  {
    name: "lvm",
    isText: true,
    recognizes: (head) => /^\ufeff?LabVIEW Measurement\s*[\t,\r\n]/.test(head.toString("utf8", 0, 40)),
    whyUnfinished: whyTextUnfinished,
    open: async (file) => (await import("./lvm.ts")).openLvm(file),
  },
  {
    name: "delimited",
    isText: true,
    recognizes: () => true,
    whyUnfinished: whyTextUnfinished,
    hasLines: () => true,
    checksUtf8: true,
    open: openDelimited,
  },
];

export async function formatOf(head: Buffer, file: InputFile): Promise<Format> {
  for (const format of FORMATS) if (await format.recognizes(head, file)) return format;
  throw new Error("The last format must take any file.");
}
