import { isSpace } from "../byte-window.ts";
import { damagedWorkbook } from "../faults.ts";
import { Cell, MAX_CELLS, Row } from "../row.ts";
import { CellValues, type Shared, wholeNumber } from "./cell-values.ts";
import { nameId, type XmlScanner } from "./xml-scanner.ts";

const [ROW, CELL, VALUE, FORMULA, INLINE] = ["row", "c", "v", "f", "is"].map(nameId);
const [REFERENCE, STYLE, TYPE] = ["r", "s", "t"].map(nameId);
/** A cell's type is known by its first letter, but for `str`. */
const [NUMERIC, SHARED, BOOLEAN, ISO_DATE, INLINE_TEXT] = Buffer.from("nsbdi");
const FORMULA_TEXT = 0;
const IN_NUMBER = new Uint8Array(256);
for (const byte of Buffer.from("0123456789.+-eE")) IN_NUMBER[byte] = 1;

/** Four bytes of markup as one number, to compare them at once. */
const [CELL_START, REFERENCE_START, STYLE_START, TYPE_START, VALUE_START, VALUE_END, CELL_END] = [
  "<c r",
  ' r="',
  ' s="',
  ' t="',
  "><v>",
  "</v>",
  "</c>",
].map((markup) => Buffer.from(markup).readInt32LE());

/** The column of a reference like `AB12`, from 0, or -1 if it has no letters. */
export function columnOf(bytes: Uint8Array, start: number, end: number): number {
  let column = 0;
  for (let at = start; at < end; at++) if (bytes[at] >= 65) column = column * 26 + (bytes[at] & 31);
  return column - 1;
}

/** Reads the cells of one `<row>`. */
export class RowScanner {
  readonly row = new Row();
  private readonly xml: XmlScanner;
  private readonly values: CellValues;
  private readonly onUnsavedFormula: (line: number, column: number) => void;
  private column = -1;

  constructor(xml: XmlScanner, shared: Shared, onUnsavedFormula: (line: number, column: number) => void) {
    this.xml = xml;
    this.values = new CellValues(this.row, xml, shared);
    this.onUnsavedFormula = onUnsavedFormula;
  }

  /** Reads the row whose start tag is current. False if the window ends first. */
  scan(previousLine: number): boolean {
    const { xml, row } = this;
    const line = xml.attribute(REFERENCE) ? wholeNumber(xml.bytes, xml.valueStart, xml.valueEnd) : -1;
    row.reset(line > 0 ? line : previousLine + 1);
    xml.clearScratch();
    this.column = -1;
    for (let open = !xml.empty; open; ) {
      if (line > 0) this.plainCells();
      if (!xml.nextTag()) return false;
      if (xml.name === ROW && !xml.closing) throw damagedWorkbook("a row has no end");
      if (xml.name === ROW) open = false;
      else if (xml.name === CELL && !xml.closing && !this.anyCell(line <= 0)) return false;
    }
    row.bytes = xml.bytes;
    return true;
  }

  /** The fast path: cells spelled `<c r="A1" s="1" t="s"><v>2</v></c>`. It stops at the first that is not. */
  private plainCells(): void {
    const { xml } = this;
    const { bytes, view } = xml;
    let { at } = xml;
    while (view.getInt32(at, true) === CELL_START && view.getInt32(at + 2, true) === REFERENCE_START) {
      at += 6;
      let column = 0;
      let byte = bytes[at];
      for (; byte >= 65 && byte <= 90 && column < MAX_CELLS; byte = bytes[++at]) column = column * 26 + (byte - 64);
      while (byte >= 48 && byte <= 57) byte = bytes[++at];
      if (byte !== 34 || column === 0 || column > MAX_CELLS) return;
      let style = 0;
      let type = NUMERIC;
      let word = view.getInt32(++at, true);
      for (; word === STYLE_START || word === TYPE_START; word = view.getInt32(++at, true)) {
        at += 4;
        if (word === TYPE_START) type = bytes[at++];
        else for (byte = bytes[at]; byte >= 48 && byte <= 57; byte = bytes[++at]) style = style * 10 + (byte - 48);
        if (bytes[at] !== 34) return;
      }
      if (word === VALUE_START) {
        const start = at + 4;
        for (at = start; IN_NUMBER[bytes[at]] === 1; ) at++;
        if (at === start || view.getInt32(at, true) !== VALUE_END || view.getInt32(at + 4, true) !== CELL_END) return;
        this.setCell(column - 1, type, style, start, at);
        at += 8;
      } else if (bytes[at] === 47 && bytes[at + 1] === 62) at += 2;
      else return;
      this.column = column - 1;
      xml.at = at;
    }
  }

