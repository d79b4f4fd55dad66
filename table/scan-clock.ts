import { POWERS_OF_TEN } from "./long-decimals.ts";
import { Trait } from "./traits.ts";
import { packLetters, ZONE_OFFSETS } from "./zone-abbreviations.ts";

const SPACE = 32;
const OPENING_BRACKET = 40;
const CLOSING_BRACKET = 41;
const PLUS = 43;
const COMMA = 44;
const DASH = 45;
const POINT = 46;
const SLASH = 47;
const COLON = 58;
const UNDERSCORE = 95;
const DAY_MS = 86_400_000;
const UTC_NAMES = ["utc", "gmt"];

/** The half of the time parser that moves over bytes and reads a time of day, with its fraction and its zone. */
export class ClockScanner {
  /** Milliseconds since 1970: in UTC if it has the trait ZONED, otherwise as the clock on the wall showed them. */
  milliseconds = 0.5;
  /** What is left below the millisecond. */
  nanoseconds = 0.5;
  /** How far the zone that it gives is ahead of UTC, in milliseconds. */
  offset = 0;
  traits = 0;
  /** Where the minutes stand, if the time of day is spelled `h:mm:ss`. Otherwise -1. */
  minuteAt = -1;

  protected bytes: Uint8Array = new Uint8Array(0);
  protected at = 0;
  protected limit = 0;
  protected stop = -1;
  protected digits = 0;

  /** Reads a time of day with no date, such as `9:30` or `3:06:07.25 PM`. False unless that is the whole text. */
  scanTimeOfDay(bytes: Uint8Array, start: number, end: number): boolean {
    this.bytes = bytes;
    this.at = start;
    this.limit = end;
    this.stop = -1;
    this.milliseconds = 0;
    this.traits = 0;
    return (bytes[start + 1] === COLON || bytes[start + 2] === COLON) && this.clock() && this.at === end;
  }

  protected peek(): number {
    if (this.at >= this.limit) return -1;
    const byte = this.bytes[this.at];
    return byte === this.stop ? -1 : byte;
  }

  protected take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  protected takeAll(sign: Uint8Array): boolean {
    if (this.at + sign.length > this.limit || sign.some((byte, at) => this.bytes[this.at + at] !== byte)) return false;
    this.at += sign.length;
    return true;
  }

  protected spaces(): boolean {
    const from = this.at;
    while (this.peek() === SPACE) this.at++;
    return this.at > from;
  }

  /** Reads at most `most` digits, and counts them in `digits`. */
  protected number(most: number): number {
    const { bytes, at: from } = this;
    const limit = Math.min(this.limit, from + most);
    let value = 0;
    let at = from;
    for (; at < limit && bytes[at] >= 48 && bytes[at] <= 57; at++) value = value * 10 + (bytes[at] - 48);
    this.at = at;
    this.digits = at - from;
    return value;
  }

  /** Reads a name from the list, whole or cut to three letters or more, and returns its number from 1, or 0. */
  protected name(names: readonly string[]): number {
    const { bytes, at: from } = this;
    let end = from;
    while (end < this.limit && isLetter(bytes[end])) end++;
    if (end - from < 3) return 0;
    for (let found = 0; found < names.length; found++) {
      let at = from;
      while (at < end && (bytes[at] | 32) === names[found].charCodeAt(at - from)) at++;
      if (at < end) continue;
      this.at = end;
      return found + 1;
    }
    return 0;
  }

  protected gapBeforeClock(): boolean {
    const gap = this.peek();
    const isOneSign = (gap | 32) === 116 || gap === UNDERSCORE || gap === DASH || gap === COLON || gap === SLASH;
    if (!isOneSign && gap !== SPACE && gap !== COMMA) return false;
    this.at++;
    if (!isOneSign) this.spaces();
    return true;
  }

  protected clock(): boolean {
    const { bytes, at } = this;
    // The usual `h:mm:ss` is read in place, which takes half the time of moving over its bytes.
    const colon = bytes[at + 1] === COLON ? at + 1 : at + 2;
    if (colon + 6 > this.limit || bytes[colon] !== COLON || bytes[colon + 3] !== COLON || this.stop === COLON)
      return this.anyClock();
    const hour = colon > at + 1 ? pair(bytes, at) : isDigit(bytes[at]) ? bytes[at] - 48 : -1;
    const minute = pair(bytes, colon + 1);
    const second = pair(bytes, colon + 4);
    if ((hour | minute | second) < 0) return this.anyClock();
    this.minuteAt = colon + 1;
    this.at = colon + 6;
    if (bytes[colon + 6] > SPACE) this.fraction();
    return this.endClock(hour, minute, second);
  }

  private anyClock(): boolean {
    // Four digits after a dash or a space are as likely a serial number.
    const isAnnounced = this.bytes[this.at - 1] === 84 || this.bytes[this.at - 1] === COLON;
    const hour = this.number(2);
    if (this.digits === 0) return false;
    const next = this.peek();
    const separator = next === COLON || next === POINT || next === DASH ? next : 0;
    if (separator !== 0) this.at++;
    const minute = this.number(2);
    if (this.digits < (separator === COLON ? 1 : 2)) return false;
    let second = 0;
    if (separator === 0 ? !isAnnounced || isDigit(this.peek()) : this.take(separator)) {
      second = this.number(2);
      if (this.digits < (separator === COLON ? 1 : 2)) return false;
      this.fraction();
    } else if (separator === DASH) return false;
    return this.endClock(hour, minute, second);
  }

