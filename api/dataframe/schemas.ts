import { z } from "zod";
import { OPERATIONS } from "../../table/query.ts";
import { COLUMN_TYPES, DATA_TYPES } from "../../table/schema.ts";
import { optional, properties } from "../frame/schemas.ts";

/** A name, or an id that belongs to another service. */
export const label = z.string().max(1000);

const time = z.iso.datetime();

export const tableSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    workspace: z.string(),
    columns: z.array(
      z.object({ name: z.string(), dataType: z.enum(DATA_TYPES), columnType: z.enum(COLUMN_TYPES), properties }),
    ),
    properties,
    rowCount: z.int(),
    supportsAppend: z.boolean(),
    metadataRevision: z.int(),
    createdAt: time,
    metadataModifiedAt: time,
    rowsModifiedAt: time,
    testResultId: z.string().optional(),
  })
  .meta({ id: "Table" });

export const frameSchema = z
  .object({ columns: z.array(z.string()), data: z.array(z.array(z.string().nullable())) })
  .meta({ id: "Frame" });

export const continuationToken = z.string().nullable().describe("Fetches the next page. Null on the last.");

export const rowSelection = {
  columns: optional(z.array(z.string())),
  filters: optional(
    z.array(z.object({ column: z.string(), operation: z.enum(OPERATIONS), value: z.string().nullish() })),
  ),
};

export const rowQuery = z.object({
  ...rowSelection,
  orderBy: optional(z.array(z.object({ column: z.string(), descending: optional(z.boolean()) }))),
  take: optional(z.int().min(0)),
});
