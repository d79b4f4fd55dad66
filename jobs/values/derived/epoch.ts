import { isDate } from "../../../table/scan-time.ts";
import { prefixShift } from "../../../table/units.ts";
import { type Derivation, type Derived, type Source, wordsOf } from "./derivation.ts";

interface Recipe {
  position: number;
  /** The column counts seconds times ten to this power. */
  power: number;
}

const TIME_NAME =
  /\b(?:(?:unix|epoch|date|sys|log)?time(?:stamp)?|t|ts|stamp|epoch|unix|posix|utc|date|zeit(?:stempel)?|created|updated|modified)\b|\bat$/;
const DURATION_NAME = /\b(?:elapsed|duration|delta|uptime|boot|run|cpu|monotonic|gps|relative)\b/;
/** Narrow enough to leave out the seconds since 1904 that LabVIEW writes. */
const FIRST_SECOND = Date.UTC(1990, 0) / 1000;
const LAST_SECOND = Date.UTC(2050, 0) / 1000;
const POWERS = [0, 3, 6, 9];

function isTimeName(name: string): boolean {
  const words = wordsOf(name);
  return TIME_NAME.test(words) && !DURATION_NAME.test(words);
}

/** `2026031409` is an hour of a day in 2026, and not a second in 2034. */
function spellsDateAndHour(number: number): boolean {
  const [year, month, day] = [1e6, 1e4, 100].map((scale) => Math.floor(number / scale));
  return year >= 1950 && year <= 2099 && isDate(year, month % 100, day % 100) && number % 100 <= 24;
}

function powerOf({ range, unit }: Source): number | undefined {
  if (!range || range.every(spellsDateAndHour)) return undefined;
  const [low, high] = range;
  const power = POWERS.find((tried) => low >= FIRST_SECOND * 10 ** tried && high < LAST_SECOND * 10 ** tried);
  // 1.5e9 under `time_us` are the 25 minutes since a start.
  const stated = unit === undefined ? undefined : prefixShift("s", unit);
  return stated === undefined || stated === power ? power : undefined;
}

/** Cuts `count + rest` to milliseconds, exactly, though nanoseconds since 1970 are past what a double holds. */
function millisecondsOf(count: number, rest: number, perMillisecond: number): number {
  const guess = Math.floor(count / perMillisecond);
  const high = Math.floor(guess / 2 ** 20) * 2 ** 20;
  const left = count - high * perMillisecond - (guess - high) * perMillisecond + rest;
  return guess + Math.floor(left / perMillisecond);
}

/** Seconds, milli-, micro- or nanoseconds since 1970, under a time's name. */
export const epoch: Derivation<Recipe> = {
  watches: isTimeName,

  find: (columns) =>
    columns.flatMap((column): Derived<Recipe>[] => {
      const { name, position, kind, conversion } = column;
      const power = kind === "number" && conversion.dataType !== "STRING" ? powerOf(column) : undefined;
      if (power === undefined || !isTimeName(name)) return [];
      return [{ name: `${name} (UTC)`, dataType: "TIMESTAMP", sources: [position], recipe: { position, power } }];
    }),

  compute({ position, power }, { builder, numbersOf }, into) {
    const counts = numbersOf(position);
    const { rests, capacity } = builder;
    const [first, last, perMillisecond] = [FIRST_SECOND * 10 ** power, LAST_SECOND * 10 ** power, 10 ** (power - 3)];
    for (let row = 0; row < into.length; row++) {
      const count = counts[row];
      const rest = count > Number.MAX_SAFE_INTEGER && rests.length > 0 ? rests[position * capacity + row] : 0;
      if (!(count >= first && count < last)) into[row] = Number.NaN;
      // As a double, the fraction .123 of a second may lie just below .123.
      else if (power === 0) into[row] = Math.floor(count * 1000 + 0.0005);
      else into[row] = power === 3 ? Math.floor(count) : millisecondsOf(count, rest, perMillisecond);
    }
  },
};
