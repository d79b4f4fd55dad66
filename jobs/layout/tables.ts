// Cuts a path into blocks, and gathers those into tables.

import { clip, counted, type Finding, UserError } from "../../table/errors.ts";
import { groupBy } from "../../table/group-by.ts";
import { MAX_TABLES_IN_PART } from "../limits.ts";
import type { ReadOptions } from "../options.ts";
import { endsOf } from "./aligned.ts";
import { Block } from "./blocks.ts";
import { headerOf, headerOfKind } from "./header.ts";
import type { Header, Layout, LineRun, Pair, Role, Span, Survey } from "./layout.ts";
import { isValue, type Line, Look } from "./line.ts";
import { isValuesOnly, pairsOf } from "./notes.ts";
import type { Step } from "./path.ts";
import { shapeOf } from "./shapes.ts";

const MOST_PAIRS = 20_000;
const MOST_FINDINGS = 20;
/** A list of keys and values that is no longer than this gives properties as well as rows. */
const MOST_LISTED_PAIRS = 100;

interface Table {
  layout: Layout;
  rowCount: number;
  /** For each block: its first span, and the texts that may head it, the nearest first. */
  blocks: { span: Span; headings: { line: number; text: string }[] }[];
  /** Its own lines as keys and values, which describe the file if another table is the main one. */
  listed: Pair[];
  repeats: number[];
}

function trimmed({ names }: Header): string[] {
  return names.slice(0, names.findLastIndex((name) => name !== "") + 1);
}

/** Whether two headers differ in their first cell only, which then says which specimen or plate the block is of. */
function differsInCorner(a: Layout, b: Layout): boolean {
  const [[ours, ...ourRest], [theirs, ...theirRest]] = [trimmed(a), trimmed(b)];
  return ourRest.length > 1 && ours !== theirs && !isValue(a.looks[0]) && ourRest.join("\n") === theirRest.join("\n");
}

/** Where each of a block's names stands among a table's, or would be added. A repeated name goes by its turn. */
function positionsIn(table: Layout, own: Layout): number[] {
  const known = trimmed(table);
  if (differsInCorner(table, own)) return [...known.keys()];
  const places = groupBy(known.keys(), (at) => known[at]);
  let next = known.length;
  return trimmed(own).map((name) => places.get(name)?.shift() ?? next++);
}

/** A block's rows as a table by themselves. */
function layoutOf(block: Block, rows: Line[], header: Header, kind?: Layout["kind"]): Layout {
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
  const namedCount = trimmed(header).length;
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
    kind,
    ...pattern,
    ...header,
    // In Node 20, a key that is added after a spread would give each file's objects a hidden class of their own.
    dialect: dialect && Object.assign({}, dialect, { width: usualCount, columnEnds }),
    guess: undefined,
    usualCount,
    start,
    spans: block.spans.length > 0 ? block.spans.map((span) => ({ ...span })) : [{ start, end: start }],
    footer: [],
    findings,
    isRecords: false,
    // Where most rows are wider than the header, it is the names that are missing.
    cellLimit: dialect && headerLine !== undefined ? Math.max(names.length, usualCount) : undefined,
    headerLabels: block.header.map(({ line }) => line.cells(dialect).texts[line.cells(dialect).first]),
  };
}

/** Numbers hold no spaces, so their rows go on where they have grown to leave only one between them. */
function areSpacedNumbers({ dialect, looks }: Layout): boolean {
  return dialect?.delimiter[0] === " " && looks.every((look) => look === Look.NUMBER);
}

