// Cuts a path into blocks, and gathers those into tables.

import { clip, counted, type Finding, UserError } from "../../table/errors.ts";
import { MAX_TABLES_IN_PART } from "../limits.ts";
import type { ReadOptions } from "../options.ts";
import { endsOf } from "./aligned.ts";
import { Block } from "./blocks.ts";
import { type Header, hasRowLabels, namesInPreamble, namesInRow, readHeader } from "./header.ts";
import type { Layout, LineRun, Pair, Role, Span, Survey } from "./layout.ts";
import { isValue, type Line, Look } from "./line.ts";
import { isValuesOnly, pairsOf } from "./notes.ts";
import type { Step } from "./path.ts";
import { shapeOf } from "./shapes.ts";
import { kindOf } from "./sieve.ts";

const MOST_PAIRS = 20_000;
const MOST_FINDINGS = 20;
/** A list of keys and values that is no longer than this gives properties as well as rows. */
const MOST_LISTED_PAIRS = 100;

interface Table {
  layout: Layout;
  rowCount: number;
  /** For each block: its first span, and the texts that may head it, the nearest first. */
  blocks: { span: number; headings: [line: number, text: string][] }[];
  /** Its own lines as keys and values, which describe the file if another table is the main one. */
  listed: Pair[];
  repeats: number[];
}

/** Where each of `names` stands among `known`, or would be added. A repeated name goes by its turn. */
function positionsIn(known: readonly string[], names: readonly string[]): number[] {
  const places = new Map<string, number[]>();
  for (const [at, name] of known.entries()) places.set(name, [...(places.get(name) ?? []), at]);
  let next = known.length;
  return names.map((name) => places.get(name)?.shift() ?? next++);
}

function layoutOf(block: Block, rows: Line[], header: Header): Layout {
  const { dialect } = block.shape;
  const { names, headerLine } = header;
  // Where as many rows are too long as not, the header decides which are right.
  const fitting = rows.filter((row) => row.cells(dialect).extent <= names.length);
  const pattern = block.patternOf(dialect && fitting.length * 2 === rows.length ? fitting : rows);
  const { stretches } = shapeOf(rows, dialect);
  const columnEnds = dialect?.columnEnds ?? (stretches && endsOf(stretches));
  const usualCount = columnEnds?.length ?? pattern.usualCount;
  const start = block.spans[0]?.start ?? block.header[block.header.length - 1].line.end;
  const findings: Finding[] = [];
  const namedCount = names.findLastIndex((name) => name !== "") + 1;
  if (dialect && rows.length > 0 && usualCount < namedCount) {
    const message = `The header has ${counted(namedCount, "name")}, but most rows have ${counted(usualCount, "cell")}. The missing cells are null.`;
    findings.push({ message, line: start.line });
  }
  if (dialect && namedCount > 0 && fitting.length * 2 < rows.length) {
    const message = `The header has ${counted(namedCount, "name")}, but the rows have ${counted(pattern.looks.length, "cell")}. Check that each name stands over its column, or set read.delimiter.`;
    findings.push({ message, line: headerLine });
  }
  if (names.length === 0 && block.preamble.some((line) => line.cells(dialect).filled > 1)) {
    const message =
      "No line above the rows names their columns, so these are numbered. If one does, set read.headerRow.";
    findings.push({ message, line: start.line });
  }
  return {
    ...pattern,
    ...header,
    dialect: dialect && { ...dialect, width: usualCount, columnEnds },
    usualCount,
    start,
    spans: [],
    pairs: [],
    footer: [],
    findings,
    isRecords: false,
    // Where most rows are wider than the header, it is the names that are missing.
    cellLimit: dialect && headerLine !== undefined ? Math.max(names.length, usualCount) : undefined,
    headerLabels: block.header.map(({ line }) => line.cells(dialect).texts[line.cells(dialect).first]),
  };
}

/** A table of one row, or a short one of keys and values, as pairs. */
function listedPairs({ rowCount, shape }: Block, rows: readonly Line[], { names, looks }: Layout): Pair[] {
  if (rowCount === 1 && names.length > 0)
    return names.map((name, at) => [name, rows[0].cells(shape.dialect).texts[at] ?? ""]);
  const isList = rowCount <= MOST_LISTED_PAIRS && shape.used <= 3 && looks[shape.first] === Look.WORD;
  return isList ? rows.flatMap((line) => pairsOf(line, shape.dialect, false)) : [];
}

export class Tables {
  private readonly tables: Table[] = [];
  private readonly lines: LineRun[] = [];
  private readonly options: ReadOptions;
  /** The pairs above the first table, which are every table's. */
  private top?: Pair[];
  private last?: Table;
  /** The block that the last step belongs to, or else the lines since the last block. */
  private block?: Block;
  private readonly outside: Line[] = [];

