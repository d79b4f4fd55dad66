// What steps do with the columns that the reader generates: `NAME (text)`, and times derived from other columns.
import { concatVectors, isNull, type TableStream, takeVector, type Vector, vectorLength } from "../../table/batch.ts";
import { type Field, isDerived, isGenerated } from "../../table/schema.ts";
import { cellText } from "./cell-text.ts";

export function holdsOddCells(field: Field): boolean {
  return isGenerated(field) && field.properties.textOf !== undefined;
}

/** The positions of the columns that are neither derived nor a `NAME (text)`. */
export function ownPositions(schema: readonly Field[]): number[] {
  return [...schema.keys()].filter((at) => !isDerived(schema[at]) && !holdsOddCells(schema[at]));
}

/** By the position of each column that has odd cells, the position of its `NAME (text)`. */
export function textPositions(schema: readonly Field[]): Map<number, number> {
  const positions = new Map(schema.map(({ name }, position) => [name, position]));
  const pairs = schema.flatMap((field, at): [number, number][] => {
    const owner = holdsOddCells(field) ? positions.get(field.properties.textOf) : undefined;
    return owner === undefined ? [] : [[owner, at]];
  });
  return new Map(pairs);
}

/** A column as text, with its odd cells back in their places. */
export function withOddCells(values: Vector, oddCells: Vector): Vector {
  const length = vectorLength(values);
  const rows = Int32Array.from({ length }, (_, row) => (isNull(oddCells, row) ? row : length + row));
  return takeVector(concatVectors([cellText(values), oddCells]), rows);
}

/**
 * For a step that makes a row of each cell. Derived columns would say the same twice, and are left out unless `named`.
 * Odd cells come last, so that a column has the same number in every file.
 */
export function ownCellsFirst(input: TableStream, named: readonly (string | undefined)[]): TableStream {
  const { schema } = input;
  const kept = [...schema.keys()].filter((at) => !isDerived(schema[at]) || named.includes(schema[at].name));
  const order = kept.toSorted((a, b) => Number(holdsOddCells(schema[a])) - Number(holdsOddCells(schema[b])));
  async function* reordered(): TableStream["batches"] {
    for await (const batch of input.batches) yield { ...batch, vectors: order.map((at) => batch.vectors[at]) };
  }
  return { schema: order.map((at) => schema[at]), batches: reordered() };
}
