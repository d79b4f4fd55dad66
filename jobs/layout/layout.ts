import { counted, type Finding, UserError } from "../../table/errors.ts";
import type { Properties } from "../../table/schema.ts";
import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { GridPart, Position } from "../formats/format.ts";
import { publishedLayout } from "../formats/toa5.ts";
import type { ReadOptions } from "../options.ts";
import { CellReader } from "../values/cell-reader.ts";
import { alignedColumnEnds } from "./aligned.ts";
import { columnLooks } from "./blocks.ts";
import { detectDialect, isWellNamed, type Trial } from "./dialect.ts";
import { type Candidate, findTable, standsAlone } from "./find-table.ts";
import { type Header, readHeader } from "./header.ts";
import { type Pair, pairsOf } from "./notes.ts";
import { hasFraction, isValue, Look, mediumOf, patternOf, rowKey, type SampleRow } from "./sample.ts";
import { type Sample, takeSample } from "./take-sample.ts";
import { isKnownUnit, isQuantityName, unitInName } from "./vocabulary.ts";

/** Where a table stands in its part, and what its rows are like. Plain JSON. */
export interface Layout {
  dialect?: Dialect;
  /** Where the rows below the header begin. */
  start: Position;
  /** As given: they may be empty or repeated. */
  names: string[];
  columnProperties: Properties[];
  headerLine?: number;
  unitsLine?: number;
  /** The keys and values of the preamble. */
  pairs: Pair[];
  findings: Finding[];
  /** Every row is data. */
  isRecords: boolean;
  /** In text under a header, a row with a filled cell at or past this position is a bad row. */
  cellLimit?: number;
  looks: number[];
  /** A blank line follows every line, so one parts nothing. */
  isDoubleSpaced?: boolean;
  /** How many cells most rows have, and where their last filled one is. */
  usualCount: number;
  usualExtent: number;
  /** The first column, if the sample has it filled in every row but perhaps the last. Otherwise -1. */
  keyPosition: number;
  /** The first column is a time or a measure, so a word in it hardly names a sample. */
  hasAxis?: boolean;
  /** To know the header's rows, and the preamble's, when they come again. */
  headerKeys: string[];
  headerLabels: string[];
  preambleLabels: string[];
  /** The patterns of the words that rows begin with. */
  labelPatterns: string[];
}

/** What stands below a table, if that is no table itself. */
export interface Footer {
  pairs: Pair[];
  findings: Finding[];
}

const CONVINCING_ROWS = 24;
const SAMPLE_SIZES = [
  { rows: 40, evenRows: CONVINCING_ROWS, weight: 1 << 16, leastRows: 8 },
  { rows: 1_000, evenRows: Infinity, weight: 1 << 20, leastRows: 40 },
  { rows: 20_000, evenRows: Infinity, weight: 1 << 23, leastRows: 100 },
];
const CONVINCING_CELLS = 4_000;
const ROWS_BELOW_GIVEN_HEADER = 40;
const MOST_PAIRS_AS_PROPERTIES = 100;
const LABELS_KEPT = 300;

/** Whether a longer sample is unlikely to show a better table. */
function isConvincing({ sample, table }: Trial, round: number): boolean {
  if (!table || table.rows.length === 0) return false;
  const isLarge = table.rows.length >= CONVINCING_ROWS || table.rows.length * table.looks.length >= CONVINCING_CELLS;
  const hasWords = table.looks.includes(Look.WORD);
  if (!table.measured) return round > 0 && standsAlone(table, CONVINCING_ROWS);
  const isProse = hasWords && mediumOf(sample.dialect) === "spaced";
  return isLarge && (isProse ? round > 0 && isWellNamed(table) : isWellNamed(table) || !hasWords || round > 0);
}