  constructor(options: ReadOptions) {
    this.options = options;
  }

  get count(): number {
    return this.tables.length;
  }

  /** The block whose last row is the last line so far. */
  get open(): Block | undefined {
    return this.block?.isOpen ? this.block : undefined;
  }

  take(step: Step): void {
    const { line, role, shape, isStart } = step;
    if (isStart || (role === "note" && this.open?.isLikeHeading(line))) this.closeBlock();
    if (shape && role !== "note") this.block ??= new Block(shape, this.outside.splice(0));
    if (this.block) this.block.add(step);
    else this.outside.push(line);
  }

  private closeBlock(): void {
    const { block } = this;
    if (!block) return;
    this.block = undefined;
    const { shape, preamble } = block;
    const headerNotes = block.header.filter(({ state }) => state === "gap").map(({ line }) => line);
    const table =
      shape.kinds && block.rowCount > 0 && this.options.blocks !== "join"
        ? this.addKinds(block)
        : this.place(block, block.firstRows, this.headerOf(block));
    const pairs = this.noteLines([...preamble, ...headerNotes], table);
    if (this.top) this.addPairs(table.layout.pairs, pairs);
    this.top ??= pairs;
    for (const { line, role } of block.header) if (role !== "note") this.mark(line, role, table);
    for (const span of block.spans) this.mark(span, "row", table);
    for (const { line, role } of block.others) {
      this.mark(line, role, table);
      if (role === "summary") this.addPairs(table.layout.footer, pairsOf(line, shape.dialect, false));
      const what =
        role === "summary"
          ? "A summary of the rows went to the table's properties"
          : "A line within the table is not a row";
      this.tell(table, `${what}: ${JSON.stringify(clip(line.text, 200))}.`, line.start.line);
    }
    this.last = table;
  }

  /** With `mayGoOn`, the rows of an open block go on to the end of the part. */
  finish(mayGoOn: boolean): Survey {
    const reachesEnd = mayGoOn && this.open !== undefined;
    this.closeBlock();
    const { tables, last, top = [], outside: footer } = this;
    if (!last) return { layouts: [], main: 0, lines: [] };
    const sizeOf = ({ layout, rowCount }: Table): number =>
      layout.headerLine && layout.headerLine === this.options.headerRow
        ? Infinity
        : rowCount * layout.looks.reduce((sum, look) => sum + (isValue(look) ? 1 : look ? 0.25 : 0), 0);
    const main = tables.reduce((largest, table) => (sizeOf(table) > sizeOf(largest) ? table : largest));
    this.addPairs(main.layout.footer, this.noteLines(footer, last));
    if (footer.length > 0)
      main.layout.findings.push({
        message: `${counted(footer.length, "line")} below the table went to its properties, not its rows.`,
        line: footer[0].start.line,
      });
    const lastEnd = last.layout.spans.at(-1)?.end;
    // The main table stands for the file, and routines name the keys of its whole preamble.
    const described = tables.flatMap((table) =>
      table !== main || (tables.length === 1 && !table.layout.headerLine)
        ? [...(table === main ? [] : table.layout.pairs), ...table.listed]
        : [],
    );
    for (const table of tables) {
      const { layout, repeats } = table;
      layout.pairs = [...top, ...layout.pairs, ...(table === main ? described.slice(0, MOST_PAIRS) : [])];
      for (const span of layout.spans) if (reachesEnd && span.end === lastEnd) span.end = undefined;
      if (repeats.length > 0)
        layout.findings.push({
          message: `The header comes again within the table, on ${counted(repeats.length, "line")}.`,
          line: repeats[0],
        });
      // A bad row in a table beside the main one must not fail the file.
      if (table !== main) layout.cellLimit = undefined;
      this.labelBlocks(table);
    }
    return { layouts: tables.map(({ layout }) => layout), main: tables.indexOf(main), lines: this.lines };
  }

  private headerOf({ header: steps, shape, preamble, firstRows }: Block): Header {
    const header = readHeader(steps, shape, preamble.at(-1));
    if (steps.length === 0 && this.options.headerRow !== "none")
      header.names = shape.dialect?.isLabelled
        ? namesInRow(firstRows[0], shape)
        : namesInPreamble(preamble, shape.looks.length);
    else if (header.unitsLine === undefined && hasRowLabels(firstRows, shape, header.names.length))
      header.names.unshift("");
    return header;
  }

