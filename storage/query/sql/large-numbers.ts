// A sum of integers is a HUGEINT in DuckDB, and `1.5` is a DECIMAL. No type of a table holds every such value, so they
// leave DuckDB as text, and a column becomes INT64 or FLOAT64 once all its values are known to fit.
import { type Batch, isNull, type StringVector, valueAt } from "../../../table/batch.ts";
import { convertVector } from "../../../table/conform.ts";
import { formatValue } from "../../../table/format.ts";
import type { DataType } from "../../../table/schema.ts";
import type { SelectedColumn } from "./select.ts";

/** Both INT64 and FLOAT64 give back any number of this many digits. */
const SAFE_DIGITS = 15;

function significantDigits(text: string): string {
  return text.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
}

function fits(text: string, dataType: DataType): boolean {
  if (dataType === "INT64") return BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  return significantDigits(formatValue(Number(text), dataType) as string) === significantDigits(text);
}

function allFit(vector: StringVector, dataType: DataType): boolean {
  for (let row = 0; row + 1 < vector.offsets.length; row++) {
    if (vector.offsets[row + 1] - vector.offsets[row] <= SAFE_DIGITS || isNull(vector, row)) continue;
    if (!fits(valueAt(vector, row) as string, dataType)) return false;
  }
  return true;
}

function unreachable(): never {
  throw new Error("A number that was found to fit its type does not.");
}

/** The types of a result's columns. Show it every batch with `inspect`, and then `convert` each. */
export class LargeNumbers {
  /** Final once every batch has been inspected. */
  readonly dataTypes: DataType[];
  /** The positions of the columns that come as text, and whose values have all fitted so far. */
  #fitting: number[];

  constructor(columns: readonly Omit<SelectedColumn, "name">[]) {
    this.dataTypes = columns.map(({ dataType, narrowType }) => narrowType ?? dataType);
    this.#fitting = [...columns.keys()].filter((at) => columns[at].narrowType !== undefined);
  }

  /** Whether no column awaits conversion, so that batches can be passed on as they come. */
  get isSettled(): boolean {
    return this.#fitting.length === 0;
  }

  /** Gives the positions of the columns that stay text because of this batch. */
  inspect({ vectors }: Batch): number[] {
    const tooLarge = this.#fitting.filter((at) => !allFit(vectors[at] as StringVector, this.dataTypes[at]));
    for (const at of tooLarge) this.dataTypes[at] = "STRING";
    this.#fitting = this.#fitting.filter((at) => this.dataTypes[at] !== "STRING");
    return tooLarge;
  }

  convert(batch: Batch): Batch {
    const vectors = batch.vectors.map((vector, at) => convertVector(vector, this.dataTypes[at], unreachable));
    return { ...batch, vectors };
  }
}