/** Of equally common sizes, the largest. */
function mostCommon(rows: readonly SampleRow[], sizeOf: (row: SampleRow) => number): number | undefined {
  const counts = new Map<number | undefined, number>();
  let best: number | undefined;
  for (const row of rows) {
    const size = sizeOf(row);
    const count = (counts.get(size) ?? 0) + 1;
    counts.set(size, count);
    if ((count - (counts.get(best) ?? 0) || size - (best ?? 0)) > 0) best = size;
  }
  return best;
}

function recordsLayout({ rows, names = [] }: Sample, from: Position): Layout {
  return {
    start: from,
    names: [...names],
    columnProperties: [],
    pairs: [],
    findings: [],
    isRecords: true,
    looks: columnLooks(rows),
    usualCount: 0,
    usualExtent: 0,
    keyPosition: -1,
    headerKeys: [],
    headerLabels: [],
    preambleLabels: [],
    labelPatterns: [],
  };
}

function labelOf(row: SampleRow): string {
  return row.cells[row.first];
}

function labelPatternsOf(data: readonly SampleRow[]): string[] {
  const patterns = new Set<string>();
  // The last row may be a total.
  for (const row of data.length > 1 ? data.slice(0, -1) : data) {
    const look = row.looks[row.first];
    if ((!isValue(look) || look === Look.QUANTITY) && patterns.size < LABELS_KEPT)
      patterns.add(patternOf(labelOf(row)));
  }
  return [...patterns];
}

function keyPositionOf(data: readonly SampleRow[], looks: readonly number[]): number {
  const firstUsed = looks.findIndex((look) => look !== Look.EMPTY);
  for (let index = 0; index < data.length - 1; index++) if (data[index].first !== firstUsed) return -1;
  return firstUsed;
}

function beginsWithAxis(data: readonly SampleRow[], looks: readonly number[], header: Header): boolean {
  const first = looks.findIndex((look) => look !== Look.EMPTY);
  if (looks[first] !== Look.NUMBER) return isValue(looks[first]);
  if (data.some(({ cells }) => hasFraction(cells[first] ?? ""))) return true;
  // Whole numbers may as well be those of samples.
  const name = header.names[first] ?? "";
  return isQuantityName(name) || isKnownUnit(unitInName(name) ?? header.columnProperties[first]?.unit ?? name);
}

function shortRowsFinding(names: readonly string[], usualCount: number, line: number): Finding[] {
  const namedCount = names.findLastIndex((name) => name !== "") + 1;
  if (usualCount >= namedCount) return [];
  const message = `The header has ${counted(namedCount, "name")}, but most rows have ${counted(usualCount, "cell")}. The missing cells are null.`;
  return [{ message, line }];
}

function layoutOf(sample: Sample, table: Candidate, options: ReadOptions, end: Position): Layout {
  const { rows, dialect } = sample;
  const spaced = mediumOf(dialect) === "spaced";
  const header = readHeader(rows, table, options);
  const lastHeaderRow = header.rows.at(-1);
  const below: SampleRow | undefined = lastHeaderRow ? rows[rows.indexOf(lastHeaderRow) + 1] : table.rows[0];
  const preamble = rows.slice(0, rows.indexOf(header.rows[0] ?? below));
  const firstLine = below?.line ?? Infinity;
  const data = table.rows[0]?.line >= firstLine ? table.rows : table.rows.filter((row) => row.line >= firstLine);
  const looks = data.length === table.rows.length ? table.looks : columnLooks(data);
  const width = table.names ? header.names.length : looks.length;
  const columnEnds = dialect?.columnEnds ?? (spaced ? alignedColumnEnds(data, width) : undefined);
  const usualCount = (columnEnds ? undefined : mostCommon(data, (row) => row.cells.length)) ?? width;
  const findings = dialect && below ? shortRowsFinding(header.names, usualCount, below.line) : [];
  if (!table.names && options.headerRow !== "none" && preamble.some((row) => row.filled > 1)) {
    const message =
      "No line above the rows names their columns, so these are numbered. If one does, set read.headerRow.";
    findings.push({ message, line: below?.line });
  }
  // A short list of keys and values may be a preamble whose table never came, and routines name its keys.
  const isShortList = table.isPairList && !sample.rest && table.rows.length <= MOST_PAIRS_AS_PROPERTIES;
  const notes = preamble.concat(header.notes, isShortList ? table.rows : []);
  return {
    dialect: dialect && { ...dialect, width: usualCount, columnEnds },
    start: below ? { line: below.line, offset: below.offset } : (sample.rest ?? end),
    names: header.names,
    columnProperties: header.columnProperties,
    headerLine: table.names?.line,
    unitsLine: header.unitsRow?.line,
    pairs: notes.length > 0 ? pairsOf(notes, spaced).concat(header.settings) : header.settings,
    findings,
    isRecords: false,
    cellLimit: dialect && table.names ? width : undefined,
    looks,
    isDoubleSpaced: sample.isDoubleSpaced,
    usualCount,
    usualExtent: mostCommon(data, (row) => row.extent) ?? width,
    keyPosition: keyPositionOf(data, looks),
    hasAxis: beginsWithAxis(data, looks, header),
    headerKeys: header.rows.map(rowKey),
    headerLabels: header.rows.map(labelOf),
    preambleLabels: preamble.slice(-LABELS_KEPT).map(labelOf),
    labelPatterns: labelPatternsOf(data),
  };
}

