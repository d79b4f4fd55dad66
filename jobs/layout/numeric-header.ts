import { coverage, fitOf, isFailedReading } from "./blocks.ts";
import { hasFraction, Look, type SampleRow } from "./sample.ts";
import { isHeaderWord } from "./vocabulary.ts";

const ROWS_COMPARED = 5;
/** Readings do not fall into so long an even series by chance. */
const UNMISTAKABLE_SERIES = 6;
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

function isSorted(numbers: readonly number[]): boolean {
  const direction = numbers[1] - numbers[0];
  return numbers.every((number, at) => at === 0 || (number - numbers[at - 1]) * direction > 0);
}

/** Whether the row is nothing but 1, 2, 3 and so on, from 0 or 1. */
export function isNumbering(row: SampleRow): boolean {
  const numbers = numbersOf(row);
  const isRun = numbers.every((number, at) => number === numbers[0] + at);
  return row.filled > 2 && numbers.length === row.filled && (numbers[0] === 0 || numbers[0] === 1) && isRun;
}

/** Whether the row's values are whole numbers that rise by one, or are all the same but for zero. */
export function holdsCounts(row: SampleRow): boolean {
  const numbers = numbersOf(row);
  const step = numbers[1] - numbers[0];
  if (!(step === 1 || (step === 0 && numbers[0] > 0)) || row.cells.some(hasFraction) || row.looks.includes(Look.TIME))
    return false;
  return numbers.every((number, at) => number === numbers[0] + at * step);
}

function areYears(numbers: readonly number[]): boolean {
  return numbers.every((number) => Number.isInteger(number) && number >= 1900 && number <= 2100);
}

/** Whether a row of numbers names the rows below it, as channels, years and wavelengths do. */
export function isNumericHeader(row: SampleRow, below: readonly SampleRow[], looks: readonly number[]): boolean {
  const numbers = numbersOf(row);
  if (below.length === 0 || numbers.length < 2 || coverage(row, looks) < 0.5) return false;
  const others = below.slice(0, ROWS_COMPARED).map((other) => numbersOf(other).slice(-numbers.length));
  const isOverFractions =
    !row.cells.some(hasFraction) && below.every(({ cells, extent }) => hasFraction(cells[extent - 1]));
  const hasHeaderWord = row.looks[row.first] === Look.WORD && isHeaderWord(row.cells[row.first]);
  if (hasHeaderWord && isOverFractions && !below.some(({ cells }) => isHeaderWord(cells[row.first] ?? ""))) return true;
  const hasEmptyCorner = row.first > below[0].first;
  // The axis of a matrix need not be even.
  if (hasEmptyCorner && numbers.length >= UNMISTAKABLE_SERIES && isSorted(numbers) && !others.some(isSorted))
    return true;
  if (!isSeries(numbers)) return false;
  if (areYears(numbers) && !others.some(areYears)) return true;
  if (others.every(isSeries)) return false;
  if (numbers.length >= UNMISTAKABLE_SERIES && numbers.every(Number.isInteger)) return true;
  const hasNames = fitOf(row, looks).misfits > 0 && !isFailedReading(row, looks);
  const isAxis = hasEmptyCorner && !row.looks.includes(Look.TIME);
  return isAxis || hasHeaderWord || hasNames || (numbers.length > 2 && isOverFractions);
}
