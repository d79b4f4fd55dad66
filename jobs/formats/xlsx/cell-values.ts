import { scanCell } from "../../../table/scan-number.ts";
import { TimeScanner } from "../../../table/scan-time.ts";
import { Trait } from "../../../table/traits.ts";
import type { ByteWindow } from "../byte-window.ts";
import { EPOCH_1904, isInCalendar } from "../calendar.ts";
import { damagedWorkbook } from "../faults.ts";
import { Cell, type Row } from "../row.ts";
import type { SharedStrings } from "./shared-strings.ts";
import { Shown, type Styles } from "./styles.ts";

const DAY_MS = 86_400_000;
const EPOCH_1900 = Date.UTC(1899, 11, 30);
/** Excel counts a 29 February 1900, which never was. */
const FALSE_LEAP_DAY = 60;
/** Under a format that shows only the time, a smaller serial is a length of time, and a larger one hides a date. */
const LEAST_HIDDEN_DATE = 3653;
const ISO_CLOCK = /^T?(\d+):(\d\d):(\d\d(?:\.\d+)?)Z?$|^PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?$/;
const [POINT, ZERO, COLON, MINUS] = Buffer.from(".0:-");
const BOOLEANS = Buffer.from("TRUEFALSE");

/** What all sheets of a workbook share. */
export interface Shared {
  strings: SharedStrings;
  styles: Styles;
  from1904: boolean;
}

/** The whole number that the bytes spell, or -1. */
export function wholeNumber(bytes: Buffer, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    if (bytes[at] < 48 || bytes[at] > 57) return -1;
    value = value * 10 + (bytes[at] - 48);
  }
  return end > start ? value : -1;
}

/** Puts a cell into the row, given where its stored value is in the window. */
export class CellValues {
  private readonly row: Row;
  private readonly window: ByteWindow;
  private readonly shared: Shared;
  private readonly scanned = new Float64Array(1);
  private readonly times = new TimeScanner();

  constructor(row: Row, window: ByteWindow, shared: Shared) {
    this.row = row;
    this.window = window;
    this.shared = shared;
  }

  /** Text that runs from `start` to the end of the scratch space. */
  written(column: number, start: number): void {
    if (this.window.out > start) this.row.set(column, Cell.TEXT, start, this.window.out);
  }

  sharedString(column: number, start: number, end: number): void {
    const { bytes, offsets } = this.shared.strings;
    const index = wholeNumber(this.window.bytes, start, end);
    if (index < 0 || index >= offsets.length - 1)
      throw damagedWorkbook("a cell refers to text that the file does not hold");
    const { out } = this.window;
    this.window.write(bytes, offsets[index], offsets[index + 1]);
    this.written(column, out);
  }

  boolean(column: number, start: number): void {
    const { bytes, out } = this.window;
    if (bytes[start] === ZERO || (bytes[start] | 32) === 102) this.window.write(BOOLEANS, 4, 9);
    else this.window.write(BOOLEANS, 0, 4);
    this.written(column, out);
  }

  number(column: number, style: number, start: number, end: number): void {
    const { shown, patterns } = this.shared.styles;
    const shownAs = style < shown.length ? shown[style] : Shown.NUMBER;
    if (shownAs !== Shown.NUMBER) {
      const { bytes } = this.window;
      if (scanCell(bytes, start, end, POINT, this.scanned) === 0) {
        this.scanned[0] = Number(bytes.toString("latin1", start, end));
      }
      if (shownAs === Shown.PADDED ? this.padded(column, patterns.get(style) ?? "") : this.serial(column, shownAs))
        return;
    }
    this.row.set(column, Cell.NUMBER, start, end);
  }

  isoDate(column: number, style: number, start: number, end: number): void {
    const { times, window } = this;
    if (times.scan(window.bytes, start, end, "YMD", -1) === end) {
      const time =
        times.milliseconds + (times.traits & Trait.SUB_MILLISECOND ? Math.round(times.nanoseconds / 1e6) : 0);
      // A bare time is stored on the day before the calendar's first.
      const sinceEpoch = time - (this.shared.from1904 ? EPOCH_1904 : EPOCH_1900);
      const isClock = this.shared.styles.shown[style] === Shown.CLOCK && sinceEpoch >= 0 && sinceEpoch < 2 * DAY_MS;
      if (isClock) this.clock(column, sinceEpoch % DAY_MS);
      else this.row.setTime(column, time);
      return;
    }
    const match = ISO_CLOCK.exec(window.bytes.toString("latin1", start, end));
    if (!match) {
      this.row.set(column, Cell.TEXT, start, end);
      return;
    }
    const [hours, minutes, seconds] = [1, 2, 3].map((group) => Number(match[group] ?? match[group + 3] ?? 0));
    this.clock(column, Math.round(((hours * 60 + minutes) * 60 + seconds) * 1000));
  }

  private padded(column: number, pattern: string): boolean {
    const value = this.scanned[0];
    if (!Number.isSafeInteger(value) || value < 0) return false;
    const digits = [...String(value)];
    const filled = [...pattern].reverse().map((mark) => (mark === "0" ? (digits.pop() ?? "0") : mark));
    const { out } = this.window;
    this.window.writeText(digits.join("") + filled.reverse().join(""));
    this.written(column, out);
    return true;
  }

  /** Reads the scanned number as days. False if it is outside the calendar. */
  private serial(column: number, shownAs: number): boolean {
    const serial = this.scanned[0];
    const day = Math.floor(serial);
    const elapsed = day * DAY_MS + Math.round((serial - day) * DAY_MS);
    const { from1904 } = this.shared;
    const beforeLeapDay = !from1904 && elapsed >= 0 && elapsed < FALSE_LEAP_DAY * DAY_MS;
    const time = elapsed + (from1904 ? EPOCH_1904 : beforeLeapDay ? EPOCH_1900 + DAY_MS : EPOCH_1900);
    if (!isInCalendar(time)) return false;
    const hasNoDay = shownAs === Shown.CLOCK ? serial < LEAST_HIDDEN_DATE : beforeLeapDay && elapsed < DAY_MS;
    if (shownAs === Shown.DURATION || hasNoDay) this.clock(column, elapsed);
    else if (!from1904 && Math.floor(elapsed / DAY_MS) === FALSE_LEAP_DAY) {
      this.clock(column, elapsed % DAY_MS, "1900-02-29 ");
    } else this.row.setTime(column, time);
    return true;
  }

  private clock(column: number, milliseconds: number, date = ""): void {
    const { window } = this;
    const { out } = window;
    const size = Math.abs(milliseconds);
    if (date !== "") window.writeText(date);
    if (milliseconds < 0) window.writeCharacter(MINUS);
    this.writeDigits(Math.floor(size / 3_600_000), 2);
    window.writeCharacter(COLON);
    this.writeDigits(Math.floor(size / 60_000) % 60, 2);
    window.writeCharacter(COLON);
    this.writeDigits(Math.floor(size / 1000) % 60, 2);
    if (size % 1000 !== 0) {
      window.writeCharacter(POINT);
      this.writeDigits(size % 1000, 3);
    }
    this.written(column, out);
  }

  private writeDigits(value: number, width: number): void {
    if (width > 1 || value > 9) this.writeDigits(Math.floor(value / 10), width - 1);
    this.window.writeCharacter(ZERO + (value % 10));
  }
}