function footerOf({ rows, dialect }: Sample): Footer {
  if (rows.length === 0) return { pairs: [], findings: [] };
  const message = `${counted(rows.length, "line")} below the table went to its properties, not its rows.`;
  return {
    pairs: pairsOf(rows, mediumOf(dialect) === "spaced"),
    findings: [{ message, line: rows[0].line }],
  };
}

/** Finds the table at or below `from`. Below another table, a few lines that are no table are that one's footer. */
export async function findLayout(
  source: GridPart,
  from: Position,
  given: ReadOptions,
  isBelowTable: boolean,
): Promise<Layout | Footer> {
  const reader = new CellReader(given);
  const givenLines = [given.headerRow, given.unitsRow].filter((line) => typeof line === "number");
  const leastLine = givenLines.length > 0 ? Math.max(...givenLines) + ROWS_BELOW_GIVEN_HEADER : 0;
  let trial: Trial = { sample: { rows: [] } };
  for (const [round, size] of SAMPLE_SIZES.entries()) {
    if (source.file) trial = await detectDialect(source, from, given, reader, { leastLine, ...size });
    else {
      const sample = await takeSample(source, from, undefined, reader, { leastLine, ...size });
      if (sample.names)
        return sample.rows.length > 0 || sample.names.length > 0 ? recordsLayout(sample, from) : footerOf(sample);
      trial = { sample, table: findTable(sample.rows, given, "sheet") };
    }
    // Below a table any other will do. Searching the rest of the file for each of many would take quadratic time.
    const isNext = isBelowTable && trial.table?.measured && standsAlone(trial.table, 2);
    if (!trial.sample.rest || leastLine > 0 || isNext || isConvincing(trial, round)) break;
  }

  const { sample } = trial;
  const published = publishedLayout(sample.rows[0]?.cells ?? [], sample.rows[0]?.line ?? 0);
  const options = { ...published, ...given };
  const table = published ? (findTable(sample.rows, options, mediumOf(sample.dialect)) ?? trial.table) : trial.table;
  if (!table && typeof given.headerRow === "number" && sample.rows.length > 0) {
    throw new UserError({
      line: given.headerRow,
      problem: "The line that read.headerRow names is blank, or past the end",
      fix: "Count lines from 1, blank ones too, or leave read.headerRow out.",
    });
  }
  const isFooter =
    isBelowTable &&
    !sample.rest &&
    !(table && (standsAlone(table, 2) || (table.measured && table.rows.length >= CONVINCING_ROWS)));
  if (!table || isFooter) return footerOf(sample);
  const end = { line: (sample.rows.at(-1)?.line ?? 0) + 1, offset: source.file?.size ?? 0 };
  return layoutOf(sample, table, options, end);
}
