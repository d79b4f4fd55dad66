import { z } from "zod";
import { type Batch, type TableStream, vectorOf } from "../../table/batch.ts";
import { quote, UserError } from "../../table/errors.ts";
import { checkRowCount, type Field, positionOf } from "../../table/schema.ts";
import { blocksOf, byColumn, byRecord, countFrom, interleave } from "./blocks.ts";
import { cellText } from "./cell-text.ts";
import { ownCellsFirst } from "./generated.ts";
import { columnName } from "./select-columns.ts";
import { defineStep } from "./step.ts";

export const STREAM_COLUMNS = { id: "ID", field: "FIELD", value: "VALUE" } as const;

/**
 * A made-up source name for the VALUE column of a stream that is nested `depth` deep. Values in a stream are text, so
 * a `Flow` treats them as their columns' own only once `stream-to-table` finds this mark unchanged.
 */
export function valuesMark(depth: number): string {
  return `\0${depth}`;
}

/** `idPosition` is -1 when the records are counted. */
async function* streamBatches({ schema, batches }: TableStream, idPosition: number): AsyncIterable<Batch> {
  const isField = (_: unknown, position: number): boolean => position !== idPosition;
  const fieldNames = schema.filter(isField).map(({ name }) => name);
  const names = vectorOf("STRING", fieldNames);
  let recordCount = 0;
  for await (const batch of batches) {
    const ids = idPosition < 0 ? countFrom(recordCount + 1, batch.rowCount) : batch.vectors[idPosition];
    recordCount += batch.rowCount;
    checkRowCount(recordCount * fieldNames.length);
    const texts = batch.vectors.filter(isField).map(cellText);
    for (const block of blocksOf(batch.rowCount, texts.length, [ids, names], 2)) {
      const repeated = byRecord({ ...batch, vectors: [ids] }, block);
      yield { ...repeated, vectors: [...repeated.vectors, byColumn(names, block), interleave(texts, "STRING", block)] };
    }
  }
}

export const tableToStream = defineStep({
  name: "table-to-stream",
  doc: "Makes one record per cell: `ID`, `FIELD` and `VALUE`.",
  options: z.strictObject({
    id: columnName.optional().describe("The column to use as the ID. By default, records count from 1."),
    idName: columnName.default(STREAM_COLUMNS.id).describe("The name of the ID column."),
  }),

  check({ idName }) {
    if (idName !== STREAM_COLUMNS.field && idName !== STREAM_COLUMNS.value) return;
    throw new UserError({ problem: `Two columns would be named ${quote(idName)}`, fix: "Choose another idName." });
  },

  needs: ({ id }) => ({ rowsAreIndependent: id !== undefined }),

  flow({ columns, origins }, { id, idName }) {
    const stream = [
      { name: idName, sources: columns.find(({ name }) => name === id)?.sources ?? [] },
      { name: STREAM_COLUMNS.field, sources: [] },
      { name: STREAM_COLUMNS.value, sources: [valuesMark(origins.length)] },
    ];
    return { columns: stream, origins: [...origins, { schema: columns, idName, idColumn: id }] };
  },

  run(given, { id, idName }, { origins }) {
    const input = ownCellsFirst(given, [id]);
    const idPosition = id === undefined ? -1 : positionOf(input.schema, id);
    if (id !== undefined && input.schema.length === 1) {
      throw new UserError({ problem: `There is no column but the ID, ${quote(id)}`, fix: "Leave out id." });
    }
    origins.push({ schema: input.schema, idName, idColumn: id });
    const idField: Omit<Field, "name"> = input.schema[idPosition] ?? { dataType: "INT64", properties: {} };
    return {
      schema: [
        { ...idField, name: idName },
        { name: STREAM_COLUMNS.field, dataType: "STRING", properties: {} },
        { name: STREAM_COLUMNS.value, dataType: "STRING", properties: {} },
      ],
      batches: streamBatches(input, idPosition),
    };
  },
});
