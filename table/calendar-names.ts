import { remembered } from "./remembered.ts";

/** Croatian is left out, because its months have the names of other months in Czech and Polish. */
const LANGUAGES = "de de-AT fr es it pt nl sv da nb fi pl cs sk hu ro tr ru uk el id".split(" ");
const SHORTEST_NAME = 3;
const MONTH_STARTS = Array.from({ length: 12 }, (_, month) => Date.UTC(2001, month));
const WEEK = Array.from({ length: 7 }, (_, day) => Date.UTC(2001, 0, day + 1));
/** Windows writes March so in German. */
const OTHER_MONTHS: [string, number][] = [["mrz", 3]];

/** Names by their number from 1. A name that two languages use for different numbers has 0. */
type Numbered = Map<string, number>;

let months: Numbered | undefined;
let weekdays: Numbered | undefined;

/** People leave out accents and the point of an abbreviation. */
function keyOf(name: string): string {
  return name
    .toLowerCase()
    .normalize("NFD")
    .replace(/\p{M}|\.$/gu, "");
}

function namesOf(field: "month" | "weekday", dates: readonly number[]): Numbered {
  const [written, cut]: Numbered[] = [new Map(), new Map()];
  const add = (names: Numbered, key: string, number: number): void => {
    if (key.length >= 2) names.set(key, (names.get(key) ?? number) === number ? number : 0);
  };
  // Slavic languages and Finnish inflect a month that follows its day.
  const styles = ["long", "short"].flatMap((width) => [{ [field]: width }, { [field]: width, day: "numeric" }]);
  for (const language of LANGUAGES) {
    for (const style of styles) {
      const format = new Intl.DateTimeFormat(language, { timeZone: "UTC", ...style } as Intl.DateTimeFormatOptions);
      for (const [at, date] of dates.entries()) {
        const key = keyOf(format.formatToParts(date).find(({ type }) => type === field)?.value ?? "");
        add(written, key, at + 1);
        add(cut, key.slice(0, SHORTEST_NAME), at + 1);
      }
    }
  }
  return new Map([...cut, ...written]);
}

/** The month, from 1, that has this name in one of the common languages, or 0. The first call loads them all. */
export const monthNamed = remembered((name: string): number => {
  if (name.length < SHORTEST_NAME || /\P{L}/u.test(keyOf(name))) return 0;
  months ??= new Map([...namesOf("month", MONTH_STARTS), ...OTHER_MONTHS]);
  return months.get(keyOf(name)) ?? 0;
});

export const isWeekdayName = remembered((name: string): boolean => {
  weekdays ??= namesOf("weekday", WEEK);
  return weekdays.has(keyOf(name));
});
