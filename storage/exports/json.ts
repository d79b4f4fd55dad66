import type { StringVector, Vector } from "../../table/batch.ts";
import { formatCell } from "../../table/format.ts";
import { jsonText } from "../../table/printable.ts";
import type { RowColumn, Rows } from "../../table/query.ts";
import { ByteSink } from "../segments/sink.ts";
import { type CellWriter, cellWriter, rowWriter } from "./cell-bytes.ts";
import { chunked } from "./chunked.ts";
import { writeAscii } from "./number-bytes.ts";

const [QUOTE, BACKSLASH, COMMA, SPACE, TILDE] = Buffer.from('"\\, ~');

function textWriter(vector: StringVector): CellWriter {
  const { bytes, offsets } = vector;
  return (sink, row) => {
    sink.reserve(offsets[row + 1] - offsets[row] + 2);
    const into = sink.bytes;
    let out = sink.length;
    into[out++] = QUOTE;
    for (let at = offsets[row]; at < offsets[row + 1]; at++) {
      const byte = bytes[at];
      if (byte < SPACE || byte > TILDE || byte === QUOTE || byte === BACKSLASH) {
        sink.append(Buffer.from(jsonText(formatCell(vector, row))));
        return;
      }
      into[out++] = byte;
    }
    into[out++] = QUOTE;
    sink.length = out;
  };
}

function quotedWriter(vector: Vector, column: RowColumn): CellWriter {
  if (vector.dataType === "STRING") return textWriter(vector);
  const write = cellWriter(vector, column);
  return (sink, row) => {
    sink.byte(QUOTE);
    write(sink, row);
    sink.byte(QUOTE);
  };
}

/** The JSON of `{frame, ...others}`, in chunks: a frame of many rows or columns is too long for one string. */
export async function* frameJsonChunks(rows: Rows, others: Record<string, unknown> = {}): AsyncGenerator<Uint8Array> {
  const start = new ByteSink();
  start.append(Buffer.from(`{"frame":{"columns":${jsonText(rows.columns.map(({ name }) => name))},"data":[`));
  let opening = "[";
  yield* chunked(start, rows, ({ vectors }) => {
    const writeCells = rowWriter(vectors, (vector, at) => quotedWriter(vector, rows.columns[at]), COMMA, "null", "]");
    return (sink, row) => {
      writeAscii(sink, opening);
      opening = ",[";
      writeCells(sink, row);
    };
  });
  const rest = jsonText(others).slice(1);
  yield Buffer.from(`]}${rest === "}" ? "" : ","}${rest}`);
}
