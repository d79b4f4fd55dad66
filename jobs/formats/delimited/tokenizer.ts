import { counted, UserError } from "../../../table/errors.ts";
import { Cell, MAX_CELLS, type Row } from "../row.ts";

export interface Dialect {
  /** One character; `" "` for runs of spaces; `"  "` for runs of two or more; `""` where a line is one cell. */
  delimiter: string;
  /** How many cells the table's rows have, once that is known. */
  width?: number;
  /** Where spaces align the columns: the offset in a line that each one's cells do not go past. */
  columnEnds?: number[];
  /** The aligned cells hold spaces, so only where a word stands tells its column. */
  hasPhrases?: boolean;
  /** Each line is in quotes as a whole, as a spreadsheet saves lines that it did not split. */
  isWrapped?: boolean;
  /** Each value stands behind its name, as in `T=20.5`, and the name is left out. */
  isLabelled?: boolean;
}

export const LF = 10;
export const CR = 13;
export const SPACE = 32;
export const QUOTE = 34;
const TAB = 9;
const NOT_QUOTED = -1;
export const NEEDS_MORE = -2;
/** So many NULs in a row are a hole that a power cut or an unfinished copy has left, and no padding. */
const LEAST_HOLE_BYTES = 32;

/** Where the line end at `at` stops. CR CR LF is one line end: it comes of writing CR LF in Windows' text mode. */
export function afterLineEnd(bytes: Uint8Array, at: number): number {
  if (bytes[at] === LF) return at + 1;
  if (bytes[at + 1] === LF) return at + 2;
  return bytes[at + 1] === CR && bytes[at + 2] === LF ? at + 3 : at + 1;
}

/** The general reader of delimited records: RFC 4180, with padding trimmed and stray quotes kept as text. */
export class Tokenizer {
  /** How many lines the last record took. */
  lineCount = 1;
  private readonly dialect: Dialect;
  private readonly delimiter: number;
  private readonly spaced: boolean;
  private escapedCells: number[] = [];

  constructor(dialect: Dialect) {
    this.dialect = dialect;
    this.spaced = dialect.delimiter.startsWith(" ");
    this.delimiter = dialect.delimiter === "" || this.spaced ? -1 : dialect.delimiter.charCodeAt(0);
  }

  /**
   * Fills `row` with the record at `start` and returns where the next begins. The byte before `limit` is a line end.
   * A quote that is still open there gives NEEDS_MORE, or is taken as text if `final`.
   */
  read(bytes: Buffer, start: number, limit: number, final: boolean, row: Row): number {
    if (!this.dialect.isWrapped || bytes[start] !== QUOTE) return this.readRecord(bytes, start, limit, final, row);
    const end = lineEnd(bytes, start);
    if (end - start < 2 || bytes[end - 1] !== QUOTE) return this.readRecord(bytes, start, limit, final, row);
    const line = Buffer.from(`${bytes.toString("latin1", start + 1, end - 1).replaceAll('""', '"')}\n`, "latin1");
    this.readRecord(line, 0, line.length, true, row);
    return afterLineEnd(bytes, end);
  }

  private readRecord(bytes: Buffer, start: number, limit: number, final: boolean, row: Row): number {
    let end = this.readCells(bytes, start, limit, final, row);
    if (end === NEEDS_MORE) return end;
    const afterHole = this.holeEnd(bytes, start, end);
    if (afterHole > 0) {
      row.torn = bytes.toString("utf8", start, afterHole).replace(/\0+/g, " ").trim();
      return this.readRecord(bytes, afterHole, limit, true, row);
    }
    if (this.lineCount > 1 && this.swallowedRows(bytes, start, end)) {
      end = this.readCells(bytes, start, lineEnd(bytes, start) + 1, true, row);
    }
    const { columnEnds, hasPhrases = false } = this.dialect;
    if (columnEnds && (hasPhrases || row.count < columnEnds.length)) align(row, start, columnEnds, hasPhrases);
    row.bytes = bytes;
    if (this.dialect.isLabelled) dropLabels(row, this.spaced);
    if (this.escapedCells.length > 0) this.unescape(row, start, end);
    return afterLineEnd(bytes, end);
  }

