import { appendFileSync, readFileSync } from "node:fs";
import { type Batch, dropRows, type FixedVector } from "../../table/batch.ts";
import type { Fault } from "../../table/errors.ts";
import { formatCell, formatRow } from "../../table/format.ts";
import type { IndexBounds } from "../../table/stored.ts";
import { MAX_REJECTS } from "../limits.ts";

const MOST_KEYS_IN_MEMORY = 1 << 17;

/** Follows a column that may become the INDEX. */
export class IndexWatch {
  readonly position: number;
  /** Whether its values have risen strictly, with no null. */
  rises = true;
  private min: number | bigint = Infinity;
  private max: number | bigint = -Infinity;

  constructor(position: number) {
    this.position = position;
  }

  add({ values, nulls }: FixedVector): void {
    if (nulls?.some((mask) => mask !== 0)) this.rises = false;
    if (values.length === 0) return;
    if (this.rises && values[0] > this.max && risesStrictly(values)) {
      if (values[0] < this.min) this.min = values[0];
      this.max = values[values.length - 1];
      return;
    }
    this.rises = false;
    for (const value of values) {
      if (value < this.min) this.min = value;
      if (value > this.max) this.max = value;
    }
  }

  get bounds(): IndexBounds {
    return { min: String(this.min), max: String(this.max), sorted: this.rises };
  }
}

function risesStrictly(values: FixedVector["values"]): boolean {
  for (let row = 1; row < values.length; row++) if (values[row] <= values[row - 1]) return false;
  return true;
}

/** The values of a declared INDEX: a few as they are, many in a file. */
export interface Keys {
  count: number;
  path?: string;
  rest: BigInt64Array[];
}

/** Keeps a declared INDEX's values, because only the end shows whether they must be searched for repeats. */
export class KeyLog {
  readonly keys: Keys = { count: 0, rest: [] };
  private held = 0;
  private readonly newPath: () => string;

  constructor(newPath: () => string) {
    this.newPath = newPath;
  }

  add({ values }: FixedVector): void {
    const { keys } = this;
    const copy = new BigInt64Array(values.length);
    for (let row = 0; row < values.length; row++) copy[row] = BigInt(values[row]);
    keys.rest.push(copy);
    keys.count += values.length;
    this.held += values.length;
    if (this.held < MOST_KEYS_IN_MEMORY) return;
    keys.path ??= this.newPath();
    for (const piece of keys.rest.splice(0)) appendFileSync(keys.path, new Uint8Array(piece.buffer));
    this.held = 0;
  }
}

/** The values that stand more than once, in decimal digits. */
export async function findRepeats(logs: readonly Keys[]): Promise<string[]> {
  const all = new BigInt64Array(logs.reduce((sum, { count }) => sum + count, 0));
  const bytes = new Uint8Array(all.buffer);
  let end = 0;
  for (const { path, rest } of logs) {
    for (const piece of [...(path === undefined ? [] : [readFileSync(path)]), ...rest]) {
      bytes.set(new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength), end);
      end += piece.byteLength;
    }
  }
  all.sort();
  const repeats: string[] = [];
  for (let at = 1; at < all.length && repeats.length <= MAX_REJECTS; at++) {
    if (all[at] === all[at - 1] && all[at] !== all[at - 2]) repeats.push(String(all[at]));
  }
  return repeats;
}

/** Keeps the first row of each repeated INDEX value. The later ones are bad rows, or are skipped if they are copies. */
export class RepeatFilter {
  skipped = 0;
  private readonly firsts: Map<string, { line?: number; text: string } | undefined>;
  private readonly skipsCopies: boolean;

  constructor(repeats: readonly string[], skipsCopies: boolean) {
    this.firsts = new Map(repeats.map((key) => [key, undefined]));
    this.skipsCopies = skipsCopies;
  }

  filter(batch: Batch, position: number, column: string, onBadRow: (fault: Fault) => void): Batch {
    const vector = batch.vectors[position] as FixedVector;
    const dropped = new Set<number>();
    for (let row = 0; row < batch.rowCount; row++) {
      const key = String(vector.values[row]);
      if (!this.firsts.has(key)) continue;
      const first = this.firsts.get(key);
      const line = batch.lines?.[row];
      const text = formatRow(batch, row).join(",");
      if (!first) {
        this.firsts.set(key, { line, text });
        continue;
      }
      dropped.add(row);
      if (this.skipsCopies && text === first.text) this.skipped++;
      else {
        const problem = `is in the INDEX already${first.line === undefined ? "" : `, from line ${first.line}`}`;
        onBadRow({
          line,
          column,
          text,
          value: formatCell(vector, row) ?? "",
          problem,
          fix: "Choose a column of unique values as table.index, or leave it out to get row numbers.",
        });
      }
    }
    return dropRows(batch, dropped);
  }
}
