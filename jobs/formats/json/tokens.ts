// Where strings and numbers end, for the scanner and the fast path alike.

/** The bytes at which a string stops being plain: its end, an escape, and control characters but the tab. */
export const ENDS_PLAIN_TEXT = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte === 34 || byte === 92 || (byte < 32 && byte !== 9)),
);

function digitsEnd(bytes: Buffer, start: number): number {
  let at = start;
  for (let byte = bytes[at]; byte >= 48 && byte <= 57; ) byte = bytes[++at];
  return at > start ? at : ~at;
}

/** Where the number at `start` ends. Where a digit is missing, it gives that position with its bits inverted. */
export function numberEnd(bytes: Buffer, start: number): number {
  let at = bytes[start] === 45 ? start + 1 : start;
  at = bytes[at] === 48 ? at + 1 : digitsEnd(bytes, at);
  if (at >= 0 && bytes[at] === 46) at = digitsEnd(bytes, at + 1);
  if (at < 0 || (bytes[at] | 32) !== 101) return at;
  return digitsEnd(bytes, at + (bytes[at + 1] === 43 || bytes[at + 1] === 45 ? 2 : 1));
}
