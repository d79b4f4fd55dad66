import type { UserError } from "../../table/errors.ts";
import { CONVERT, unreadKind } from "../formats/faults.ts";
import { startsWith } from "../formats/signatures.ts";

/** XML needs no declaration. A first tag with attributes, and then another tag, shows it too. */
const MARKUP = /^\ufeff?\s*(?:<\?xml|<!doctype|\{\\rtf|<[\w:.-]+\s+[\w:.-]+=["'][^<>]*>\s*<)/i;
/** Formats of measurements that a routine's command can convert. Some begin with enough text to pass for a text file. */
const CONVERTIBLE: [signature: RegExp, name: string][] = [
  [/^MATLAB \d\.\d MAT-file.*\0/s, "a MATLAB MAT-file"],
  [/^(?:.{512}|.{1024}|.{2048})?\x89HDF\r\n/s, "HDF5 (or NetCDF-4)"],
  [/^(?:MDF {5}|UnFinMF )\d\.\d/, "an ASAM MDF measurement file"],
];
/** White space, and the STX and ETX around a serial port's messages. */
const CONTROLS_IN_TEXT = [2, 3, 9, 10, 11, 12, 13];
const NUL_PADDING = /(?<=[,;\t|\n])\0+|(?<!\0)\0+(?=[,;\t|\r\n]|$)|(?<=[ -~]{4})\0{32,}(?=[ -~\t\r\n]{8})/g;
const MOST_CONTROL_SHARE = 0.06;

function isBinary(head: Buffer): boolean {
  // Loggers pad cells with NULs, a power cut leaves a run of them, and a file may end in some that its writer reserved.
  const text = head.includes(0) ? Buffer.from(head.toString("latin1").replace(NUL_PADDING, ""), "latin1") : head;
  let controls = 0;
  for (let at = 0; at < text.length; at++) if (text[at] < 32 && !CONTROLS_IN_TEXT.includes(text[at])) controls++;
  return controls > 4 && controls > text.length * MOST_CONTROL_SHARE;
}

async function describeBinary(path: string): Promise<UserError> {
  const type = await (await import("file-type")).fileTypeFromFile(path);
  if (type)
    return unreadKind(
      `The file is of type ${type.ext.toUpperCase()} (${type.mime}), which holds no table that can be read`,
    );
  const fix = `${CONVERT} If it is UTF-16 text, set read.encoding to utf-16le or utf-16be.`;
  return unreadKind("The file is binary, in no format that can be read", fix);
}

/** Refuses a file that is not text, with a message that says what it is. */
export async function refuseBinary(path: string, head: Buffer): Promise<void> {
  if (isBinary(head) || startsWith(head, "%PDF-")) throw await describeBinary(path);
}

/** Grey pixels pass for letters. No text has a picture's signature and a NUL so early. */
export async function refuseImage(path: string, head: Buffer): Promise<void> {
  if (!head.subarray(0, 16).includes(0)) return;
  const type = await (await import("file-type")).fileTypeFromFile(path);
  if (type?.mime.startsWith("image/")) throw await describeBinary(path);
}

export function refuseConvertible(head: Buffer): void {
  const text = head.includes(0) ? head.toString("latin1") : "";
  const name = CONVERTIBLE.find(([signature]) => signature.test(text))?.[1];
  if (name === undefined) return;
  const fix = "Name a converter as the routine's command. docs/formats/converters.md has one for HDF5.";
  throw unreadKind(`The file is ${name}, which Tabledrop does not read`, fix);
}

/** For a text that no format of markup has recognised. */
export function refuseDocument(head: Buffer): void {
  if (!MARKUP.test(head.toString("utf8", 0, 1_000))) return;
  throw unreadKind("The file is an XML or RTF document, and neither a spreadsheet nor a test report that can be read");
}
