import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import type { GridPart, InputFile } from "../../jobs/formats/format.ts";
import { Cell, type Row } from "../../jobs/formats/row.ts";

const folder = mkdtempSync(join(tmpdir(), "tabledrop-format-"));
let files = 0;
afterAll(() => rmSync(folder, { recursive: true, force: true }));

/** Saves content as a file for a format to open. */
export function inputOf(content: string | Uint8Array, growing = false): InputFile {
  const path = join(folder, String(files++));
  writeFileSync(path, content);
  return { path, size: Buffer.byteLength(content), growing };
}

export const SPANNED = { spanned: true };

/** TEXT as a string, EMPTY as null, TIME as a Date, and the rest as `{ number }`, `{ string }` or SPANNED. */
function cellOf(row: Row, at: number) {
  const kind = row.kinds[at];
  if (kind === Cell.EMPTY) return null;
  if (kind === Cell.SPANNED) return SPANNED;
  if (kind === Cell.TIME) return new Date(row.times[at]);
  const text = row.bytes.toString("utf8", row.starts[at], row.ends[at]);
  return kind === Cell.TEXT ? text : kind === Cell.NUMBER ? { number: text } : { string: text };
}

export async function readGrid(part: GridPart) {
  const cursor = await part.open();
  const rows: ReturnType<typeof cellOf>[][] = [];
  const lines: number[] = [];
  try {
    do {
      while (cursor.next()) {
        rows.push(Array.from({ length: cursor.row.count }, (_, at) => cellOf(cursor.row, at)));
        lines.push(cursor.row.line);
      }
    } while (await cursor.fill());
  } finally {
    await cursor.close();
  }
  return { rows, lines, names: cursor.names, stale: cursor.stale };
}
