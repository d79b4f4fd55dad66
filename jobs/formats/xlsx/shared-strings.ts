import type { Entry } from "yauzl";
import { grown } from "../typed-arrays.ts";
import type { Zip } from "../zip/archive.ts";
import { xmlChunks } from "./xml-parts.ts";
import { nameId, XmlScanner } from "./xml-scanner.ts";

const ITEM = nameId("si");

/** String `i` is `bytes[offsets[i] .. offsets[i + 1]]`. */
export interface SharedStrings {
  bytes: Buffer;
  offsets: Int32Array;
}

export async function readSharedStrings(zip: Zip, entry: Entry | undefined): Promise<SharedStrings> {
  if (!entry) return { bytes: Buffer.alloc(0), offsets: new Int32Array(1) };
  const xml = new XmlScanner(xmlChunks(zip, entry));
  const texts: Buffer[] = [];
  let offsets = new Int32Array(1024);
  let count = 0;

  function takeWindow(): void {
    const start = xml.out;
    const before = offsets[count];
    let resume = xml.at;
    for (; xml.nextTag(); resume = xml.at) {
      if (xml.name !== ITEM || xml.closing) continue;
      if (!xml.writeRichText()) break;
      if (++count === offsets.length) offsets = grown(offsets, count * 2);
      offsets[count] = before + xml.out - start;
    }
    xml.at = resume;
    texts.push(Buffer.from(xml.bytes.subarray(start, start + offsets[count] - before)));
  }

  try {
    while (await xml.fill()) takeWindow();
  } finally {
    await xml.close();
  }
  return { bytes: Buffer.concat(texts), offsets: offsets.subarray(0, count + 1) };
}
