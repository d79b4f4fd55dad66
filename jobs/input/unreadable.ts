import { type Fault, UserError } from "../../table/errors.ts";
import { startsWith } from "../formats/list.ts";

const CONVERT = "Export the data as CSV or xlsx, or name a converter as the routine's command.";
const OLE_SIGNATURE = "\xd0\xcf\x11\xe0";
const MARKUP = /^\ufeff?\s*(?:<\?xml|<!doctype|<html|<table|<head|<meta|\{\\rtf)/i;
/** White space, and the STX and ETX around a serial port's messages. */
const CONTROLS_IN_TEXT = [2, 3, 9, 10, 11, 12, 13];
const NUL_PADDING = /(?<=[,;\t|\n])\0+|(?<!\0)\0+(?=[,;\t|\r\n]|$)/g;
const MOST_CONTROL_SHARE = 0.06;

function isBinary(head: Buffer): boolean {
  // Loggers pad cells with NULs, and a file may end in some that its writer reserved and never filled.
  const text = head.includes(0) ? Buffer.from(head.toString("latin1").replace(NUL_PADDING, ""), "latin1") : head;
  let controls = 0;
  for (let at = 0; at < text.length; at++) if (text[at] < 32 && !CONTROLS_IN_TEXT.includes(text[at])) controls++;
  return controls > 4 && controls > text.length * MOST_CONTROL_SHARE;
}

async function describeBinary(path: string, head: Buffer): Promise<Fault> {
  if (startsWith(head, OLE_SIGNATURE)) {
    return {
      problem: "The file is an old Excel workbook (.xls), an encrypted workbook, or another old Office document",
      fix: "Save it as .xlsx with no password, or as CSV.",
    };
  }
  const type = await (await import("file-type")).fileTypeFromFile(path);
  if (type)
    return {
      problem: `The file is of type ${type.ext.toUpperCase()} (${type.mime}), which holds no table that can be read`,
      fix: CONVERT,
    };
  return {
    problem: "The file is binary, in no format that can be read",
    fix: `${CONVERT} If it is UTF-16 text, set read.encoding to utf-16le or utf-16be.`,
  };
}

/** Refuses a file that is not text, or is a document, with a message that says what it is. */
export async function refuseUnreadable(path: string, head: Buffer): Promise<void> {
  if (isBinary(head) || startsWith(head, "%PDF-") || startsWith(head, OLE_SIGNATURE))
    throw new UserError(await describeBinary(path, head));
  if (!MARKUP.test(head.toString("utf8", 0, 100))) return;
  throw new UserError({
    problem: "The file is an HTML, XML or RTF document, whatever its name says",
    fix: `Open it in a spreadsheet and save it as xlsx. ${CONVERT}`,
  });
}
