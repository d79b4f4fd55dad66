import { coverage } from "./blocks.ts";
import { Look, type SampleRow } from "./sample.ts";
import { isHeaderWord } from "./vocabulary.ts";

const ROWS_COMPARED = 5;
/** Wavelengths are spaced almost evenly. */
const STEP_TOLERANCE = 0.05;

function numbersOf(row: SampleRow): number[] {
  return row.cells.filter((_, at) => row.looks[at] === Look.NUMBER).map((cell) => Number(cell.replace(",", ".")));
}

function isSeries(numbers: readonly number[]): boolean {
  const step = numbers[1] - numbers[0];
  // Any two numbers are a series, so two must be neighbours to stand out.
  if (numbers.length < 3) return Math.abs(step) === 1;
  const isEven = (number: number, at: number): boolean =>
    at === 0 || Math.abs(number - numbers[at - 1] - step) <= Math.abs(step) * STEP_TOLERANCE;
  return step !== 0 && numbers.every(isEven);
}

/** Whether a row of numbers names the rows below it, as channels, years and wavelengths do. */
export function isNumericHeader(row: SampleRow, below: readonly SampleRow[], looks: readonly number[]): boolean {
  const numbers = numbersOf(row);
  if (below.length === 0 || coverage(row, looks) < 0.5 || !isSeries(numbers)) return false;
  if (below.slice(0, ROWS_COMPARED).every((other) => isSeries(numbersOf(other).slice(-numbers.length)))) return false;
  const corner = row.looks[row.first] === Look.WORD ? row.cells[row.first] : undefined;
  if (row.first > below[0].first) return true;
  if (corner !== undefined && (isHeaderWord(corner) || looks[row.first] !== Look.WORD)) return true;
  if (numbers.every((number) => Number.isInteger(number) && number >= 1900 && number <= 2100)) return true;
  const hasFraction = (cell: string): boolean => /[.,]/.test(cell);
  return (
    numbers.length > 2 &&
    !row.cells.some(hasFraction) &&
    below.every(({ cells, extent }) => hasFraction(cells[extent - 1]))
  );
}
