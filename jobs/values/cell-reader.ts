import { formatValue } from "../../table/format.ts";
import { isLongInteger, longInteger } from "../../table/long-integers.ts";
import { isNullWord } from "../../table/null-words.ts";
import { scanBool } from "../../table/parse.ts";
import { type DecimalMark, readNumber } from "../../table/read-number.ts";
import { scanCell } from "../../table/scan-number.ts";
import { type DateOrder, TimeScanner } from "../../table/scan-time.ts";
import { machineTraits, Trait } from "../../table/traits.ts";
import { Cell, type Row } from "../formats/row.ts";
import type { ReadOptions } from "../options.ts";

/** Digits and signs as East Asian keyboards type them. */
const FULL_WIDTH = /[＋－．０-９]/g;
const DAY_MS = 86_400_000;
const SHORTEST_TIME = "1/1/26".length;
const LONGEST_TYPED_CELL = 1_200;

/** The general reader of one cell: finds its traits, and its value under a decimal mark and a date order. */
export class CellReader {
  /** The value of the last cell, and what a double cannot hold of it: nanoseconds, or the rest of a long integer. */
  readonly value = new Float64Array(2);
  readonly times = new TimeScanner();
  readonly nullWords: ReadonlySet<string>;
  readonly nullNumbers: readonly number[];
  private readonly excluded: number;

  constructor({ nulls = [], decimal, dateOrder }: ReadOptions) {
    this.nullWords = new Set(nulls.map((word) => String(word).trim().toLowerCase()));
    this.nullNumbers = nulls.flatMap((word) => {
      const plain = typeof word === "number" ? word : readNumber(word, decimal ?? ".")?.plain;
      return plain === undefined ? [] : [Number(plain)];
    });
    this.excluded =
      (decimal === "." ? Trait.COMMA : decimal === "," ? Trait.POINT : 0) |
      (dateOrder === "DMY" ? Trait.MONTH_FIRST : dateOrder === "MDY" ? Trait.DAY_FIRST : 0);
  }

  /** The cell's traits, or 0 if it is empty or one of the user's `nulls`. */
  read(row: Row, position: number, decimal: DecimalMark, order: DateOrder): number {
    const kind = position < row.count ? row.kinds[position] : Cell.EMPTY;
    const start = row.starts[position];
    const end = row.ends[position];
    this.value[1] = 0;
    switch (kind) {
      case Cell.TEXT:
        return this.readText(row.bytes, start, end, decimal, order);
      case Cell.NUMBER: {
        const traits =
          this.scanNumber(row.bytes, start, end, ".") || this.parse(row.bytes.toString("utf8", start, end), ".");
        if (this.isNullNumber(traits)) return 0;
        return traits === 0 || traits === Trait.TEXT ? traits : machineTraits(traits);
      }
      case Cell.TIME:
        this.value[0] = row.times[position];
        return row.times[position] % DAY_MS === 0 ? Trait.TIME : Trait.TIME | Trait.TIME_OF_DAY;
      case Cell.STRING: {
        const traits = this.readText(row.bytes, start, end, decimal, order);
        if (traits === 0) return this.isUserNull(row.bytes, start, end) ? 0 : Trait.NULL_WORD;
        // JSON has no other way to write NaN.
        const isSpecial =
          traits & Trait.NUMBER && !Number.isFinite(this.value[0]) && !(traits & ~(Trait.NUMBER | Trait.FRACTION));
        return traits & (Trait.TIME | Trait.NULL_WORD | Trait.TEXT) || isSpecial ? traits : Trait.TEXT;
      }
      default:
        return 0;
    }
  }

