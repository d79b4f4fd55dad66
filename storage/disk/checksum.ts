import { createReadStream } from "node:fs";
import { xxh3 } from "@node-rs/xxhash";

const SEEDS = [0n, 0x9e3779b185ebca87n];

/**
 * 128 bits as hex: the XXH3-64 of the bytes under each of two seeds, because the library streams only the 64-bit
 * form. It detects damage and change, not forgery. Stores keep these, so the definition must never change.
 */
export class Checksum {
  readonly #halves = SEEDS.map((seed) => xxh3.Xxh3.withSeed(seed));

  update(bytes: Uint8Array): this {
    for (const half of this.#halves) half.update(bytes);
    return this;
  }

  /** The checksum of the bytes so far. More may follow. */
  digest(): string {
    return this.#halves.map((half) => half.digest().toString(16).padStart(16, "0")).join("");
  }
}

export async function checksumFile(path: string | Buffer): Promise<string> {
  const checksum = new Checksum();
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) checksum.update(chunk);
  return checksum.digest();
}
