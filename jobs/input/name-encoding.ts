import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { analyse } from "chardet";
import { type Finding, UserError } from "../../table/errors.ts";
import { isEncoding } from "./encoding.ts";

const CHUNK_BYTES = 1 << 16;
/** The second byte of a character may look like ASCII, from `@` up. */
const WORD = /[@-\xff]{1,1000}/g;
/** On chardet's scale of 0 to 100. */
const SURE = 80;

/** The different words of the file's start and of the first stretch that is not UTF-8. Numbers tell chardet nothing. */
async function sampleOf(path: string): Promise<Buffer> {
  const stretches: Buffer[] = [];
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    const isTelling = !isUtf8(chunk);
    if (isTelling || stretches.length === 0) stretches.push(chunk);
    if (isTelling) break;
  }
  return Buffer.from([...new Set(Buffer.concat(stretches).toString("latin1").match(WORD))].join(" "), "latin1");
}

/** UTF-16, if chardet is sure that a file which starts so is in it. */
export function wideEncoding(head: Buffer): string | undefined {
  const [best] = analyse(head);
  return best?.confidence >= SURE && best.name.startsWith("UTF-16") ? best.name.toLowerCase() : undefined;
}

/** What chardet takes a text that is not valid UTF-8 for, with a finding unless it is sure. */
export async function nameEncoding(path: string): Promise<{ encoding: string; findings: Finding[] }> {
  const [best] = analyse(await sampleOf(path));
  if (!best || !isEncoding(best.name)) {
    throw new UserError({
      problem: "The text is not UTF-8, and its encoding cannot be told",
      fix: "Save it as UTF-8, or set read.encoding.",
    });
  }
  // The two differ only in bytes that the sample may lack: control codes in the first, and € or quotes in the second.
  const encoding = best.name === "ISO-8859-1" ? "windows-1252" : best.name.toLowerCase();
  const message = `The text is not UTF-8, and was read as ${encoding}. If accents or signs such as ° look wrong, set read.encoding.`;
  return { encoding, findings: best.confidence >= SURE ? [] : [{ message }] };
}
