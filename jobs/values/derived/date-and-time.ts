import { remembered } from "../../../table/remembered.ts";
import { ClockScanner } from "../../../table/scan-clock.ts";
import { scanDuration } from "../../../table/scan-duration.ts";
import { fullYear, isDate } from "../../../table/scan-time.ts";
import { Trait } from "../../../table/traits.ts";
import { type Derivation, type Derived, isMostly, type Rows, type Source, wordsOf } from "./derivation.ts";

const COLON = 58;
const DAY_MS = 86_400_000;
const SERIAL_EPOCH = Date.UTC(1899, 11, 30);

/** The parts that stand in columns of numbers: their names, and the least and greatest values that they may have. */
const PARTS = {
  year: [/^(?:years?|yr|yy|yyyy|jahr|année|annee|año|anno|ano)$/, 0, 2999],
  month: [/^(?:months?|mon?|mm|mth|mnth|monat|mois|mes|mese)$/, 1, 12],
  day: [/^(?:days?|dd|dy|da|day of month|tag|jour|día|dia|giorno)$/, 1, 31],
  dayOfYear: [/^(?:doy|day of (?:the )?year|dayofyear|[jy] ?day|julian(?: ?day)?|day(?: rtm)?|ddd)$/, 1, 366],
  /** `20260314` */
  compactDate: [/^(?:date|datum|yyyymmdd)$/, 19000101, 20991231],
  /** `46095`: a spreadsheet's date that has lost its format, from 1990 to 2050. */
  serialDate: [/^(?:date|datum)$/, 32874, 54789],
  hour: [/^(?:hours?|hr|hh|h|stunde|heure|hora|ora)$/, 0, 24],
  minute: [/^(?:minutes?|mins?|mn|mm|mi|minuto)$/, 0, 59],
  second: [/^(?:seconds?|secs?|ss|sekunde|seconde|segundo)$/, 0, 61],
  millisecond: [/^(?:milli ?seconds?|millis|msec|ms)$/, 0, 999],
  /** `1430`, as Campbell loggers write it. */
  hourAndMinute: [/^(?:hhmm|hr ?min|hour ?minute(?: rtm)?)$/, 0, 2400],
} as const;

type Part = keyof typeof PARTS;

/** The position of the column that gives each part. */
type Recipe = Partial<Record<Part | "date" | "clock" | "halfOfDay", number>>;

const PART_NAME = new RegExp(
  Object.values(PARTS)
    .map(([name]) => name.source)
    .join("|"),
);
const DURATION_NAME =
  /dur[aée]|dauer|elapsed|total|period|interval|remain|\b(?:run|up|lap|test|step|cycle|wait|hold|down|on|off) ?time/;
const MILLISECONDS = { hour: 3_600_000, minute: 60_000, second: 1000, millisecond: 1 } as const;
const clocks = new ClockScanner();

