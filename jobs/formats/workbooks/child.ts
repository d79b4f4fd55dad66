// The process in which SheetJS reads workbooks. It holds each whole in memory, and a damaged one can make it loop.
import { runInNewContext } from "node:vm";
import type { CellObject, WorkBook, WorkSheet } from "@e965/xlsx";
import { answerParent } from "../../../runtime/answering.ts";
import { messageOf } from "../../../runtime/system-error.ts";
import { type StringVector, vectorOf } from "../../../table/batch.ts";
import { damagedWorkbook, isFaultOfFile, missingSheet } from "../faults.ts";
import { MAX_CELLS } from "../row.ts";
import { parserFor } from "./parse.ts";
import { type PackedSheet, type PackedWorkbook, TEXT_CELL, type WorkbookTask } from "./sheets.ts";

const ERRORS: Record<number, string> = {
  0: "#NULL!",
  7: "#DIV/0!",
  15: "#VALUE!",
  23: "#REF!",
  29: "#NAME?",
  36: "#NUM!",
  42: "#N/A",
};

function textOf({ t: type, v: value }: CellObject): string {
  if (type === "e") return ERRORS[value as number] ?? "#VALUE!";
  if (type === "b") return value ? "TRUE" : "FALSE";
  return String(value ?? "");
}

function packSheet(name: string, sheet: WorkSheet, formatOf: (cell: CellObject) => number): PackedSheet {
  const [lines, columns, formats]: number[][] = [[], [], []];
  const texts: string[] = [];
  // The arrays have holes, which forEach passes over.
  (sheet["!data"] as CellObject[][] | undefined)?.forEach((cells, row) => {
    if (cells.length > MAX_CELLS) throw new Error(`row ${row + 1} has too many cells`);
    cells.forEach((cell, column) => {
      const text = cell ? textOf(cell) : "";
      if (text === "") return;
      lines.push(row + 1);
      columns.push(column);
      formats.push(cell.t === "n" && typeof cell.v === "number" ? formatOf(cell) : TEXT_CELL);
      texts.push(text);
    });
  });
  const { bytes, offsets } = vectorOf("STRING", texts) as StringVector;
  const merges = (sheet["!merges"] ?? [])
    .map(({ s: start, e: end }) => ({ top: start.r + 1, bottom: end.r + 1, left: start.c, right: end.c }))
    .filter(({ left, right }) => left >= 0 && right < MAX_CELLS);
  return {
    name,
    lines: new Int32Array(lines),
    columns: new Int32Array(columns),
    formats: new Int32Array(formats),
    text: bytes,
    offsets,
    merges: merges.sort((a, b) => a.top - b.top),
  };
}

function pack(workbook: WorkBook, { kind }: WorkbookTask, warnings: string[]): PackedWorkbook {
  const formats = new Map<string, number>();
  // Excel spells out every format that depends on the country, but for those of Asian dates.
  const unstated = kind === "xlsb" ? "yyyy-mm-dd" : "General";
  function formatOf({ z: code = unstated }: CellObject): number {
    const format = formats.get(String(code)) ?? formats.size;
    formats.set(String(code), format);
    return format;
  }
  const sheets = workbook.SheetNames.flatMap((name) => {
    const sheet = workbook.Sheets[name];
    if (!sheet) warnings.push(missingSheet(String(name)));
    return sheet && sheet["!type"] !== "chart" ? packSheet(String(name), sheet, formatOf) : [];
  });
  return { sheets, formats: [...formats.keys()], from1904: Boolean(workbook.Workbook?.WBProps?.date1904), warnings };
}

async function readWorkbook(task: WorkbookTask): Promise<PackedWorkbook> {
  const warnings: string[] = [];
  try {
    const parse = await parserFor(task, warnings);
    // The job ends this process when its time is up. This later timeout is for a job that is itself gone by then.
    return runInNewContext("work()", { work: () => pack(parse(), task, warnings) }, { timeout: task.timeoutMs * 2 });
  } catch (error) {
    // SheetJS throws strings too.
    throw isFaultOfFile(error) || typeof error === "string"
      ? damagedWorkbook(`its content cannot be read (${messageOf(error)})`)
      : error;
  }
}

answerParent(readWorkbook);
