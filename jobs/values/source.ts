import { TextCursor } from "../formats/delimited/text-cursor.ts";
import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { GridPart, InputFile, Position, RowCursor } from "../formats/format.ts";
import { type Charset, UTF8 } from "../input/charset.ts";

/** Rows of cells, from delimited text or from any other format. */
export interface RowSource extends Pick<GridPart, "openLines"> {
  /** For delimited text, which can be entered at any line. */
  file?: InputFile;
  charset: Charset;
  /** A cursor at or before `from`. */
  open(from: Position, dialect: Dialect | undefined, bufferBytes: number): Promise<RowCursor>;
}

export function textSource(file: InputFile, charset: Charset): RowSource {
  return {
    file,
    charset,
    open: async (from, dialect, bufferBytes) =>
      new TextCursor(file, charset, dialect ?? { delimiter: "" }, from, bufferBytes),
  };
}

export function gridSource(part: GridPart): RowSource {
  return { charset: UTF8, open: () => part.open(), openLines: part.openLines };
}