/** A name without its unit or zone: `Hour (UTC)` is `hour`. */
const partNameOf = remembered((name) =>
  wordsOf(name.replace(/(?<=.)[([].*/, "")).replace(/ (?:utc|gmt|local|lst)$/, ""),
);

function isPart(column: Source | undefined, part: Part): column is Source {
  if (column?.kind !== "number") return false;
  const [name, least, greatest] = PARTS[part];
  const [low, high] = column.range ?? [0, 0];
  const isWhole = part === "second" || part === "hour" || (Number.isInteger(low) && Number.isInteger(high));
  const isYear = part !== "year" || high < 100 || low >= 1000;
  return low >= least && high <= greatest && isWhole && isYear && name.test(partNameOf(column.name));
}

/** Dates whose order is in doubt are text, and give nothing until it is settled. */
function isDateColumn({ conversion, traits }: Source): boolean {
  return conversion.dataType === "TIMESTAMP" && !(traits & (Trait.TIME_OF_DAY | Trait.ZONED | Trait.SUB_MILLISECOND));
}

function isClockColumn(column: Source | undefined): column is Source {
  if (column?.kind !== "text" || column.census.duration) return false;
  return isMostly(column, "clock", "time of day") && !DURATION_NAME.test(wordsOf(column.name));
}

/** The year, month and day may stand in any order, but the first that fits is taken: a later `mm` is the minute. */
function calendarParts(columns: readonly Source[]): Recipe | undefined {
  if (!columns.some((column) => column.range && isPart(column, "year"))) return undefined;
  const [year, month, day, dayOfYear] = (["year", "month", "day", "dayOfYear"] as const).map(
    (part) => columns.find((column) => isPart(column, part))?.position,
  );
  if (year === undefined) return undefined;
  const hour = columns.find((column) => isPart(column, "hour"))?.position ?? Number.NaN;
  const monthAt = columns.find(({ name }) => PARTS.month[0].test(partNameOf(name)))?.position;
  if (monthAt === undefined || monthAt === hour + 1) return dayOfYear === undefined ? undefined : { year, dayOfYear };
  return month === monthAt && day !== undefined ? { year, month, day } : undefined;
}

/**
 * The time of day that goes with a date whose last column is `last`. `dateCount` counts this date and those to its
 * right, or is 0 once an earlier date has gone without a time. The parts of a time must follow one another.
 */
function timeParts(columns: Map<number, Source>, last: number, dateCount: number): Recipe {
  const find = (fits: (column: Source | undefined) => boolean): number | undefined => {
    // Where there are as many times as dates, they go together in their order, wherever they stand.
    const all = [...columns.values()].filter(fits);
    return all.length === dateCount ? all[0]?.position : all.find(({ position }) => position === last + 1)?.position;
  };
  const recipe: Recipe = {};
  const follow = (after: number, parts: readonly Part[]): Recipe => {
    for (const [at, part] of parts.entries()) {
      if (!isPart(columns.get(after + 1 + at), part)) break;
      recipe[part] = after + 1 + at;
    }
    return recipe;
  };
  const clock = find(isClockColumn);
  if (clock !== undefined) {
    const next = columns.get(clock + 1);
    if (next && isMostly(next, "half of day")) return { clock, halfOfDay: next.position };
    return { clock, ...follow(clock, ["millisecond"]) };
  }
  const hourAndMinute = find((column) => isPart(column, "hourAndMinute"));
  if (hourAndMinute !== undefined) return { hourAndMinute, ...follow(hourAndMinute, ["second"]) };
  // `Hours` beside a date are hours worked.
  const hour = find((column) => isPart(column, "hour") && partNameOf(column.name) !== "hours");
  return hour === undefined ? {} : { hour, ...follow(hour, ["minute", "second", "millisecond"]) };
}

function computeDays(recipe: Recipe, { numbersOf }: Rows, into: Float64Array): void {
  const { date, serialDate, compactDate, year, month, day, dayOfYear } = recipe;
  if (date !== undefined) {
    into.set(numbersOf(date));
    return;
  }
  if (serialDate !== undefined) {
    // A date's cell may hide a time of day in its fraction. The time's own column counts.
    into.set(numbersOf(serialDate).map((days) => (days > 0 ? SERIAL_EPOCH + Math.floor(days) * DAY_MS : Number.NaN)));
    return;
  }
  const [years, months, days] = [compactDate ?? year, month, day ?? dayOfYear].map((position) =>
    position === undefined ? undefined : numbersOf(position),
  ) as [Float64Array, Float64Array?, Float64Array?];
  // Neighbouring rows share their day, and `Date.UTC` is slow.
  let lastKey = Number.NaN;
  let lastDay = Number.NaN;
  for (let row = 0; row < into.length; row++) {
    const key = days ? years[row] * 1e5 + (months ? months[row] * 1000 : 0) + days[row] : years[row];
    if (key !== lastKey) {
      lastKey = key;
      lastDay = days
        ? midnightOf(years[row], months?.[row], days[row])
        : midnightOf(Math.floor(key / 1e4), Math.floor(key / 100) % 100, key % 100);
    }
    into[row] = lastDay;
  }
}

/** Without a month, `day` counts from the start of the year. NaN if there is no such day. */
function midnightOf(givenYear: number, month: number | undefined, day: number): number {
  const year = givenYear < 100 ? fullYear(givenYear) : givenYear;
  const isDay = month === undefined ? day >= 1 && day <= (isDate(year, 2, 29) ? 366 : 365) : isDate(year, month, day);
  return isDay && Number.isInteger(year + day + (month ?? 0)) ? Date.UTC(year, (month ?? 1) - 1, day) : Number.NaN;
}

function timeOfDay(text: Buffer, start: number, end: number): number {
  // The usual `hh:mm:ss.sss` is quicker to read as a duration.
  const seconds = text[start + 2] === COLON && text[start + 5] === COLON ? scanDuration(text, start, end) : Number.NaN;
  if (seconds < DAY_MS / 1000) return wholeMilliseconds(seconds * 1000);
  return clocks.scanTimeOfDay(text, start, end) ? clocks.milliseconds : Number.NaN;
}

/** As a double, 7.1 seconds may lie just below 7,100 milliseconds. */
function wholeMilliseconds(milliseconds: number): number {
  return Math.floor(milliseconds + 1e-7);
}

function addClock(clock: number, halfOfDay: number | undefined, { builder }: Rows, into: Float64Array): void {
  const { text, spans, nulls, capacity } = builder;
  for (let row = 0, slot = clock * capacity; row < into.length; row++, slot++) {
    let time = nulls[slot] === 0 ? timeOfDay(text, spans[slot * 2], spans[slot * 2 + 1]) : Number.NaN;
    if (halfOfDay !== undefined) {
      const half = halfOfDay * capacity + row;
      const isAfternoon = (text[spans[half * 2]] | 32) === 112;
      time = nulls[half] ? Number.NaN : (time % (DAY_MS / 2)) + (isAfternoon ? DAY_MS / 2 : 0);
    }
    into[row] += time;
  }
}

/** A date and a time of day in columns of their own, or the year, month, day, hour and minute. */
export const dateAndTime: Derivation<Recipe> = {
  watches: (name) => PART_NAME.test(partNameOf(name)),

  find(columns) {
    const wholeDates = columns.flatMap((column): Recipe[] => {
      if (isDateColumn(column)) return [{ date: column.position }];
      const part = (["compactDate", "serialDate"] as const).find((tried) => isPart(column, tried));
      return part ? [{ [part]: column.position }] : [];
    });
    const inParts = wholeDates.length === 0 && calendarParts(columns);
    const dates = inParts ? [inParts] : wholeDates;
    const free = new Map(dates.length > 0 ? columns.map((column) => [column.position, column]) : []);
    let isInStep = true;
    return dates.flatMap((date, at): Derived<Recipe>[] => {
      const own = Object.values(date);
      for (const position of own) free.delete(position);
      const time = timeParts(free, Math.max(...own), isInStep ? dates.length - at : 0);
      const recipe = { ...date, ...time };
      const sources = Object.values(recipe).sort((a, b) => a - b);
      isInStep &&= sources.length > own.length;
      if (sources.length === 1) return [];
      const isZoned = (free.get(time.clock ?? -1)?.traits ?? 0) & Trait.ZONED;
      for (const position of sources) free.delete(position);
      return [{ name: "timestamp", dataType: "TIMESTAMP", sources, leads: true, isLocal: !isZoned, recipe }];
    });
  },

  compute(recipe, rows, into) {
    computeDays(recipe, rows, into);
    if (recipe.clock !== undefined) addClock(recipe.clock, recipe.halfOfDay, rows, into);
    if (recipe.hourAndMinute !== undefined) {
      const numbers = rows.numbersOf(recipe.hourAndMinute);
      for (let row = 0; row < into.length; row++) {
        const minute = numbers[row] % 100;
        into[row] +=
          minute < 60 ? wholeMilliseconds((Math.floor(numbers[row] / 100) * 60 + minute) * 60_000) : Number.NaN;
      }
    }
    for (const [part, milliseconds] of Object.entries(MILLISECONDS)) {
      const position = recipe[part as Part];
      if (position === undefined) continue;
      const numbers = rows.numbersOf(position);
      for (let row = 0; row < into.length; row++) into[row] += wholeMilliseconds(numbers[row] * milliseconds);
    }
  },
};