  /** Each kind of line is a table. Its names are on a line of words that is as wide, and of the same kind. */
  private addKinds(block: Block): Table {
    const { dialect, kinds } = block.shape;
    const byIndent = kinds?.byIndent ?? false;
    const wordy = [...block.preamble, ...[...block.header, ...block.others].map(({ line }) => line)];
    const tables = [...block.rows].map(([key, rows]) => {
      const shape = shapeOf(rows, dialect);
      const line = wordy.findLast((other) => {
        const cells = other.cells(dialect);
        return cells.values === 0 && cells.extent === shape.looks.length && kindOf(cells, byIndent) === key;
      });
      const header = readHeader(line ? [{ line, state: "names", role: "names", isStart: true }] : [], shape, undefined);
      return this.place(block, rows, header, { key, byIndent });
    });
    return tables[0];
  }

  /** Adds a block's rows to the table that they continue, or else to a new one. */
  private place(block: Block, rows: Line[], header: Header, kind?: Layout["kind"]): Table {
    const own = { kind, ...layoutOf(block, rows, header) };
    let table =
      this.options.blocks === "apart" ? undefined : this.tables.findLast((other) => this.continues(other, own, block));
    if (!table) {
      if (this.tables.length === MAX_TABLES_IN_PART) {
        const problem = `The file has more than ${MAX_TABLES_IN_PART} tables, one below the other`;
        throw new UserError({
          kind: "too-large",
          line: own.headerLine ?? own.start.line,
          problem,
          fix: "Give them one header, or split the file.",
        });
      }
      table = { layout: own, rowCount: 0, blocks: [], listed: [], repeats: [] };
      this.tables.push(table);
    }
    const { layout, blocks } = table;
    const isRetitled = differsInCorner(layout, own);
    const isRenamed =
      !isRetitled &&
      own.names.length > 0 &&
      this.options.blocks !== "join" &&
      trimmed(own.names).join("\n") !== trimmed(layout.names).join("\n");
    const positions = isRenamed ? positionsIn(layout.names, trimmed(own.names)) : undefined;
    for (const [at, position] of positions?.entries() ?? []) {
      [layout.names[position], layout.columnProperties[position]] = [
        own.names[at],
        layout.columnProperties[position] ?? own.columnProperties[at],
      ];
      layout.looks = Array.from(
        layout.names,
        (_, column) => layout.looks[column] || (column === position && own.looks[at]) || Look.EMPTY,
      );
    }
    if (blocks.length === 0 || isApart(block) || isRetitled || (table !== this.last && !kind)) {
      const headings = block.preamble.map(({ start, text }): [number, string] => [start.line, text]).reverse();
      blocks.push({
        span: layout.spans.length,
        headings: [[0, own.names[0] ?? ""], ...headings.slice(0, MOST_LISTED_PAIRS)],
      });
    } else if (own.headerLine !== undefined && !isRenamed) table.repeats.push(own.headerLine);
    if (isRenamed)
      this.tell(
        table,
        "The header changes here. The rows go on in the same table, by their columns' names.",
        own.headerLine,
      );
    for (const { start, end } of block.spans.length > 0 ? block.spans : [{ start: own.start, end: own.start }])
      layout.spans.push(positions ? { start, end, positions } : { start, end });
    layout.headerKeys = [...new Set([...layout.headerKeys, ...own.headerKeys])].slice(0, MOST_LISTED_PAIRS);
    layout.noteStyles = [...new Set([...layout.noteStyles, ...own.noteStyles])];
    table.rowCount += (block.rowCount * rows.length) / Math.max(1, block.firstRows.length);
    table.listed =
      blocks.length > 1 ? [] : listedPairs(block, rows, own).filter(([key, value]) => key !== "" && value !== "");
    this.addPairs(layout.pairs, header.pairs);
    return table;
  }

  private continues(table: Table, own: Layout, block: Block): boolean {
    const { layout } = table;
    if (layout.dialect?.delimiter !== own.dialect?.delimiter || layout.kind?.key !== own.kind?.key) return false;
    if (this.options.blocks === "join" || own.kind) return true;
    if (own.names.length === 0) {
      const looksOf = ({ looks }: Layout): string => looks.map(isValue).join();
      // Rows whose columns are filled otherwise, or that are shorter, are still the table's if nothing parts them from it.
      const clashes = (look: number, at: number): boolean =>
        look !== Look.EMPTY && Boolean(layout.looks[at]) && isValue(look) !== isValue(layout.looks[at]);
      const isAsWide =
        own.usualCount === layout.usualCount ||
        (layout.names.length > 0 && own.looks.length <= layout.names.length && !isApart(block));
      if (
        table === this.last &&
        isAsWide &&
        own.looks.filter(clashes).length * 4 <= own.looks.length &&
        block.preamble.length < 3
      )
        return true;
      return (table === this.last || layout.names.length === 0) && looksOf(layout) === looksOf(own);
    }
    const [known, names] = [trimmed(layout.names), trimmed(own.names)];
    const positions = differsInCorner(layout, own) ? [...names.keys()] : positionsIn(known, names);
    const unitOf = ({ columnProperties }: Layout, at: number): string | undefined => columnProperties[at]?.unit;
    if (
      positions.some(
        (position, at) => position < known.length && own.unitsLine && unitOf(layout, position) !== unitOf(own, at),
      )
    )
      return false;
    const shared = positions.filter((position) => position < known.length).length;
    const [fewer, more] = [Math.min(known.length, names.length), Math.max(known.length, names.length)];
    const isNext = table === this.last && !isApart(block);
    return shared === more || (isNext && (shared === fewer ? shared * 2 > more : shared * 4 >= more * 3));
  }

