import iconv from "iconv-lite";

export function isEncoding(name: string): boolean {
  return iconv.encodingExists(name);
}