  readText(bytes: Buffer, from: number, to: number, decimal: DecimalMark, order: DateOrder): number {
    let start = from;
    let end = to;
    this.value[1] = 0;
    while (start < end && bytes[start] <= 32) start++;
    while (end > start && bytes[end - 1] <= 32) end--;
    if (start === end || this.isUserNull(bytes, start, end)) return 0;
    if (end - start > LONGEST_TYPED_CELL) return Trait.TEXT;
    const truth = scanBool(bytes, start);
    if (truth >= 0 && end - start === 5 - truth) {
      this.value[0] = truth;
      return Trait.BOOL;
    }
    // A plain number is the commonest cell, and is never a time.
    const traits =
      this.scanNumber(bytes, start, end, decimal) ||
      this.scanTime(bytes, start, end, order) ||
      this.parse(bytes.toString("utf8", start, end), decimal);
    if (this.isNullNumber(traits)) return 0;
    return this.contradicts(traits) ? Trait.TEXT | Trait.CONTRADICTION : traits;
  }

  /** Whether the options rule out a cell with these traits. */
  contradicts(traits: number): boolean {
    return (traits & this.excluded) !== 0;
  }

  /** Whether the text is one of the user's `nulls`. */
  isUserNull(bytes: Buffer, start: number, end: number): boolean {
    return this.nullWords.size > 0 && this.nullWords.has(bytes.toString("utf8", start, end).trim().toLowerCase());
  }

  /** Whether the cell is empty, blank or one of the user's `nulls`, whatever its column's type. */
  isEmpty(row: Row, position: number): boolean {
    const kind = position < row.count ? row.kinds[position] : Cell.EMPTY;
    if (kind === Cell.EMPTY || kind === Cell.SPANNED) return true;
    if (kind === Cell.TIME) return false;
    const { bytes } = row;
    const end = row.ends[position];
    let start = row.starts[position];
    while (start < end && bytes[start] <= 32) start++;
    return (start === end && kind !== Cell.STRING) || this.isUserNull(bytes, start, end);
  }

  /** The cell as a person would read it, or "" if it is empty. */
  text(row: Row, position: number): string {
    const kind = position < row.count ? row.kinds[position] : Cell.EMPTY;
    if (kind === Cell.EMPTY || kind === Cell.SPANNED) return "";
    if (kind === Cell.TIME) {
      const iso = formatValue(row.times[position], "TIMESTAMP") as string;
      return iso.replace(/(?:T00:00:00)?\.000Z$|Z$/, "").replace("T", " ");
    }
    const text = row.bytes.toString("utf8", row.starts[position], row.ends[position]);
    // Spreadsheets store the 4.6 that was typed as 4.5999999999999996.
    const isStoredDouble = kind === Cell.NUMBER && text.length > 17 && /^-?[0.]*[1-9](?:\.?\d){16}(?:E|$)/i.test(text);
    return isStoredDouble && text.includes(".") ? String(Number(text)) : text;
  }

  private scanNumber(bytes: Buffer, start: number, end: number, decimal: DecimalMark): number {
    const traits = scanCell(bytes, start, end, decimal === "." ? 46 : 44, this.value);
    if (traits !== 0 || !isLongInteger(bytes, start, end)) return traits;
    this.value[0] = longInteger[0];
    this.value[1] = longInteger[1];
    return longInteger[2];
  }

  private scanTime(bytes: Buffer, start: number, end: number, order: DateOrder): number {
    if (end - start < SHORTEST_TIME || this.times.scan(bytes, start, end, order, -1) !== end) return 0;
    this.value[0] = this.times.milliseconds;
    this.value[1] = this.times.nanoseconds;
    return this.times.traits;
  }

  private isNullNumber(traits: number): boolean {
    return (
      this.nullNumbers.length > 0 &&
      (traits & (Trait.NUMBER | Trait.CODE)) !== 0 &&
      this.nullNumbers.includes(this.value[0])
    );
  }

  private parse(spelled: string, decimal: DecimalMark): number {
    const text = spelled.trim().replace(FULL_WIDTH, (character) => character.normalize("NFKC"));
    if (text === "") return 0;
    if (isNullWord(text)) return Trait.NULL_WORD;
    const number = readNumber(text, decimal);
    if (!number) return Trait.TEXT;
    this.value[0] = Number(number.plain);
    if (number.traits & Trait.UNSAFE && number.plain !== undefined) {
      this.value[1] = Number(BigInt(number.plain) - BigInt(this.value[0]));
    }
    return number.traits;
  }
}
