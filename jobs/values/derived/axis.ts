import { readNumber } from "../../../table/read-number.ts";
import { remembered } from "../../../table/remembered.ts";
import { parseUnit, shiftPoint } from "../../../table/units.ts";
import type { Pair } from "../../layout/layout.ts";
import { readQuantity } from "../types/quantities.ts";
import { type Derivation, type Source, wordsOf } from "./derivation.ts";

interface Recipe {
  /** The start and the step, times `scale`. As whole numbers they add up without rounding. */
  start: number;
  step: number;
  scale: number;
  /** The column that numbers the samples. Without one, the rows are counted. */
  counter?: number;
}

interface Setting {
  value: number;
  unit?: string;
  /** Its key speaks of time. */
  isTime: boolean;
}

const START =
  /^(?:(?:x|time|horizontal|h)?(?:start|origin)(?:time)?|x(?:org|zero|0|offset)|t0|(?:h|time)offset|firstx)$/;
const STEP =
  /^(?:(?:x|time|horizontal)?inc(?:r|rement)?|d(?:elta)?[xt]|(?:x|time)(?:step|delta|interval)|sampl(?:e|ing)(?:interval|period)|(?:h|signal)resolution)$/;
const AXIS_UNIT = /^(?:x|h|horizontal)units?$/;
const SPEAKS_OF_TIME = /time|^t0|^d(?:elta)?t|^h|^sampl|^signal/;
const AXIS_NAME = /\b(?:time|zeit|seconds?|t|x|freq(?:uency)?|wavelength)\b/;
const MOST_EXACT_PLACES = 22;

const keyOf = remembered((key: string): string => wordsOf(key.replace(/[([].*/, "")).replaceAll(" ", ""));

function settingOf(pairs: readonly Pair[], keys: RegExp): Setting | undefined {
  for (const pair of pairs) {
    // Above a table of one column no delimiter is known, so `Start,0` has come as free text.
    const [key, given] = pair[0] === "" ? (/^(.*?)[,;\t](.*)/.exec(pair[1])?.slice(1) ?? pair) : pair;
    if (key.length > 40 || !keys.test(keyOf(key))) continue;
    // A value that is repeated for each channel has been joined into a list.
    const [text] = given.trim().split(", ");
    const mark = text.includes(".") ? "." : ",";
    const quantity = readQuantity(text, mark);
    const plain = (quantity ?? readNumber(text, mark))?.plain;
    if (plain === undefined || !Number.isFinite(Number(plain))) continue;
    const unit = parseUnit(quantity?.unit ?? /[([](.+)[)\]]/.exec(key)?.[1] ?? "");
    return { value: shiftPoint(plain, unit?.power ?? 0), unit: unit?.base, isTime: SPEAKS_OF_TIME.test(keyOf(key)) };
  }
  return undefined;
}

function decimalPlaces(value: number): number {
  const [digits, exponent] = value.toExponential().split("e");
  return Math.max(0, (digits.split(".")[1]?.length ?? 0) - Number(exponent));
}

/** Rigol's `X` counts the samples of the whole record, so it need not begin at 0. */
function isCounter({ name, unit, range }: Source): boolean {
  const countsFromZero = /^x$/i.test(name) && (range === undefined || range[0] === 1);
  return countsFromZero || /^sequence$/i.test(unit ?? name);
}

function hasOwnAxis(columns: readonly Source[], start: number, step: number): boolean {
  const [{ range, census }] = columns;
  const end = start + step * ((census.number ?? 0) - 1);
  const isNear = (value: number, wanted: number): boolean => Math.abs(value - wanted) <= Math.abs(step) * 1.5;
  const isAxis = ({ kind, name, unit }: Source): boolean =>
    kind === "time" || (kind === "number" && (AXIS_NAME.test(wordsOf(name)) || parseUnit(unit ?? "")?.base === "s"));
  const runsAlong = range && isNear(range[0], Math.min(start, end)) && isNear(range[1], Math.max(start, end));
  return columns.some(isAxis) || (columns.length > 1 && runsAlong === true);
}

function unitOf(columns: readonly Source[], pairs: readonly Pair[], settings: readonly Setting[]): string | undefined {
  const stated = settings.find(({ unit }) => unit)?.unit ?? pairs.find(([key]) => AXIS_UNIT.test(keyOf(key)))?.[1];
  if (stated) return /^s(?:ec(?:ond)?s?)?$/i.test(stated) ? "s" : stated;
  const isScope = columns.some(({ unit }) => parseUnit(unit ?? "")?.base === "V");
  return isScope || settings.some(({ isTime }) => isTime) ? "s" : undefined;
}

/** A start and a step in the header, as oscilloscopes write them, give the x axis. */
export const axis: Derivation<Recipe> = {
  find(columns, pairs) {
    const step = settingOf(pairs, STEP);
    const start = step && settingOf(pairs, START);
    const filled = columns.filter(({ kind }) => kind !== undefined);
    if (!start || step.value === 0 || filled[0]?.kind !== "number") return [];
    const counter = filled.length > 1 && isCounter(filled[0]) ? filled[0] : undefined;
    if (hasOwnAxis(counter ? filled.slice(1) : filled, start.value, step.value)) return [];
    const places = Math.min(MOST_EXACT_PLACES, Math.max(decimalPlaces(start.value), decimalPlaces(step.value)));
    const [first, each] = [start, step].map(({ value }) => shiftPoint(String(value), places));
    const unit = unitOf(filled, pairs, [start, step]);
    return [
      {
        name: unit === "s" ? "time" : "x",
        dataType: "FLOAT64",
        unit,
        sources: [filled[0].position],
        leads: !counter,
        countsRows: !counter,
        recipe: { start: first, step: each, scale: shiftPoint("1", places), counter: counter?.position },
      },
    ];
  },

  compute({ start, step, scale, counter }, { firstRow, numbersOf }, into) {
    const numbers = counter === undefined ? undefined : numbersOf(counter);
    for (let row = 0; row < into.length; row++)
      into[row] = (start + step * (numbers ? numbers[row] : firstRow + row)) / scale;
  },
};
