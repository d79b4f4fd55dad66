// On Linux a name is any bytes, and an old program may have written them in another encoding than UTF-8. In a path,
// each such byte is kept as one character of Unicode's private range, so that paths can stay strings everywhere else.
import { isUtf8 } from "node:buffer";

const OFFSET = 0xef00;
const RAW_BYTE = /([\uef80-\uefff])/;

export function nameFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : OFFSET + byte)));
}

export function hasRawBytes(path: string): boolean {
  return process.platform === "linux" && RAW_BYTE.test(path);
}

/** What to give the file system for a path. */
export function onDisk(path: string): string | Buffer {
  if (!hasRawBytes(path)) return path;
  const pieces = path.split(RAW_BYTE);
  return Buffer.concat(pieces.map((text, at) => (at % 2 ? Buffer.of(text.charCodeAt(0) - OFFSET) : Buffer.from(text))));
}

/** A path as people should see it. Its raw bytes are shown as Latin-1. */
export function readable(path: string): string {
  if (!hasRawBytes(path)) return path;
  return path.replace(new RegExp(RAW_BYTE, "g"), (byte) => String.fromCharCode(byte.charCodeAt(0) - OFFSET));
}
