import type { Cells, Glance } from "./line.ts";

interface ColumnTotals {
  count: number;
  sum: number;
  squares: number;
  least: number;
  most: number;
}

/** Half a unit of a number's last digit, which is as near as its writer can have come. */
function toleranceOf(text: string, number: number): number {
  const [, decimals = "", exponent = 0] = /(?:[.,](\d+))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  return Math.max(0.51 * 10 ** (Number(exponent) - decimals.length), Math.abs(number) * 1e-9);
}

/** The sums of some rows' columns, to know a line that summarises them whatever its label. */
export class Totals {
  rowCount: number;
  private readonly columns: (ColumnTotals | undefined)[];

  /** Starts from those of `earlier`, if there are any. */
  constructor(earlier?: Totals) {
    this.rowCount = earlier?.rowCount ?? 0;
    this.columns = earlier?.columns.map((column) => column && { ...column }) ?? [];
  }

  add({ numbers }: Glance): void {
    this.rowCount++;
    for (let position = 0; position < numbers.length; position++) {
      const number = numbers[position];
      if (!Number.isFinite(number)) continue;
      this.columns[position] ??= { count: 0, sum: 0, squares: 0, least: number, most: number };
      const column = this.columns[position] as ColumnTotals;
      column.count++;
      column.sum += number;
      column.squares += number * number;
      if (number < column.least) column.least = number;
      if (number > column.most) column.most = number;
    }
  }

  /** The shares of a line's numbers that are a sum, mean or spread of their columns, and that are an extreme. */
  match({ numbers, texts }: Cells): { sums: number; extremes: number } {
    let [judged, sums, extremes] = [0, 0, 0];
    for (const [position, number] of numbers.entries()) {
      const column = this.columns[position];
      if (!Number.isFinite(number) || !column || column.count < 2) continue;
      const { count, sum, squares, least, most } = column;
      const tolerance = toleranceOf(texts[position], number);
      const isNear = (other: number): boolean => Math.abs(other - number) <= tolerance;
      const mean = sum / count;
      const variance = (squares - sum * mean) / (count - 1);
      const spread = Math.sqrt(variance);
      const statistics = [mean, variance, spread, spread * Math.sqrt(1 - 1 / count), (100 * spread) / mean];
      judged++;
      // With few digits, or in a column that hardly varies, any value comes near the mean.
      const isTelling = count > 2 && most - least > tolerance * 10;
      if ((isNear(sum) && !isNear(most) && !isNear(least)) || (isTelling && statistics.some(isNear))) sums++;
      else if (least < most && (isNear(least) || isNear(most))) extremes++;
    }
    // One number may agree by chance.
    const chance = judged === 1 && this.rowCount < 4 ? 2 : Math.max(1, judged);
    return { sums: sums / chance, extremes: extremes / chance };
  }
}