  /** Reads what may follow the seconds and their fraction, and adds all that up. */
  private endClock(shownHour: number, minute: number, second: number): boolean {
    // Most times end here, and need not be searched for more.
    const goesOn = this.peek() >= SPACE;
    const half = goesOn ? this.halfOfDay() : -1;
    if (half >= 0 && shownHour > 12) return false;
    const hour = half < 0 ? shownHour : (shownHour % 12) + half;
    this.milliseconds += ((hour * 60 + minute) * 60 + second) * 1000;
    // Loggers write the end of a day as 24:00.
    if (minute > 59 || second > 59 || this.milliseconds > DAY_MS) return false;
    if (this.milliseconds !== 0) this.traits |= Trait.TIME_OF_DAY;
    if (goesOn && this.peek() >= SPACE) this.zone();
    return true;
  }

  private fraction(): void {
    const mark = this.peek();
    if (mark !== POINT && mark !== COMMA && mark !== COLON) return;
    const from = this.at++;
    const thousandths = this.number(3);
    // After a colon, fewer digits may be frames, or milliseconds without their zeros.
    if (this.digits < (mark === COLON ? 3 : 1)) {
      this.at = from;
      return;
    }
    this.milliseconds = this.digits === 3 ? thousandths : thousandths * (this.digits === 2 ? 10 : 100);
    const rest = this.number(15);
    if (rest === 0) return;
    this.nanoseconds = this.digits <= 6 ? rest * POWERS_OF_TEN[6 - this.digits] : rest / POWERS_OF_TEN[this.digits - 6];
    this.traits |= Number.isInteger(this.nanoseconds)
      ? Trait.SUB_MILLISECOND
      : Trait.SUB_MILLISECOND | Trait.SUB_NANOSECOND;
    // A double holds no further digits.
    do this.number(9);
    while (this.digits > 0);
  }

  /** 0 after `AM`, 12 after `PM`, otherwise -1. */
  private halfOfDay(): number {
    const from = this.at;
    // Recent locale data puts a narrow no-break space here.
    if (!this.spaces() && this.peek() === 0xe2 && this.bytes[from + 2] === 0xaf) this.at += 3;
    const letter = this.peek() | 32;
    if (letter === 97 || letter === 112) {
      this.at++;
      const dotted = this.take(POINT);
      if ((this.take(77) || this.take(109)) && (!dotted || this.take(POINT))) return letter === 97 ? 0 : 12;
    }
    this.at = from;
    return -1;
  }

  /** Reads `Z`, `UTC+1`, `-07:00` or `CEST`, also in brackets, if one follows. */
  private zone(): void {
    const from = this.at;
    this.spaces();
    const isBracketed = this.take(OPENING_BRACKET);
    const start = this.at;
    let offset = this.abbreviation();
    if (offset === undefined && (this.take(90) || this.take(122) || this.name(UTC_NAMES) > 0)) offset = 0;
    if (offset === 0 || this.at === start) offset = this.signedOffset() ?? offset;
    if (offset === undefined || (isBracketed && !this.take(CLOSING_BRACKET))) this.at = from;
    else if (Number.isNaN(offset)) this.traits |= Trait.UNCLEAR_ZONE;
    else {
      this.milliseconds -= offset;
      this.offset = offset;
      this.traits |= Trait.ZONED;
      this.skipZoneName();
    }
  }

  /** In `10:00:00 +0200 CEST`, as Go writes it, the offset has said all. */
  private skipZoneName(): void {
    const from = this.at;
    if (!this.spaces() || (this.abbreviation() === undefined && this.name(UTC_NAMES) === 0)) this.at = from;
  }

  private abbreviation(): number | undefined {
    const { bytes, at: from } = this;
    let end = from;
    while (end < this.limit && bytes[end] >= 65 && bytes[end] <= 90) end++;
    const offset = end - from === 3 || end - from === 4 ? ZONE_OFFSETS.get(packLetters(bytes, from, end)) : undefined;
    if (offset !== undefined) this.at = end;
    return offset;
  }

  private signedOffset(): number | undefined {
    const from = this.at;
    const sign = this.peek();
    if (sign !== PLUS && sign !== DASH) return undefined;
    this.at++;
    const hours = this.number(2);
    const hasHours = this.digits > 0;
    const colon = this.take(COLON);
    const minutes = this.number(2);
    if (hasHours && hours < 24 && minutes < 60 && (this.digits === 2 || (this.digits === 0 && !colon)))
      return (sign === DASH ? -60_000 : 60_000) * (hours * 60 + minutes);
    this.at = from;
    return undefined;
  }
}

/** Two digits as a number, or -1. */
export const pair = (bytes: Uint8Array, at: number): number => {
  const tens = bytes[at] - 48;
  const ones = bytes[at + 1] - 48;
  return tens >>> 0 > 9 || ones >>> 0 > 9 ? -1 : tens * 10 + ones;
};

export function isDigit(byte: number): boolean {
  return byte >= 48 && byte <= 57;
}

export function isLetter(byte: number): boolean {
  return (byte | 32) >= 97 && (byte | 32) <= 122;
}
