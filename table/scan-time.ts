import { isWeekdayName, monthNamed } from "./calendar-names.ts";
import * as clockScanner from "./scan-clock.ts";
import { ClockScanner } from "./scan-clock.ts";
import { Trait } from "./traits.ts";

export type DateOrder = "DMY" | "MDY" | "YMD";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { isDigit, isLetter, pair } = clockScanner;
const { TIME, DAY_FIRST, MONTH_FIRST, EITHER_FIRST, YEAR_EITHER_END, YEAR_USUALLY_LAST, YEAR_LAST } = Trait;
const { ZONED, TIME_OF_DAY } = Trait;
const CR = 13;
const SPACE = 32;
const COMMA = 44;
const DASH = 45;
const POINT = 46;
const SLASH = 47;
const COLON = 58;
const LONGEST_RECALLED = 32;
const DAY_MS = 86_400_000;
const FIRST_SHORT_YEAR_OF_1900S = 69;
const MONTH_DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
const LONGEST_NAME_BYTES = 24;
/** As in `15 de agosto de 2026`. */
const OF = new TextEncoder().encode("de ");
const decoder = new TextDecoder();
const [YEAR_SIGN, MONTH_SIGN, DAY_SIGN] = ["年", "月", "日"].map((sign) => new TextEncoder().encode(sign));

/**
 * The one parser of dates and times. It works on bytes and keeps its result in its fields, so that a cell costs no
 * string or object.
 */
export class TimeScanner extends ClockScanner {
  /** The outer numbers of a date like `26/07/17`. */
  firstNumber = 0;
  lastNumber = 0;

  private year = 0;
  private month = 0;
  private day = 0;
  private cachedDate = -1;
  private cachedDays = 0;
  /** The bytes of the date that `year`, `month` and `day` hold, and all else that its meaning rests on. */
  private readonly last = {
    firstNumber: 0,
    lastNumber: 0,
    bytes: new Uint8Array(LONGEST_RECALLED),
    length: 0,
    next: 0,
    stop: 0,
    order: "",
    traits: 0,
  };

  /**
   * Reads a time at `start` and returns where it ends, or -1. It never passes `limit` or a `stop` byte. A date that
   * is valid only in another order than `order` is read in that one, and its traits say so.
   */
  scan(bytes: Uint8Array, start: number, limit: number, order: DateOrder, stop: number): number {
    this.traits = TIME;
    this.nanoseconds = 0;
    this.offset = 0;
    this.minuteAt = -1;
    const end = start + 10 <= limit ? this.scanIso(bytes, start, limit, stop) : -1;
    if (end >= 0) return end;
    this.bytes = bytes;
    this.at = start;
    this.limit = limit;
    this.stop = stop;
    this.milliseconds = 0;
    const clockLeads = bytes[start + 1] === COLON || bytes[start + 2] === COLON;
    if (clockLeads && !(this.clock() && this.gapBeforeClock())) return -1;
    if (!this.recallDate(order) && !this.readDate(order)) return -1;
    const afterDate = this.at;
    if (!clockLeads && !(this.gapBeforeClock() && this.clock())) {
      this.at = afterDate;
      this.milliseconds = 0;
      this.nanoseconds = 0;
    }
    // "Mon Jan  2 15:04:05 2006" has its year last.
    if (this.year < 0 && !(this.spaces() && this.takeYear() && this.digits === 4)) return -1;
    if (!isDate(this.year, this.month, this.day)) return -1;
    this.milliseconds += this.daysSince1970(this.year, this.month, this.day) * DAY_MS;
    return this.at;
  }

