import type { Entry } from "yauzl";
import { type Finding, quote, UserError } from "../../../table/errors.ts";
import { damagedWorkbook } from "../faults.ts";
import type { GridPart, RowCursor } from "../format.ts";
import type { Row } from "../row.ts";
import type { Zip } from "../zip/archive.ts";
import type { Shared } from "./cell-values.ts";
import { type Merge, MergeFiller, parseMerge } from "./merges.ts";
import { RowScanner } from "./row-scanner.ts";
import { xmlChunks } from "./xml-parts.ts";
import { nameId, XmlScanner } from "./xml-scanner.ts";

const MERGE_NAME = "mergeCell";
const [WORKSHEET, SHEET_DATA, ROW, MERGE, RANGE] = ["worksheet", "sheetData", "row", MERGE_NAME, "ref"].map(nameId);
/** Up to this size, looking ahead for merges costs less than the risk of a second pass. */
const SMALL_SHEET_BYTES = 4 << 20;
const HEAD_ROWS = 8;
const TRACKED_LINES = 1 << 20;

function columnName(column: number): string {
  return (column >= 26 ? columnName(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26));
}

export class Sheet implements GridPart {
  readonly kind = "grid";
  readonly name: string;
  /** Merges stand after the rows, so they are unknown until the sheet has been read to its end. */
  merges?: Merge[];
  private readonly zip: Zip;
  private readonly entry: Entry;
  private readonly shared: Shared;
  private readonly findings: Finding[];
  private lookedAhead?: Promise<void>;
  private hasUnsavedFormula = false;

  constructor(name: string, zip: Zip, entry: Entry, shared: Shared, findings: Finding[]) {
    this.name = name;
    this.zip = zip;
    this.entry = entry;
    this.shared = shared;
    this.findings = findings;
  }

  async open(): Promise<RowCursor> {
    this.lookedAhead ??= this.lookAhead();
    await this.lookedAhead;
    return this.cursor();
  }

  noteUnsavedFormula(line: number, column: number): void {
    if (this.hasUnsavedFormula) return;
    this.hasUnsavedFormula = true;
    const message =
      `The sheet ${quote(this.name)} has formulas with no saved result, the first in ${columnName(column)}${line}. ` +
      "They are read as empty. Open the workbook in Excel or LibreOffice and save it, to store their results.";
    this.findings.push({ message, line });
  }

  private cursor(): SheetCursor {
    return new SheetCursor(this, new XmlScanner(xmlChunks(this.zip, this.entry)), this.shared);
  }

  /**
   * Merges are listed after the rows, but a header needs them. So they are read first, unless that is slow and the
   * first rows have no gaps that a merge could explain.
   */
  private async lookAhead(): Promise<void> {
    if (this.entry.uncompressedSize > SMALL_SHEET_BYTES && (await this.startsWithoutGaps())) return;
    if (await this.mentionsMerges()) await this.visitRows(() => true);
    else this.merges = [];
  }

  private async startsWithoutGaps(): Promise<boolean> {
    const shapes = new Set<string>();
    let rows = 0;
    await this.visitRows(({ kinds, count }) => {
      shapes.add(kinds.subarray(0, count).map(Math.sign).join(""));
      return ++rows < HEAD_ROWS;
    });
    return shapes.size === 1 && /^0*1+$/.test([...shapes][0]);
  }

  private async mentionsMerges(): Promise<boolean> {
    let seam: Buffer = Buffer.alloc(0);
    for await (const chunk of xmlChunks(this.zip, this.entry)) {
      const joined = Buffer.concat([seam, chunk.subarray(0, MERGE_NAME.length)]);
      if (joined.includes(MERGE_NAME) || chunk.includes(MERGE_NAME)) return true;
      seam = chunk.subarray(-MERGE_NAME.length);
    }
    return false;
  }

  /** Reads rows for as long as `visit` returns true. */
  private async visitRows(visit: (row: Row) => boolean): Promise<void> {
    const cursor = this.cursor();
    try {
      do {
        while (cursor.next()) if (!visit(cursor.row)) return;
      } while (await cursor.fill());
    } finally {
      await cursor.close();
    }
  }
}

class SheetCursor implements RowCursor {
  readonly row: Row;
  stale = false;
  private readonly sheet: Sheet;
  private readonly xml: XmlScanner;
  private readonly rows: RowScanner;
  private readonly filler?: MergeFiller;
  private readonly found: Merge[] = [];
  /** While merges are unknown, the cell count of each line: a merge whose first cell is empty changes nothing. */
  private readonly counts?: Uint16Array;
  private line = 0;
  private inData = false;
  private ended = false;

  constructor(sheet: Sheet, xml: XmlScanner, shared: Shared) {
    this.sheet = sheet;
    this.xml = xml;
    this.rows = new RowScanner(xml, shared, (line, column) => sheet.noteUnsavedFormula(line, column));
    this.row = this.rows.row;
    if (!sheet.merges) this.counts = new Uint16Array(TRACKED_LINES + 1);
    else if (sheet.merges.length > 0) this.filler = new MergeFiller(sheet.merges);
  }

  next(): boolean {
    try {
      return this.nextRow();
    } catch (error) {
      throw this.located(error);
    }
  }

  async fill(): Promise<boolean> {
    try {
      if (await this.xml.fill()) return true;
      if (!this.ended) throw damagedWorkbook("the sheet is cut short");
    } catch (error) {
      throw this.located(error);
    }
    const { counts } = this;
    if (counts) {
      const merges = this.found.filter(({ top, left }) => top > TRACKED_LINES || left < counts[top]);
      this.sheet.merges = merges.sort((a, b) => a.top - b.top);
      this.stale = merges.length > 0;
    }
    return false;
  }

  close(): Promise<void> {
    return this.xml.close();
  }

  private nextRow(): boolean {
    const { xml, row } = this;
    for (let start = xml.at; xml.nextTag(); start = xml.at) {
      if (xml.name !== ROW || xml.closing || !this.inData) this.otherTag();
      else if (this.rows.scan(this.line)) {
        this.line = row.line;
        if (row.count === 0) continue;
        if (this.counts && row.line <= TRACKED_LINES) this.counts[row.line] = Math.min(row.count, 0xffff);
        this.filler?.apply(row, xml);
        return true;
      } else {
        xml.at = start;
        break;
      }
    }
    return false;
  }

  private otherTag(): void {
    const { xml } = this;
    if (xml.name === SHEET_DATA) this.inData = !xml.closing && !xml.empty;
    else if (xml.name === WORKSHEET) this.ended = xml.closing || xml.empty;
    else if (xml.name === MERGE && this.counts && xml.attribute(RANGE)) {
      const merge = parseMerge(xml.bytes.toString("latin1", xml.valueStart, xml.valueEnd));
      if (merge) this.found.push(merge);
    }
  }

  private located(error: unknown): unknown {
    if (!(error instanceof UserError)) return error;
    return new UserError({ ...error.fault, part: this.sheet.name, line: this.row.line || undefined });
  }
}
