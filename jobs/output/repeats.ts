// Finds the values that a declared INDEX has more than once, and sorts out their rows.
import { appendFileSync, readFileSync } from "node:fs";
import { Checksum } from "../../storage/disk/checksum.ts";
import { type Batch, dropRows, type FixedVector } from "../../table/batch.ts";
import type { Fault } from "../../table/errors.ts";
import { formatRow } from "../../table/format.ts";

const MOST_KEYS_IN_MEMORY = 1 << 17;
const CHECKSUM_BYTES = 16;

/** The values of a declared INDEX: a few as they are, many in a file. */
export interface Keys {
  count: number;
  path?: string;
  rest: BigInt64Array[];
}

/** Keeps a declared INDEX's values, because only the end shows whether they must be searched for repeats. */
export class KeyLog {
  readonly keys: Keys = { count: 0, rest: [] };
  #held = 0;
  readonly #newPath: () => string;

  constructor(newPath: () => string) {
    this.#newPath = newPath;
  }

  add({ values }: FixedVector): void {
    const { keys } = this;
    const copy = new BigInt64Array(values.length);
    for (let row = 0; row < values.length; row++) copy[row] = BigInt(values[row]);
    keys.rest.push(copy);
    keys.count += values.length;
    this.#held += values.length;
    if (this.#held < MOST_KEYS_IN_MEMORY) return;
    keys.path ??= this.#newPath();
    for (const block of keys.rest.splice(0)) appendFileSync(keys.path, new Uint8Array(block.buffer));
    this.#held = 0;
  }
}

/** The values that stand more than once, ascending. */
export async function findRepeats(logs: readonly Keys[]): Promise<ArrayLike<bigint>> {
  const all = new BigInt64Array(logs.reduce((sum, { count }) => sum + count, 0));
  const bytes = new Uint8Array(all.buffer);
  let end = 0;
  for (const { path, rest } of logs) {
    for (const block of [...(path === undefined ? [] : [readFileSync(path)]), ...rest]) {
      bytes.set(new Uint8Array(block.buffer, block.byteOffset, block.byteLength), end);
      end += block.byteLength;
    }
  }
  all.sort();
  let count = 0;
  // The repeats are gathered in place. Each took two places or more, so none overwrites a value that is yet to be read.
  for (let at = 1; at < all.length; at++)
    if (all[at] === all[at - 1] && all[at] !== all[at + 1]) all[count++] = all[at];
  return all.slice(0, count);
}

function checksumOf(cells: readonly (string | null)[]): Buffer {
  return Buffer.from(new Checksum().update(Buffer.from(JSON.stringify(cells))).digest(), "hex");
}

/** Keeps the first row of each repeated INDEX value. The later ones are bad rows, or are skipped if they are copies. */
export class RepeatFilter {
  skipped = 0;
  readonly #repeats: ArrayLike<bigint>;
  /** For each repeat, the line of its first row: 0 until that has come, and -1 if it has none. */
  readonly #firstLines: Float64Array;
  /** The checksums of those rows, if copies are skipped. A whole file may stand twice, so the rows are not kept. */
  readonly #firstRows: Buffer | undefined;

  constructor(repeats: ArrayLike<bigint>, skipsCopies: boolean) {
    this.#repeats = repeats;
    this.#firstLines = new Float64Array(repeats.length);
    this.#firstRows = skipsCopies ? Buffer.alloc(repeats.length * CHECKSUM_BYTES) : undefined;
  }

  filter(batch: Batch, position: number, column: string, onBadRow: (fault: Fault) => void): Batch {
    const vector = batch.vectors[position] as FixedVector;
    const dropped = new Set<number>();
    for (let row = 0; row < batch.rowCount; row++) {
      const at = this.#placeOf(BigInt(vector.values[row]));
      if (at < 0) continue;
      const firstLine = this.#firstLines[at];
      const firstRow = this.#firstRows?.subarray(at * CHECKSUM_BYTES, (at + 1) * CHECKSUM_BYTES);
      const line = batch.lines?.[row];
      if (firstLine === 0) {
        this.#firstLines[at] = line || -1;
        firstRow?.set(checksumOf(formatRow(batch, row)));
        continue;
      }
      dropped.add(row);
      const cells = formatRow(batch, row);
      if (firstRow?.equals(checksumOf(cells))) {
        this.skipped++;
        continue;
      }
      onBadRow({
        line,
        column,
        text: cells.join(","),
        value: cells[position] ?? "",
        problem: `is in the INDEX already${firstLine < 0 ? "" : `, from line ${firstLine}`}`,
        fix: "Choose a column of unique values as table.index, or leave it out to get row numbers.",
      });
    }
    return dropRows(batch, dropped);
  }

  /** The value's place among the repeats, or -1. */
  #placeOf(value: bigint): number {
    let low = 0;
    for (let high = this.#repeats.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.#repeats[middle] < value) low = middle + 1;
      else high = middle;
    }
    return this.#repeats[low] === value ? low : -1;
  }
}
