import type { Batch, FixedVector } from "../../table/batch.ts";
import type { IndexBounds } from "../../table/stored.ts";
import { isLongBelow } from "../segments/integers.ts";
import { wordsOf } from "../segments/sink.ts";

function longsRiseStrictly(values: BigInt64Array): boolean {
  const words = wordsOf(values);
  for (let at = 2; at < words.length; at += 2) if (!isLongBelow(words, at - 2, at)) return false;
  return true;
}

function risesStrictly(values: FixedVector["values"]): boolean {
  if (values instanceof BigInt64Array) return longsRiseStrictly(values);
  for (let row = 1; row < values.length; row++) if (values[row] <= values[row - 1]) return false;
  return true;
}

/** Follows a column that is the INDEX, or may become it. */
export class IndexWatch {
  readonly position: number;
  /** Whether its values have risen strictly, with no null. */
  rises = true;
  #min: number | bigint = Infinity;
  #max: number | bigint = -Infinity;

  constructor(position: number) {
    this.position = position;
  }

  add({ vectors }: Batch): void {
    const { values, nulls } = vectors[this.position] as FixedVector;
    if (nulls?.some((mask) => mask !== 0)) this.rises = false;
    if (values.length === 0) return;
    if (this.rises && values[0] > this.#max && risesStrictly(values)) {
      if (values[0] < this.#min) this.#min = values[0];
      this.#max = values[values.length - 1];
      return;
    }
    this.rises = false;
    for (const value of values) {
      if (value < this.#min) this.#min = value;
      if (value > this.#max) this.#max = value;
    }
  }

  get bounds(): IndexBounds {
    return { min: String(this.#min), max: String(this.#max), sorted: this.rises };
  }
}

/** The bounds of a generated INDEX, as a new segment stores it. */
export function rowNumberBounds(rowCount: number): IndexBounds {
  return { min: "0", max: String(rowCount - 1), sorted: true };
}