  /** The fast path, for `2026-01-02[T03:04:05[.678][Z]]` before a byte that cannot continue it. */
  private scanIso(bytes: Uint8Array, start: number, limit: number, stop: number): number {
    if (bytes[start + 4] !== DASH || bytes[start + 7] !== DASH || stop === DASH) return -1;
    const century = pair(bytes, start);
    const year = pair(bytes, start + 2);
    const month = pair(bytes, start + 5);
    const day = pair(bytes, start + 8);
    if ((century | year | month | day) < 0) return -1;
    if (((century * 100 + year) * 100 + month) * 100 + day !== this.cachedDate) {
      if (!isDate(century * 100 + year, month, day)) return -1;
      this.daysSince1970(century * 100 + year, month, day);
    }
    const between = bytes[start + 10];
    if (start + 10 === limit || between === stop || between <= CR) {
      this.milliseconds = this.cachedDays * DAY_MS;
      return start + 10;
    }
    if (start + 19 > limit || (between !== 84 && between !== SPACE)) return -1;
    if (bytes[start + 13] !== COLON || bytes[start + 16] !== COLON) return -1;
    const hour = pair(bytes, start + 11);
    const minute = pair(bytes, start + 14);
    const second = pair(bytes, start + 17);
    if ((hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59) return -1;
    let at = start + 19;
    let milliseconds = 0;
    if (at + 4 <= limit && bytes[at] === POINT) {
      const hundredths = pair(bytes, at + 1);
      const last = bytes[at + 3] - 48;
      if (hundredths < 0 || last < 0 || last > 9) return -1;
      milliseconds = hundredths * 10 + last;
      at += 4;
    }
    const zoned = at < limit && bytes[at] === 90;
    if (zoned) at++;
    if (at < limit && bytes[at] !== stop && bytes[at] > CR && bytes[at] !== 34) return -1;
    this.minuteAt = start + 14;
    const inDay = ((hour * 60 + minute) * 60 + second) * 1000 + milliseconds;
    this.traits = TIME | (zoned ? ZONED : 0) | (inDay === 0 ? 0 : TIME_OF_DAY);
    this.milliseconds = this.cachedDays * DAY_MS + inDay;
    return at;
  }

  private daysSince1970(year: number, month: number, day: number): number {
    const date = (year * 100 + month) * 100 + day;
    if (date !== this.cachedDate) {
      this.cachedDate = date;
      // Date.UTC reads the years 0 to 99 as 1900 to 1999; the calendar repeats every 146,097 days.
      this.cachedDays = (Date.UTC(year + 400, month - 1, day) / DAY_MS - 146_097) | 0;
    }
    return this.cachedDays;
  }

  /** Neighbouring rows share their date, so its bytes need only be compared. */
  private recallDate(order: DateOrder): boolean {
    const { last, bytes, at: start } = this;
    const { length, bytes: known } = last;
    if (length === 0 || start + length > this.limit || order !== last.order || this.stop !== last.stop) return false;
    for (let at = 0; at < length; at++) if (bytes[start + at] !== known[at]) return false;
    this.at = start + length;
    if (this.peek() !== last.next) {
      this.at = start;
      return false;
    }
    this.traits |= last.traits;
    this.firstNumber = last.firstNumber;
    this.lastNumber = last.lastNumber;
    return true;
  }

  private readDate(order: DateOrder): boolean {
    const { last, bytes, at: start, traits } = this;
    last.length = 0;
    this.traits = 0;
    const isRead = this.date(order);
    last.traits = this.traits;
    this.traits |= traits;
    // A date with its year last, or of eight digits, is known for one only by the time that follows it.
    if (!isRead || this.year < 0 || this.digits === 8 || this.at - start > LONGEST_RECALLED) return isRead;
    for (let at = start; at < this.at; at++) last.bytes[last.length++] = bytes[at];
    last.next = this.peek();
    last.stop = this.stop;
    last.order = order;
    last.firstNumber = this.firstNumber;
    last.lastNumber = this.lastNumber;
    return true;
  }

  private takeYear(): boolean {
    const year = this.number(5);
    this.year = this.digits === 2 ? fullYear(year) : year;
    return this.digits === 2 || this.digits === 4;
  }

  private date(order: DateOrder): boolean {
    if (!startsWord(this.peek())) return this.dateFromNumber(order);
    const start = this.at;
    const isEnglishWeekday = this.name(WEEKDAYS) > 0 && !startsWord(this.peek());
    this.at = start;
    if (!isEnglishWeekday && this.dateFromMonthName()) return true;
    this.at = start;
    const end = this.word();
    this.take(POINT);
    this.take(COMMA);
    if (!this.spaces() && !isEnglishWeekday) return false;
    const isDated = startsWord(this.peek()) ? this.dateFromMonthName() : this.dateFromNumber(order);
    return isDated && (isEnglishWeekday || isWeekdayName(decoder.decode(this.bytes.subarray(start, end))));
  }

  /** Moves past a word, and returns where it ends. */
  private word(): number {
    const limit = Math.min(this.limit, this.at + LONGEST_NAME_BYTES);
    while (this.at < limit && startsWord(this.bytes[this.at])) this.at++;
    return this.at;
  }

  /**
   * The month that the word from `start` to `end` names, or 0. Call it last, when the rest has shown to be a date,
   * because other languages than English are slow to load.
   */
  private monthAt(start: number, end: number, hasFullYear: boolean): number {
    const { at } = this;
    this.at = start;
    const english = this.name(MONTHS);
    const isEnglish = this.at === end;
    this.at = at;
    if (isEnglish) return english;
    const name = decoder.decode(this.bytes.subarray(start, end));
    // `01-LED-10` is a part number, though `led` is a month in Czech.
    return hasFullYear || name !== name.toUpperCase() ? monthNamed(name) : 0;
  }

  private dateFromNumber(order: DateOrder): boolean {
    const first = this.number(9);
    const firstDigits = this.digits;
    if (firstDigits === 8) return this.compactDate(first);
    if (firstDigits !== 4 && firstDigits !== 2 && firstDigits !== 1) return false;
    if (firstDigits === 4 && this.peek() > 127) return this.dateWithSigns(first);
    const separator = this.peek();
    const marked = separator === DASH || separator === SLASH || separator === POINT;
    if (marked) this.at++;
    const spaced = this.spaces();
    if (startsWord(this.peek())) return this.dateAroundMonthName(first, firstDigits === 4 || order === "YMD");
    if (!marked || (spaced && separator !== POINT)) return false;
    const middle = this.number(2);
    const middleDigits = this.digits;
    if (middleDigits === 0 || !this.take(separator)) return false;
    if (spaced) this.spaces();
    if (firstDigits === 4) return this.setDate(first, middle, this.number(3)) && this.digits <= 2;
    if (!this.takeYear()) return false;
    const shortYear = this.digits === 2;
    // 1.2.10 is a version, unless a time of day follows.
    if (shortYear && separator === POINT && firstDigits + middleDigits < 4 && this.peek() !== SPACE) return false;
    return this.orderDate(first, middle, shortYear && firstDigits === 2, separator, order);
  }

  private orderDate(first: number, middle: number, yearMayLead: boolean, separator: number, order: DateOrder): boolean {
    const dayFirst = isDate(this.year, middle, first);
    const monthFirst = isDate(this.year, first, middle);
    const last = this.year % 100;
    if (yearMayLead && isDate(fullYear(first), middle, last)) {
      if ((dayFirst || monthFirst) && first !== last)
        this.traits |= separator === POINT ? YEAR_USUALLY_LAST : YEAR_EITHER_END;
      this.firstNumber = first;
      this.lastNumber = last;
      if (order === "YMD") return this.setDate(fullYear(first), middle, last);
    } else this.traits |= YEAR_LAST;
    if (dayFirst !== monthFirst) this.traits |= dayFirst ? DAY_FIRST : MONTH_FIRST;
    // No country writes the month first with points, so such a date is in doubt only if others show that order.
    else if (first !== middle && separator !== POINT) this.traits |= EITHER_FIRST;
    const asDayFirst = dayFirst && !(monthFirst && order === "MDY");
    return asDayFirst ? this.setDate(this.year, middle, first) : this.setDate(this.year, first, middle);
  }

  private setDate(year: number, month: number, day: number): boolean {
    this.year = year;
    this.month = month;
    this.day = day;
    return day > 0;
  }

  /** `20260102T030405`. Eight digits with no time of day are a number. */
  private compactDate(date: number): boolean {
    const next = this.peek();
    if (next !== 84 && next !== COLON && !(next === SPACE && this.bytes[this.at + 3] === COLON)) return false;
    return this.setDate(Math.floor(date / 10_000), Math.floor(date / 100) % 100, date % 100);
  }

  private dateWithSigns(year: number): boolean {
    if (!this.takeAll(YEAR_SIGN)) return false;
    const month = this.number(2);
    return this.takeAll(MONTH_SIGN) && this.setDate(year, month, this.number(2)) && this.takeAll(DAY_SIGN);
  }

  private gapInDate(): void {
    if (!this.take(DASH) && !this.take(SLASH)) this.take(POINT);
    this.take(COMMA);
    this.spaces();
  }

  private dateAroundMonthName(first: number, yearFirst: boolean): boolean {
    this.takeAll(OF);
    const start = this.at;
    const end = this.word();
    this.gapInDate();
    this.takeAll(OF);
    if (!isDigit(this.peek())) return false;
    const year = first < 100 ? fullYear(first) : first;
    if (yearFirst) return this.setDate(year, this.monthAt(start, end, first >= 100), this.number(2));
    return (
      first <= 31 && this.takeYear() && this.setDate(this.year, this.monthAt(start, end, this.digits === 4), first)
    );
  }

  private dateFromMonthName(): boolean {
    const start = this.at;
    const end = this.word();
    this.gapInDate();
    const day = this.number(2);
    const afterDay = this.at;
    this.gapInDate();
    if (this.at === afterDay || day < 1 || day > 31) return false;
    const hasYear = this.takeYear() && this.peek() !== COLON;
    const isClockNext = this.peek() === COLON;
    if (!hasYear && !isClockNext) return false;
    const month = this.monthAt(start, end, !hasYear || this.digits === 4);
    if (!hasYear) this.at = afterDay;
    return month > 0 && this.setDate(hasYear ? this.year : -1, month, day);
  }
}

/** Whether the byte is a letter, or part of a character beyond ASCII. */
const startsWord = (byte: number): boolean => isLetter(byte) || byte > 127;

export function fullYear(shortYear: number): number {
  return shortYear + (shortYear < FIRST_SHORT_YEAR_OF_1900S ? 2000 : 1900);
}

export function isDate(year: number, month: number, day: number): boolean {
  if (year < 1 || month < 1 || month > 12 || day < 1) return false;
  if (day <= MONTH_DAYS[month - 1]) return true;
  return month === 2 && day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}