  /** Blocks are told apart by the nearest line above them that differs in each, or else by their number. */
  private labelBlocks({ blocks, layout }: Table): void {
    if (blocks.length < 2) return;
    const labelsAt = (depth: number): string[] =>
      blocks.map(({ headings }) =>
        (headings[depth]?.[1] ?? "").replace(/^[\s#%!*,;"[]+|[\s*,;"\]]+$/g, "").replace(/[\t,;"]+/g, " "),
      );
    const depth = blocks[0].headings.findIndex(
      (_, at) =>
        new Set(labelsAt(at)).size === blocks.length &&
        labelsAt(at).every((label) => /[\p{L}\d]/u.test(label) && label.length < 80),
    );
    const labels = depth < 0 ? blocks.map((_, at) => String(at + 1)) : labelsAt(depth);
    const headingLines = new Set(blocks.map(({ headings }) => headings[depth]?.[0]));
    for (const run of this.lines) if (headingLines.has(run.from)) run.role = "heading";
    for (const [at, { span }] of blocks.entries())
      for (const own of layout.spans.slice(span, blocks[at + 1]?.span) as Span[]) own.block = labels[at];
    if (depth === 0) layout.names[0] = "";
  }

  /** Turns lines that belong to no table into pairs. */
  private noteLines(lines: readonly Line[], table: Table): Pair[] {
    const { dialect } = table.layout;
    const own = dialect && { delimiter: dialect.delimiter };
    return lines.flatMap((line, at) => {
      const cells = line.cells(own);
      const pairs = pairsOf(
        line,
        own,
        [lines[at - 1], lines[at + 1]].some((other) => other?.cells(own).texts[0] === cells.texts[0]),
      );
      this.mark(line, pairs.some(([key]) => key !== "") ? "property" : "note", table);
      if (isValuesOnly(cells))
        this.tell(
          table,
          `A line of values that fits no table went to the properties. To make it a row, set read.roles to {"${line.start.line}":"row"}.`,
          line.start.line,
        );
      return pairs;
    });
  }

  /** Each block may say again what the first has said. */
  private addPairs(known: Pair[], pairs: readonly Pair[]): void {
    const said = new Set([...(this.top ?? []), ...known.slice(0, MOST_LISTED_PAIRS)].map((pair) => pair.join("\n")));
    for (const pair of pairs) if (known.length < MOST_PAIRS && !said.has(pair.join("\n"))) known.push(pair);
  }

  private tell({ layout: { findings } }: Table, message: string, line: number | undefined): void {
    if (findings.length < MOST_FINDINGS) findings.push({ message, line });
    else
      findings[MOST_FINDINGS] ??= {
        message: "More lines from here on are not rows. `preview --json` gives each line's role.",
        line,
      };
  }

  private mark({ start, end }: Pick<Line, "start" | "end">, role: Role, table: Table): void {
    this.lines.push({ from: start.line, to: end.line - 1, role, table: this.tables.indexOf(table) });
  }
}

/** Whether anything stands between a block and the one before it, if only a blank line above its header. */
function isApart({ preamble, header }: Block): boolean {
  return preamble.length > 0 || header[0]?.line.afterBlank === true;
}

function trimmed(names: readonly string[]): readonly string[] {
  return names.slice(0, names.findLastIndex((name) => name !== "") + 1);
}

/** Whether two headers differ in their first cell only, which then says which specimen or plate the block is of. */
function differsInCorner(a: Layout, b: Layout): boolean {
  const [ours, theirs] = [trimmed(a.names), trimmed(b.names)];
  return (
    ours.length > 2 &&
    ours[0] !== theirs[0] &&
    !isValue(a.looks[0]) &&
    ours.slice(1).join("\n") === theirs.slice(1).join("\n")
  );
}
