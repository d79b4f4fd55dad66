import { isAscii, isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { analyse } from "chardet";
import iconv from "iconv-lite";
import { UserError } from "../../table/errors.ts";

const CHUNK_BYTES = 1 << 16;
const SEARCH_BYTES_AFTER_FIRST = 4 << 20;
const MOST_WORDS = 500;
/** The second byte of a character may look like ASCII, from `@` up. */
const WORD = /[@-\xff]{1,1000}/g;
const NOT_ASCII = /[\x80-\xff]/g;
const NOT_TEXT = /[\x80-\x9f\ufffd]/;
const SURE = 80;
/** chardet weighs East Asian characters only when it sees more than ten. */
const REPEATS = 12;
/** chardet knows languages, and a lone `°C` is none. Beside these words it takes real foreign ones to tip the scale. */
const WESTERN_WORDS = "of the";
const MULTI_BYTE = ["shift_jis", "gb18030", "big5", "euc-kr", "euc-jp"];
/** chardet names the ISO page unless it sees a byte that only Windows has, such as €. Files come from Windows. */
const WINDOWS_PAGES: Record<string, string> = {
  "ISO-8859-1": "windows-1252",
  "ISO-8859-2": "windows-1250",
  "ISO-8859-9": "windows-1254",
};

/** The different words that are not ASCII, as a character for each byte. The rest would only drown them out. */
async function tellingWords(path: string): Promise<string[]> {
  const words = new Set<string>();
  let searched = 0;
  let unfinished = "";
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    // Looking for words is slow, so a chunk that has some counts as a good part of the search.
    if (!isUtf8(chunk)) searched += SEARCH_BYTES_AFTER_FIRST / 2;
    else if (searched > 0) searched += chunk.length;
    if (unfinished !== "" || !isAscii(chunk)) {
      const found: string[] = (unfinished + chunk.toString("latin1")).match(WORD) ?? [];
      const last = chunk[chunk.length - 1] >= 64 ? (found.pop() ?? "") : "";
      unfinished = last.match(NOT_ASCII) ? last : "";
      for (const word of new Set(found)) if (word.match(NOT_ASCII)) words.add(word);
    }
    if ((searched > 0 && words.size >= MOST_WORDS) || searched > SEARCH_BYTES_AFTER_FIRST)
      return [...words].slice(-MOST_WORDS);
    // Until the first byte that is not UTF-8, only the latest words are of use.
    if (words.size > MOST_WORDS * 2) words.clear();
  }
  // UTF-8 that is still being written may end within a character.
  const isCutUtf8 = words.size > 0 && isUtf8(Buffer.from([...words].join(" "), "latin1"));
  return unfinished === "" || isCutUtf8 ? [...words] : [...words, unfinished];
}

/** Whether the word is of another script than Latin, whose words are mostly ASCII. */
function isDense(word: string): boolean {
  const count = word.match(NOT_ASCII)?.length ?? 0;
  return new Set(word).size > 1 && count >= word.length * (count > 4 ? 0.45 : 0.75);
}

/** UTF-16 or UTF-32, if chardet is sure that a file which starts so is in one of them. */
export function wideEncoding(head: Buffer): string | undefined {
  const wide = analyse(head).filter(({ name, confidence }) => /^UTF-(?:16|32)/.test(name) && confidence >= SURE);
  // The mark of UTF-32LE begins with that of UTF-16LE.
  return (wide.find(({ name }) => name.startsWith("UTF-32")) ?? wide[0])?.name.toLowerCase();
}

/** The best of chardet's candidates for a text that is not valid UTF-8. */
export async function nameEncoding(path: string): Promise<string> {
  const words = await tellingWords(path);
  const isOtherScript = words.filter(isDense).length * 3 >= words.length;
  const text = `${words.join(" ")} `;
  const sample = Buffer.from(isOtherScript ? text.repeat(REPEATS) : text + WESTERN_WORDS, "latin1");
  const candidates = analyse(sample)
    .map(({ name, confidence }) => ({ name: WINDOWS_PAGES[name] ?? name.toLowerCase(), confidence }))
    .filter(({ name, confidence }) => confidence > 0 && iconv.encodingExists(name) && !/^utf-(?:16|32)/.test(name));
  // UTF-8 is a candidate only where nearly all of it is valid, and the rest is then damage.
  if (candidates.some(({ name }) => name === "utf-8")) return "utf-8";
  const fitting = candidates.filter(({ name }) => !NOT_TEXT.test(iconv.decode(sample, name)));
  // Any bytes fit a code page, but few fit a multi-byte encoding by chance. What fits EUC is seldom Shift-JIS.
  const order = fitting.some(({ name }) => name === "euc-jp") ? MULTI_BYTE.slice(1) : MULTI_BYTE;
  const multiByte = fitting
    .filter(({ name }) => isOtherScript && order.includes(name))
    .sort((a, b) => b.confidence - a.confidence || order.indexOf(a.name) - order.indexOf(b.name));
  const damaged = candidates.filter(({ name, confidence }) => MULTI_BYTE.includes(name) && confidence >= SURE);
  const [best] = [...multiByte, ...damaged, ...fitting, ...candidates];
  if (best) return best.name;
  throw new UserError({
    problem: "The text is not UTF-8, and its encoding cannot be told",
    fix: "Save it as UTF-8, or set read.encoding.",
  });
}