  /** Reads the cell whose start tag is current, however it is spelled. */
  private anyCell(takesLine: boolean): boolean {
    const { xml } = this;
    const column = this.locate(takesLine);
    if (xml.empty) return true;
    const style = xml.attribute(STYLE) ? Math.max(0, wholeNumber(xml.bytes, xml.valueStart, xml.valueEnd)) : 0;
    let type = xml.attribute(TYPE) && xml.valueEnd > xml.valueStart ? xml.bytes[xml.valueStart] : NUMERIC;
    if (type === SHARED && xml.valueEnd - xml.valueStart > 1) type = FORMULA_TEXT;
    const start = xml.out;
    let hasFormula = false;
    let hasValue = false;
    for (;;) {
      if (!xml.nextTag()) return false;
      if (xml.name === CELL && xml.closing) break;
      if (xml.name === CELL || xml.name === ROW) throw damagedWorkbook("a cell has no end");
      if (xml.closing) continue;
      if (xml.name === FORMULA) hasFormula = true;
      else if (xml.name === INLINE) {
        xml.out = start;
        type = INLINE_TEXT;
        if (!xml.writeRichText()) return false;
        hasValue = true;
      } else if (xml.name === VALUE && !hasValue) {
        if (!xml.empty && !xml.writeContent()) return false;
        hasValue = xml.out > start || type === FORMULA_TEXT;
      }
    }
    if (type === FORMULA_TEXT || type === INLINE_TEXT) this.values.written(column, start);
    else this.setWritten(column, type, style, start);
    if (hasFormula && !hasValue) this.onUnsavedFormula(this.row.line, column);
    return true;
  }

  /** The current cell's column. A cell with no reference follows the one before. */
  private locate(takesLine: boolean): number {
    const { xml } = this;
    const column = xml.attribute(REFERENCE) ? columnOf(xml.bytes, xml.valueStart, xml.valueEnd) : -1;
    if (column >= 0 && takesLine) {
      let digits = xml.valueEnd;
      while (xml.bytes[digits - 1] >= 48 && xml.bytes[digits - 1] <= 57) digits--;
      if (digits < xml.valueEnd) this.row.line = wholeNumber(xml.bytes, digits, xml.valueEnd);
    }
    this.column = column >= 0 ? column : this.column + 1;
    if (this.column >= MAX_CELLS) throw damagedWorkbook("a cell lies beyond the last column");
    return this.column;
  }

  private setWritten(column: number, type: number, style: number, from: number): void {
    const { xml } = this;
    let start = from;
    let end = xml.out;
    // The number scanner needs a byte after the digits.
    xml.writeCharacter(0);
    const { bytes } = xml;
    while (start < end && isSpace(bytes[start])) start++;
    while (start < end && isSpace(bytes[end - 1])) end--;
    if (start === end) return;
    let digits = start;
    while (digits < end && IN_NUMBER[bytes[digits]] === 1) digits++;
    if (type === NUMERIC && digits < end) this.row.set(column, Cell.TEXT, start, end);
    else this.setCell(column, type, style, start, end);
  }

  private setCell(column: number, type: number, style: number, start: number, end: number): void {
    if (type === NUMERIC) this.values.number(column, style, start, end);
    else if (type === SHARED) this.values.sharedString(column, start, end);
    else if (type === BOOLEAN) this.values.boolean(column, start);
    else if (type === ISO_DATE) this.values.isoDate(column, style, start, end);
    else this.row.set(column, Cell.TEXT, start, end);
  }
}
