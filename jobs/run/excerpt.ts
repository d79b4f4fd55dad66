// A file's own lines, or a sheet's cells, as the job sees them: unpacked, decoded, and numbered as findings number them.
import { clip } from "../../table/errors.ts";
import type { LineRange } from "../../table/line-ranges.ts";
import type { GridPart, RowCursor } from "../formats/format.ts";
import { Cell } from "../formats/row.ts";
import { openInput, partPath, prepareInputs } from "../input/prepare.ts";
import type { JobRequest } from "../job.ts";

const LONGEST_LINE = 2000;
const LONGEST_CELL = 200;
const MOST_CELLS = 100;
const LINE_END = /\r\r\n|\r\n|\r|\n/;

export interface WantedLines {
  /** The sheet, or the file in an archive. Default: the first. */
  part?: string;
  ranges: LineRange[];
}

/** A line of text, or a row of a sheet. Long ones are cut short. */
export interface ExcerptLine {
  line: number;
  text?: string;
  cells?: string[];
}

export interface Excerpt {
  /** The sheets and packed files whose layout is detected. Empty if the file is a single text. */
  parts: string[];
  part?: string;
  /** Absent for a format that states its own names, such as TDMS or JSON. A blank line may be left out. */
  lines?: ExcerptLine[];
  /** Present if the part ends before the last line that was wanted. */
  lastLine?: number;
}

function linesAt({ row, lines }: RowCursor): ExcerptLine[] {
  // A quoted cell may go on over several lines.
  const texts = lines?.rowText().split(LINE_END);
  if (texts) return texts.map((text, at) => ({ line: row.line + at, text: clip(text, LONGEST_LINE) }));
  const cells = Array.from({ length: Math.min(row.count, MOST_CELLS) }, (_, at) => {
    if (row.kinds[at] === Cell.EMPTY || row.kinds[at] === Cell.SPANNED) return "";
    if (row.kinds[at] === Cell.TIME)
      return new Date(row.times[at])
        .toISOString()
        .replace(/T|(?:\.000)?Z/g, " ")
        .trim();
    return clip(row.bytes.toString("utf8", row.starts[at], row.ends[at]), LONGEST_CELL);
  });
  return [{ line: row.line, cells }];
}

async function readLines(grid: GridPart, { ranges }: WantedLines): Promise<Pick<Excerpt, "lines" | "lastLine">> {
  const end = Math.max(0, ...ranges.map(([, to]) => to));
  const isWanted = (first: number, last = first): boolean => ranges.some(([from, to]) => from <= last && first <= to);
  const lines: ExcerptLine[] = [];
  let lastLine = 0;
  const cursor = await grid.open();
  try {
    while (await cursor.fill()) {
      if (cursor.names) return {};
      while (cursor.next()) {
        if (cursor.row.line > end) return { lines };
        lastLine = cursor.lines ? cursor.lines.line - 1 : cursor.row.line;
        if (isWanted(cursor.row.line, lastLine)) lines.push(...linesAt(cursor).filter(({ line }) => isWanted(line)));
      }
    }
    return { lines, lastLine };
  } finally {
    await cursor.close();
  }
}

export async function readExcerpt(request: JobRequest, wanted: WantedLines): Promise<Excerpt> {
  const parts: string[] = [];
  let found: Omit<Excerpt, "parts"> | undefined;
  for (const input of await prepareInputs(request, true)) {
    const opened = await openInput(input);
    try {
      for (const grid of opened.parts) {
        if (grid.kind !== "grid") continue;
        const part = partPath(input.part, grid.name);
        if (part !== undefined) parts.push(part);
        if (!found && (wanted.part ?? part) === part) found = { part, ...(await readLines(grid, wanted)) };
      }
    } finally {
      await opened.close();
    }
  }
  return { parts, ...found };
}
