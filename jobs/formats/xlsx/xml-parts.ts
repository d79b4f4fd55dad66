import { SaxesParser } from "saxes";
import type { Entry } from "yauzl";
import { damagedWorkbook } from "../faults.ts";
import type { Zip } from "../zip/archive.ts";

/** Hears of an element. All names are without their namespace prefix. */
export type OnElement = (name: string, attributes: Map<string, string>, parent: string | undefined) => void;

/** A part as UTF-8. The standard also allows UTF-16, which begins with a byte order mark. */
export async function* xmlChunks(zip: Zip, entry: Entry): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let first = true;
  for await (const chunk of zip.chunks(entry)) {
    if (first && chunk[0] >= 0xfe) decoder = new TextDecoder(chunk[0] === 0xff ? "utf-16le" : "utf-16be");
    first = false;
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
}

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** Walks one of the small parts. */
export async function eachElement(zip: Zip, entry: Entry, onElement: OnElement): Promise<void> {
  const parser = new SaxesParser();
  const parents: string[] = [];
  parser.on("opentag", ({ name, attributes }) => {
    const named = Object.entries(attributes).filter(([key]) => !key.startsWith("xmlns"));
    onElement(localName(name), new Map(named.map(([key, value]) => [localName(key), value])), parents.at(-1));
    parents.push(localName(name));
  });
  parser.on("closetag", () => parents.pop());
  parser.on("error", ({ message }) => {
    // Excel forgives blank lines before the declaration.
    if (message.includes("XML declaration must be at the start")) return;
    throw damagedWorkbook(`${entry.fileNameRaw} is not well-formed XML (${message.replace(/\.$/, "")})`);
  });
  const decoder = new TextDecoder();
  for await (const chunk of xmlChunks(zip, entry)) parser.write(decoder.decode(chunk, { stream: true }));
  parser.close();
}