/** Whether a block's rows go on in a table. `isNext` says that no other table stands between them. */
function continues(table: Layout, own: Layout, block: Block, isNext: boolean): boolean {
  if (own.names.length === 0) {
    const looksOf = ({ looks }: Layout): string => looks.map(isValue).join();
    if (looksOf(table) === looksOf(own) && (isNext || table.names.length === 0)) return true;
    // Rows whose columns are filled otherwise, or that are shorter, are still the table's if nothing parts them from it.
    const clashes = own.looks.filter(
      (look, at) => look && table.looks[at] && isValue(look) !== isValue(table.looks[at]),
    );
    const isAsWide = own.usualCount === table.usualCount || (own.looks.length <= table.names.length && !block.isApart);
    return isNext && isAsWide && clashes.length * 4 <= own.looks.length && block.preamble.length < 3;
  }
  const [positions, known] = [positionsIn(table, own), trimmed(table).length];
  const unitOf = ({ columnProperties }: Layout, at: number): string | undefined => columnProperties[at]?.unit;
  if (own.unitsLine && positions.some((to, at) => to < known && unitOf(table, to) !== unitOf(own, at))) return false;
  const shared = positions.filter((position) => position < known).length;
  const [fewer, more] = [Math.min(known, positions.length), Math.max(known, positions.length)];
  return (
    shared === more || (isNext && !block.isApart && (shared === fewer ? shared * 2 > more : shared * 4 >= more * 3))
  );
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
    const byIndent = block.rowCount > 0 && this.options.blocks !== "join" ? shape.kinds?.byIndent : undefined;
    // Each kind of line is a table, and the first has the lines around them.
    const [table] =
      byIndent === undefined
        ? [this.place(block, block.firstRows, headerOf(block, this.options.headerRow !== "none"))]
        : [...block.rows].map(([key, rows]) => this.place(block, rows, headerOfKind(block, key), { key, byIndent }));
    const pairs = this.noteLines([...preamble, ...headerNotes], table);
    if (this.top) this.addPairs(table.layout.pairs, pairs);
    this.top ??= pairs;
    for (const { line, role } of block.header) if (role !== "note") this.mark(line, role, table);
    for (const span of block.spans) this.mark(span, "row", table);
    for (const { line, role } of block.others) {
      this.mark(line, role, table);
      const isSummary = role === "summary";
      if (isSummary) this.addPairs(table.layout.footer, pairsOf(line, shape.dialect, false));
      const what = isSummary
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
    const message = `${counted(footer.length, "line")} below the table went to its properties, not its rows.`;
    if (footer.length > 0) main.layout.findings.push({ message, line: footer[0].start.line });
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
      const message = `The header comes again within the table, on ${counted(repeats.length, "line")}.`;
      if (repeats.length > 0) layout.findings.push({ message, line: repeats[0] });
      // A bad row in a table beside the main one must not fail the file.
      if (table !== main) layout.cellLimit = undefined;
      this.labelBlocks(table);
    }
    return { layouts: tables.map(({ layout }) => layout), main: tables.indexOf(main), lines: this.lines };
  }

  /** Adds a block's rows to the table that they continue, or else to a new one. */
  private place(block: Block, rows: Line[], header: Header, kind?: Layout["kind"]): Table {
    const own = layoutOf(block, rows, header, kind);
    const { blocks } = this.options;
    const isContinued = (other: Table): boolean =>
      (other.layout.dialect?.delimiter === own.dialect?.delimiter || [other.layout, own].every(areSpacedNumbers)) &&
      other.layout.kind?.key === kind?.key &&
      (blocks === "join" || kind !== undefined || continues(other.layout, own, block, other === this.last));
    const table = (blocks !== "apart" && this.tables.findLast(isContinued)) || this.addTable(own);
    const { layout } = table;
    if (layout.dialect && own.dialect?.delimiter === " ") layout.dialect.delimiter = " ";
    const isRetitled = differsInCorner(layout, own);
    const isRenamed = own.names.length > 0 && trimmed(own).join("\n") !== trimmed(layout).join("\n");
    const changesColumns = isRenamed && !isRetitled && blocks !== "join";
    if (changesColumns) this.addColumns(table, own);
    if (table.blocks.length === 0 || block.isApart || isRetitled || (table !== this.last && !kind)) {
      const above = block.preamble.slice(-MOST_LISTED_PAIRS).map(({ start, text }) => ({ line: start.line, text }));
      table.blocks.push({ span: own.spans[0], headings: [{ line: 0, text: own.names[0] ?? "" }, ...above.reverse()] });
    } else if (own.headerLine !== undefined && !changesColumns) table.repeats.push(own.headerLine);
    for (const span of own.spans) layout.spans.push(span);
    layout.headerKeys = [...new Set([...layout.headerKeys, ...own.headerKeys])].slice(0, MOST_LISTED_PAIRS);
    layout.noteStyles = [...new Set([...layout.noteStyles, ...own.noteStyles])];
    table.rowCount += (block.rowCount * rows.length) / Math.max(1, block.firstRows.length);
    table.listed = table.blocks.length > 1 ? [] : listedPairs(block, rows, own).filter(([key, value]) => key && value);
    this.addPairs(layout.pairs, own.pairs);
    return table;
  }

  private addTable(own: Layout): Table {
    const table = { layout: { ...own, spans: [], pairs: [] }, rowCount: 0, blocks: [], listed: [], repeats: [] };
    if (this.tables.push(table) <= MAX_TABLES_IN_PART) return table;
    const problem = `The file has more than ${MAX_TABLES_IN_PART} tables, one below the other`;
    const fix = "Give them one header, or split the file.";
    throw new UserError({ kind: "too-large", line: own.headerLine ?? own.start.line, problem, fix });
  }

  /** Fits a block whose header differs to a table's columns, and adds those that are new. */
  private addColumns(table: Table, own: Layout): void {
    const { layout } = table;
    const positions = positionsIn(layout, own);
    for (const [at, position] of positions.entries()) {
      layout.names[position] = own.names[at];
      layout.columnProperties[position] ??= own.columnProperties[at];
    }
    layout.looks = layout.names.map((_, at) => layout.looks[at] || own.looks[positions.indexOf(at)] || Look.EMPTY);
    for (const span of own.spans) span.positions = positions;
    this.tell(
      table,
      "The header changes here. The rows go on in the same table, by their columns' names.",
      own.headerLine,
    );
  }

  /** Blocks are told apart by the nearest line above them that differs in each, or else by their number. */
  private labelBlocks({ blocks, layout }: Table): void {
    if (blocks.length < 2) return;
    const labelOf = (text = ""): string => text.replace(/^[\s#%!*,;"[]+|[\s*,;"\]]+$/g, "").replace(/[\t,;"]+/g, " ");
    const depth = blocks[0].headings.findIndex((_, at) => {
      const labels = blocks.map(({ headings }) => labelOf(headings[at]?.text));
      return new Set(labels).size === blocks.length && labels.every((own) => /[\p{L}\d]/u.test(own) && own.length < 80);
    });
    const headingLines = new Set(blocks.map(({ headings }) => headings[depth]?.line));
    for (const run of this.lines) if (headingLines.has(run.from)) run.role = "heading";
    for (const [at, { span, headings }] of blocks.entries()) span.block = labelOf(headings[depth]?.text) || `${at + 1}`;
    for (const [at, span] of layout.spans.entries()) span.block ??= layout.spans[at - 1].block;
    if (depth === 0) layout.names[0] = "";
  }

  /** Turns lines that belong to no table into pairs. */
  private noteLines(lines: readonly Line[], table: Table): Pair[] {
    const { dialect } = table.layout;
    const own = dialect && { delimiter: dialect.delimiter };
    return lines.flatMap((line, at) => {
      const cells = line.cells(own);
      const isTagged = [lines[at - 1], lines[at + 1]].some((other) => other?.cells(own).texts[0] === cells.texts[0]);
      const pairs = pairsOf(line, own, isTagged);
      this.mark(line, pairs.some(([key]) => key !== "") ? "property" : "note", table);
      const fix = `To make it a row, set read.roles to {"${line.start.line}":"row"}.`;
      if (isValuesOnly(cells))
        this.tell(table, `A line of values that fits no table went to the properties. ${fix}`, line.start.line);
      return pairs;
    });
  }

  /** Each block may say again what the first has said. */
  private addPairs(known: Pair[], pairs: readonly Pair[]): void {
    const said = new Set([...(this.top ?? []), ...known.slice(0, MOST_LISTED_PAIRS)].map((pair) => pair.join("\n")));
    for (const pair of pairs) if (known.length < MOST_PAIRS && !said.has(pair.join("\n"))) known.push(pair);
  }

  private tell({ layout: { findings } }: Table, message: string, line: number | undefined): void {
    const more = "More lines from here on are not rows. `preview --json` gives each line's role.";
    if (findings.length <= MOST_FINDINGS)
      findings.push({ message: findings.length < MOST_FINDINGS ? message : more, line });
  }

  private mark({ start, end }: Pick<Line, "start" | "end">, role: Role, table: Table): void {
    this.lines.push({ from: start.line, to: end.line - 1, role, table: this.tables.indexOf(table) });
  }
}
