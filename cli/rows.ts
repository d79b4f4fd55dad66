import { cellText, frameJsonChunks } from "../service/tables/export.ts";
import { valueAt } from "../table/batch.ts";
import { counted } from "../table/errors.ts";
import type { Rows } from "../table/query.ts";
import type { TextRow } from "./aligned.ts";
import { print, printJson, write } from "./output.ts";
import { CELLS_AT_ONCE, RowPrinter } from "./row-printer.ts";

/** Prints a query's result as it arrives: aligned, or as `{frame, totalRowCount}`. */
export async function printRows(rows: Rows, json: boolean | undefined, signal: AbortSignal): Promise<void> {
  const { columns, batches, rowCount, totalRowCount } = rows;
  if (json) {
    for await (const chunk of frameJsonChunks(rows, { totalRowCount })) {
      signal.throwIfAborted();
      await write(chunk);
    }
    return write("\n");
  }
  const printer = new RowPrinter(columns);
  let pending: TextRow[] = [];
  for await (const batch of batches) {
    for (let row = 0; row < batch.rowCount; row++) {
      pending.push(batch.vectors.map((vector, at) => cellText(valueAt(vector, row), columns[at])));
      if (pending.length * columns.length < CELLS_AT_ONCE) continue;
      signal.throwIfAborted();
      await printer.print(pending);
      pending = [];
    }
  }
  await printer.print(pending);
  printer.noteOmissions(rowCount, totalRowCount, "--take");
}

/** Says that rows went to a file. */
export function printWritten(file: string, rowCount: number, json: boolean | undefined): void {
  if (json) printJson({ file, rowCount });
  else print(`Wrote ${counted(rowCount, "row")} to ${file}.`);
}
