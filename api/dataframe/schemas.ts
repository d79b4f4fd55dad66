import { z } from "zod";
import { DECIMATION_METHODS, DISTRIBUTIONS, OPERATIONS } from "../../table/query.ts";
import { COLUMN_TYPES, DATA_TYPES } from "../../table/schema.ts";
import { continuationToken, optional, properties, time } from "../common/schemas.ts";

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

export const filterSchema = z.object({
  column: z.string(),
  operation: z.enum(OPERATIONS),
  value: z.string().nullish(),
});

const rowSelection = {
  columns: optional(z.array(z.string())),
  filters: optional(z.array(filterSchema)),
};

export const rowQuery = z.object({
  ...rowSelection,
  orderBy: optional(z.array(z.object({ column: z.string(), descending: optional(z.boolean()) }))),
  take: optional(z.int().min(0)),
});

export const decimationSchema = z.object({
  method: optional(z.enum(DECIMATION_METHODS)),
  intervals: optional(z.int().min(0)),
  xColumn: optional(z.string()),
  yColumns: optional(z.array(z.string())),
  distribution: optional(z.enum(DISTRIBUTIONS)),
});

export const pageQuery = rowQuery.extend({
  continuationToken: optional(z.string()),
  skip: optional(z.int().min(0)).describe("How many rows to leave out first. Not one of NI's."),
});

export const decimatedQuery = z.object({ ...rowSelection, decimation: optional(decimationSchema) });

export const rowPage = z.object({ frame: frameSchema, totalRowCount: z.int(), continuationToken });
