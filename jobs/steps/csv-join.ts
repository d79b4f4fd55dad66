import { z } from "zod";
import { byteSet, delimitedWriter } from "../../storage/exports/csv.ts";
import { type Batch, dropRows, isNull, type TableStream } from "../../table/batch.ts";
import { quote, UserError } from "../../table/errors.ts";
import { formatCell, formatRow } from "../../table/format.ts";
import { type Field, positionOf } from "../../table/schema.ts";
import { isEncoding } from "../input/encoding.ts";
import { writtenText } from "./cell-text.ts";
import { type Arrivals, gains, wholeWindows } from "./csv-join/window.ts";
import { ownPositions, textPositions, withOddCells } from "./generated.ts";
import { columnName, selectColumns } from "./select-columns.ts";
import { defineStep, type StepContext } from "./step.ts";

export const DELIMITERS = { comma: ",", tab: "\t", space: " " } as const;

const csvJoinOptions = z.strictObject({
  into: columnName.default("csv").describe("The name of the output column."),
  columns: z.array(columnName).min(1).optional().describe("The columns to join, in order. Default: all."),
  columnsFrom: z
    .strictObject({
      file: z.string().min(1).describe("A file whose first line names the columns."),
      encoding: z
        .string()
        .refine(isEncoding, "must be an encoding such as UTF-8, SHIFT-JIS or Windows-31J")
        .default("UTF-8")
        .describe("Its encoding: `UTF-8`, `SHIFT-JIS` or `Windows-31J`."),
    })
    .optional()
    .describe("Takes `columns` from a file."),
  delimiter: z.enum(["comma", "tab", "space"]).default("comma").describe("What separates the values."),
  windowType: z.enum(["TUPLES", "SECONDS", "MILLISECONDS"]).default("TUPLES").describe("What `window` counts."),
  window: z.int().min(1).max(2_147_483_646).default(1).describe("The size of the sliding window."),
  timeColumn: columnName.optional().describe("The time of a time window. Default: the first TIMESTAMP column."),
  operator: z
    .enum(["RSTREAM", "ISTREAM"])
    .default("RSTREAM")
    .describe("What each arriving row emits: the whole window (`RSTREAM`), or what the window gained (`ISTREAM`)."),
});

export type CsvJoinOptions = z.output<typeof csvJoinOptions>;

function isRowByRow({ windowType, window, operator }: CsvJoinOptions): boolean {
  return windowType === "TUPLES" && window === 1 && operator === "RSTREAM";
}

function timePosition(schema: Field[], timeColumn: string | undefined): number {
  const position = timeColumn ? positionOf(schema, timeColumn) : schema.findIndex((f) => f.dataType === "TIMESTAMP");
  if (schema[position]?.dataType === "TIMESTAMP") return position;
  const found = timeColumn ? `${quote(timeColumn)} is ${schema[position].dataType}` : "there is none";
  throw new UserError({
    problem: `A time window needs a TIMESTAMP column, and ${found}`,
    fix: "Declare one under read.columns, or use windowType: TUPLES.",
  });
}

/** Leaves out, as bad rows, those that a time window cannot place. */
async function* inTimeOrder(input: TableStream, position: number, context: StepContext): AsyncIterable<Batch> {
  let latest = -Infinity;
  for await (const batch of input.batches) {
    const vector = batch.vectors[position];
    const times = (vector as { values: Float64Array }).values;
    const bad = new Set<number>();
    for (let row = 0; row < times.length; row++) {
      if (!isNull(vector, row) && times[row] >= latest) {
        latest = times[row];
        continue;
      }
      bad.add(row);
      const value = formatCell(vector, row) ?? undefined;
      context.badRow({
        line: batch.lines?.[row],
        column: input.schema[position].name,
        value,
        problem: value ? "is earlier than the row before" : "The time is empty",
        fix: "A time window needs every row to have a time, in order. An earlier sql step can filter and sort them.",
        text: formatRow(batch, row).join(","),
      });
    }
    yield dropRows(batch, bad);
  }
}

async function* joined(
  batches: AsyncIterable<Batch>,
  positions: number[],
  texts: ReadonlyMap<number, number>,
  delimiter: string,
  timeAt: number | undefined,
): AsyncIterable<Arrivals> {
  const dialect = { delimiter, lineEnd: "", needsQuotes: byteSet(`"\r\n${delimiter}`), exact: true };
  let arrived = 0;
  for await (const { rowCount, vectors, lines } of batches) {
    if (rowCount === 0) continue;
    const chosen = positions.map((position) => {
      const text = texts.get(position);
      return text === undefined ? vectors[position] : withOddCells(vectors[position], vectors[text]);
    });
    const values = new Float64Array(rowCount);
    if (timeAt === undefined) for (let row = 0; row < rowCount; row++) values[row] = arrived++;
    else values.set((vectors[timeAt] as { values: Float64Array }).values);
    const text = writtenText(rowCount, delimitedWriter(chosen, dialect));
    yield { rowCount, lines, vectors: [text, { dataType: "FLOAT64", values }] };
  }
}

async function* textOnly(input: AsyncIterable<Arrivals>): AsyncIterable<Batch> {
  for await (const batch of input) yield { ...batch, vectors: [batch.vectors[0]] };
}

export const csvJoin = defineStep({
  name: "csv-join",
  doc: "Joins each row's values into one delimited string, over a sliding window.",
  options: csvJoinOptions,

  check({ columns, columnsFrom, windowType, timeColumn }) {
    if (columns && columnsFrom) throw new UserError({ problem: "It has columns and columnsFrom", fix: "Remove one." });
    if (timeColumn && windowType === "TUPLES") {
      const fix = "Set windowType to SECONDS or MILLISECONDS, or remove timeColumn.";
      throw new UserError({ problem: "A window of TUPLES has no use for timeColumn", fix });
    }
  },

  needs: (options) => ({ rowsAreIndependent: isRowByRow(options) }),

  run(input, options, context) {
    const { into, columns, delimiter, windowType, window, timeColumn, operator } = options;
    const positions = columns ? selectColumns(input.schema, columns) : ownPositions(input.schema);
    const timeAt = windowType === "TUPLES" ? undefined : timePosition(input.schema, timeColumn);
    const rows = timeAt === undefined ? input.batches : inTimeOrder(input, timeAt, context);
    const arrivals = joined(rows, positions, textPositions(input.schema), DELIMITERS[delimiter], timeAt);
    const span = { TUPLES: window - 1, SECONDS: window * 1000, MILLISECONDS: window }[windowType];
    const emit = operator === "ISTREAM" ? gains : wholeWindows;
    return {
      schema: [{ name: into, dataType: "STRING", properties: {} }],
      batches: isRowByRow(options) ? textOnly(arrivals) : emit(arrivals, span, context),
    };
  },
});