  /** Where the last hole in a record ends, or 0. NULs up to a delimiter only pad their cell. */
  private holeEnd(bytes: Buffer, start: number, end: number): number {
    for (let at = end - 1; at >= start; at -= LEAST_HOLE_BYTES) {
      let [from, to] = [at, at];
      while (from >= start && bytes[from] === 0) from--;
      while (bytes[to] === 0) to++;
      if (to - from > LEAST_HOLE_BYTES && bytes[to] !== this.delimiter) return to;
    }
    return 0;
  }

  private readCells(bytes: Buffer, start: number, limit: number, final: boolean, row: Row): number {
    row.count = 0;
    this.lineCount = 1;
    if (this.escapedCells.length > 0) this.escapedCells = [];
    let at = start;
    for (let position = 0; position < MAX_CELLS; position++) {
      at = this.skipPadding(bytes, at);
      if (this.spaced && (bytes[at] === LF || bytes[at] === CR)) return at;
      const close = bytes[at] === QUOTE ? this.closingQuote(bytes, at, limit, final, position) : NOT_QUOTED;
      if (close === NEEDS_MORE) return close;
      if (close === NOT_QUOTED) {
        const from = at;
        at = this.bareCellEnd(bytes, at);
        let to = at;
        while (to > from && bytes[to - 1] <= SPACE) to--;
        row.set(position, to > from ? Cell.TEXT : Cell.EMPTY, from, to);
      } else {
        row.set(position, close > at + 1 ? Cell.TEXT : Cell.EMPTY, at + 1, close);
        at = this.skipPadding(bytes, close + 1);
      }
      if (bytes[at] === LF || bytes[at] === CR) return at;
      if (!this.spaced) at++;
    }
    throw new UserError({
      kind: "too-large",
      line: row.line,
      problem: `The line has more than ${counted(MAX_CELLS, "cell")}`,
      fix: "Save the file with one record on each line.",
    });
  }

  private skipPadding(bytes: Buffer, from: number): number {
    let at = from;
    while (bytes[at] <= SPACE && bytes[at] !== LF && bytes[at] !== CR && bytes[at] !== this.delimiter) at++;
    return at;
  }

  private bareCellEnd(bytes: Buffer, from: number): number {
    const { delimiter, spaced } = this;
    const anySpace = this.dialect.delimiter === " ";
    for (let at = from; ; at++) {
      const byte = bytes[at];
      if (byte === delimiter || byte === LF || byte === CR) return at;
      if (spaced && (byte === TAB || (byte === SPACE && (anySpace || bytes[at + 1] === SPACE)))) return at;
    }
  }

  private closingQuote(bytes: Buffer, open: number, limit: number, final: boolean, position: number): number {
    let lineEnds = 0;
    let escaped = false;
    let stray = false;
    for (let at = open + 1; at < limit; at++) {
      const byte = bytes[at];
      if (byte === LF || byte === CR) {
        if (stray) return NOT_QUOTED;
        lineEnds++;
        at = afterLineEnd(bytes, at) - 1;
      } else if (byte === QUOTE && bytes[at + 1] === QUOTE) {
        escaped = true;
        at++;
      } else if (byte === QUOTE) {
        const next = this.skipPadding(bytes, at + 1);
        if (
          bytes[next] === this.delimiter ||
          bytes[next] === LF ||
          bytes[next] === CR ||
          (this.spaced && next > at + 1)
        ) {
          this.lineCount += lineEnds;
          if (escaped) this.escapedCells.push(position);
          return at;
        }
        // A quote within the cell's own line may be an inch mark. Further on, it opens another cell.
        if (lineEnds > 0 || bytes[at - 1] === this.delimiter) return NOT_QUOTED;
        stray = true;
      }
    }
    return final ? NOT_QUOTED : NEEDS_MORE;
  }

