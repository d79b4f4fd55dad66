import type { Kind } from "../types/type-rules.ts";

/** A cell that the scanners do not read, as the general reader judged it: `N/A`, `NaN`, `OL`, `-9999`. */
export interface Spelling {
  bytes: Uint8Array;
  /** It means the same in every column of this kind, under this decimal mark if it has one. */
  kind: Kind;
  mark: number | undefined;
  /** What the null mask gets, or 0 if it is a value. */
  mask: number;
  traits: number;
  value: number;
}

const MOST_SPELLINGS = 1_000;
const LONGEST_SPELLING = 64;

function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + bytes[at]) & 0x3fffffff;
  return hash;
}

/** What the fast path has been taught. The columns share it, or a wide table would learn `OL` 2,500 times. */
export class Spellings {
  private readonly byHash = new Map<number, Spelling[]>();

  add(spelling: Spelling): void {
    const { bytes, kind, mark = 0 } = spelling;
    const isFull = this.byHash.size >= MOST_SPELLINGS || bytes.length > LONGEST_SPELLING;
    if (isFull || this.find(bytes, 0, bytes.length, kind, mark)) return;
    const hash = hashOf(bytes, 0, bytes.length);
    this.byHash.set(hash, [...(this.byHash.get(hash) ?? []), spelling]);
  }

  find(bytes: Uint8Array, start: number, end: number, kind: Kind | undefined, mark: number): Spelling | undefined {
    const candidates = this.byHash.get(hashOf(bytes, start, end));
    if (candidates === undefined) return undefined;
    for (const known of candidates) {
      if (known.kind !== kind || (known.mark ?? mark) !== mark || known.bytes.length !== end - start) continue;
      let at = start;
      while (at < end && bytes[at] === known.bytes[at - start]) at++;
      if (at === end) return known;
    }
    return undefined;
  }
}
