import type { GridPart, OpenFormat } from "../format.ts";
import { TextCursor } from "./text-cursor.ts";

const BUFFER_BYTES = 1 << 18;

/** Opens delimited text as one part. Until the job has found the dialect, each line is one cell. */
export const openDelimited: OpenFormat = async (file) => {
  const codePage = file.codePage ? (await import("./code-page.ts")).codePageOf(file.codePage) : undefined;
  const part: GridPart = {
    kind: "grid",
    file,
    open: async (from = { line: 1, offset: 0 }, dialect = { delimiter: "" }, bufferBytes = BUFFER_BYTES) =>
      new TextCursor(file, dialect, from, bufferBytes, codePage),
  };
  return { parts: [part], findings: [], close: async () => {} };
};