  /** A ditto mark and a later stray quote look like one long cell. Its lines then are rows, numbers and all. */
  private swallowedRows(bytes: Buffer, start: number, end: number): boolean {
    const { width, delimiter } = this.dialect;
    if (this.delimiter < 0 || !areEquallyCut(bytes, start, end, this.delimiter)) return false;
    const texts = bytes.toString("latin1", start, end).split(/[\r\n]+/);
    const lines = texts.map((line) => line.split(delimiter));
    if (!lines[0].some((cell) => cell.trim() === '"')) return false;
    const shapes = lines.map((cells) =>
      cells.map((cell) => (/^\s*[+-]?\d[\d\s.,:/TZeE+-]*$/.test(cell) ? "9" : "a")).join(""),
    );
    const [first] = shapes;
    return first.length === (width ?? first.length) && first.includes("9") && shapes.every((shape) => shape === first);
  }

  private unescape(row: Row, start: number, end: number): void {
    const bytes = Buffer.from(row.bytes.subarray(start, end + 1));
    for (let position = 0; position < row.count; position++) {
      row.starts[position] -= start;
      row.ends[position] -= start;
    }
    for (const position of this.escapedCells) {
      let out = row.starts[position];
      for (let at = out; at < row.ends[position]; at++) {
        bytes[out++] = bytes[at];
        if (bytes[at] === QUOTE && bytes[at + 1] === QUOTE) at++;
      }
      row.ends[position] = out;
    }
    row.bytes = bytes;
  }
}

/** Whether each line that is not blank holds the delimiter equally often. A line end stands at `end`. */
export function areEquallyCut(bytes: Buffer, start: number, end: number, delimiter: number): boolean {
  let usual = -1;
  for (let at = start, count = 0; at <= end; at++) {
    const byte = bytes[at];
    count += +(byte === delimiter);
    if (byte > CR || (byte !== LF && byte !== CR) || bytes[at - 1] === LF || bytes[at - 1] === CR) continue;
    if (usual >= 0 && count !== usual) return false;
    usual = count;
    count = 0;
  }
  return true;
}

function lineEnd(bytes: Buffer, from: number): number {
  let at = from;
  while (bytes[at] !== LF && bytes[at] !== CR) at++;
  return at;
}

/** Takes `name:` or `name=` off each cell. Between spaces a name is a cell of its own, or several, and those go. */
function dropLabels(row: Row, isSpaced: boolean): void {
  const { bytes, count } = row;
  row.count = 0;
  for (let at = 0; at < count; at++) {
    const [start, end] = [row.starts[at], row.ends[at]];
    const text = bytes.toString("latin1", start, end);
    const label = /^[^\d:=][^:=]*[:=]\s*|^[:=]$/.exec(text)?.[0] ?? "";
    if (isSpaced && !/\d/.test(text.slice(label.length)) && (label === "" || label === text)) continue;
    row.set(row.count, label === text ? Cell.EMPTY : Cell.TEXT, start + label.length, end);
  }
}

/** Between spaces an empty cell leaves no trace, and a phrase falls apart, so words go to the columns they stand in. */
function align(row: Row, lineStart: number, columnEnds: readonly number[], hasPhrases: boolean): void {
  const cells: { position: number; start: number; end: number }[] = [];
  for (let at = 0, position = 0; at < row.count; at++) {
    const end = row.ends[at];
    while (end - lineStart > columnEnds[position]) position++;
    const last = cells.at(-1);
    if (last?.position !== position) cells.push({ position, start: row.starts[at], end });
    else if (hasPhrases) last.end = end;
    else return;
  }
  row.count = 0;
  for (const { position, start, end } of cells) row.set(position, Cell.TEXT, start, end);
}
