import { randomBytes } from "node:crypto";
import { rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { codeOf } from "../../runtime/system-error.ts";
import { UserError } from "../../table/errors.ts";
import type { Rows } from "../../table/query.ts";
import { type CsvOptions, csvChunks } from "./csv.ts";
import { fileMetadata, pandasAttributes, withUniqueNames } from "./metadata.ts";

export const EXPORT_FORMATS = ["csv", "xlsx", "parquet", "arrow"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

type Write = (rows: Rows, path: string, options: CsvOptions) => Promise<void>;

async function writeParquet(rows: Rows, path: string): Promise<void> {
  const { writeSegment } = await import("../segments/writer.ts");
  const { arrowSchemaText } = await import("./arrow.ts");
  // `pandas.read_parquet` takes a frame's `attrs` from this key, whatever the version of pyarrow.
  const metadata = fileMetadata(rows).set("PANDAS_ATTRS", JSON.stringify(pandasAttributes(rows)));
  // pyarrow looks only in the Arrow schema for the metadata, and other readers only in the footer.
  metadata.set("ARROW:schema", arrowSchemaText(rows, metadata));
  await writeSegment(dirname(path), basename(path), withUniqueNames(rows.columns), rows.batches, { metadata });
}

const WRITERS: Record<ExportFormat, Write> = {
  csv: (rows, path, options) => writeFile(path, csvChunks(rows, options), { flush: true }),
  xlsx: async (rows, path) => (await import("./xlsx.ts")).writeXlsx(rows, path),
  parquet: writeParquet,
  arrow: async (rows, path) => writeFile(path, (await import("./arrow.ts")).arrowChunks(rows), { flush: true }),
};

const FIXES = new Map([
  ["ENOENT", "Create its folder first."],
  ["ENOSPC", "Free some space on that disk."],
  ["EISDIR", "A folder has that name. Choose another."],
]);

/** The function that writes rows to `path`, in the format that its extension names, whole or not at all. */
export function fileExporter(path: string): (rows: Rows, options: CsvOptions) => Promise<void> {
  const format = EXPORT_FORMATS.find((known) => `.${known}` === extname(path).toLowerCase());
  if (format === undefined) {
    throw new UserError({
      file: path,
      problem: "The name does not say which format to write",
      fix: "End it in .csv, .xlsx, .parquet or .arrow.",
    });
  }
  return async (rows, options) => {
    // The watcher ignores such a name, should the export go to a watched folder.
    const aside = join(dirname(path), `.tabledrop-${randomBytes(6).toString("hex")}.tmp`);
    try {
      await WRITERS[format](rows, aside, options);
      await rename(aside, path);
    } catch (error) {
      await rm(aside, { force: true }).catch(() => {});
      if (!(error instanceof Error && "syscall" in error)) throw error;
      throw new UserError({
        file: path,
        problem: `The file cannot be written (${codeOf(error)})`,
        fix: FIXES.get(codeOf(error) ?? "") ?? "Check that you may write there, and that no program has it open.",
      });
    }
  };
}
