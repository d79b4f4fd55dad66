import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { detect } from "chardet";
import iconv from "iconv-lite";
import { remembered } from "../../table/remembered.ts";
import { isUnit } from "../../table/units.ts";

/** What instruments and office programs save text in. Left to choose among all that it knows, the detector is often wrong. */
const CANDIDATES = [
  ...["utf-8", "iso-8859-2", "koi8-r", "cp932", "euc-jis-2004", "cp949", "gb18030", "big5hkscs"],
  ...[1250, 1251, 1252, 1253, 1254, 1255, 1256].map((page) => `windows-${page}`),
];
/** The second byte of a character may look like ASCII, from `@` up. */
const WORD = /[@-\xff]{1,1000}/g;
/** The rest of a word such as `Area[mm²]` or `I_µA`. */
const AROUND_UNIT = /^[@-~]*[[{_]|[\]}]$/g;
/** All but `°` and `±`, which the usual code pages have in the same places. */
const BEYOND_ASCII = /[\x80-\xaf\xb2-\xff]/g;
/** With fewer such bytes than this, the detector is often wrong. */
const TELLING_BYTES = 40;
const MOST_KEPT_STRINGS = 200;

/** The byte order, if a text that starts so is UTF-16. jschardet takes UTF-16 rows of numbers for binary data. */
export function detectUtf16(head: Buffer): string | undefined {
  const name = detect(head)?.toLowerCase();
  if (!name?.startsWith("utf-16")) return undefined;
  // Raw 32-bit samples have their zeros in the same places. A table is mostly digits and separators in any language.
  const text = iconv.decode(head, name);
  return head[0] >= 0xfe || text.replace(/[\s -~]/g, "").length < text.length / 2 ? name : undefined;
}

/** A text's different words, byte for byte. Units such as `mm²` and `µA` are left out, since they are of no language. */
function wordsOf(text: Buffer): string {
  const words = [...new Set(text.toString("latin1").match(WORD))];
  return words.filter((word) => !isUnit(word.replace(AROUND_UNIT, ""))).join(" ");
}

function encodingOfWords(words: string): string | undefined {
  if (words.search(BEYOND_ASCII) < 0) return "windows-1252";
  // Its model is large, and most files never need it.
  const jschardet: typeof import("jschardet") = createRequire(import.meta.url)("jschardet");
  return jschardet.detect(words, { detectEncodings: CANDIDATES }).encoding?.toLowerCase();
}

/** A station's files have the same words, and detecting takes longer than reading one. */
const encodingOfKnownWords = remembered(encodingOfWords);

/** The encoding of a text that is not valid UTF-8. The detector knows languages, so it is shown words, not numbers. */
export function detectEncoding(text: Buffer): string | undefined {
  return encodingOfKnownWords(wordsOf(text));
}

/** Whether a text has enough letters beyond ASCII to show its encoding. Undefined if it has none. */
export function showsEncoding(text: Buffer): boolean | undefined {
  const letters = wordsOf(text).match(BEYOND_ASCII);
  return letters ? letters.length >= TELLING_BYTES : undefined;
}

/** Decodes the strings of one binary file. The first that is not UTF-8 settles the encoding of all such strings. */
export function stringDecoder(given: string | undefined): (bytes: Buffer) => string {
  let encoding = given;
  const earlier: string[] = [];
  return (bytes) => {
    if (isUtf8(bytes)) {
      const text = bytes.toString();
      if (earlier.length < MOST_KEPT_STRINGS && text.length === bytes.length) earlier.push(text);
      return text;
    }
    encoding ??= detectEncoding(Buffer.concat([Buffer.from(`${earlier.join(" ")} `), bytes])) ?? "utf-8";
    return iconv.decode(bytes, encoding);
  };
}
