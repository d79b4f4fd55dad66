import { z } from "zod";
import { DATA_TYPES } from "../table/schema.ts";
import { isTimeZone } from "../table/zone.ts";
import { isEncoding } from "./input/encoding.ts";

const dataType = z.enum(DATA_TYPES);

const columnOptions = z.strictObject({
  type: dataType.describe("The column's data type."),
  nullable: z.boolean().optional().describe("Whether cells may be empty. By default the values decide."),
  size: z.int().positive().optional().describe("The most characters that a STRING value may have."),
  properties: z.record(z.string(), z.string()).optional().describe("Column properties, such as `unit`."),
});

/** Columns by name: the form of `read.columns`, of an entry in `schemas` and of a layout file. */
export const columnList = z.record(z.string(), z.union([dataType, columnOptions]));

const columnEdit = z.strictObject({
  name: z.string().regex(/\S/, "must not be blank").optional().describe("Its name in the table."),
  type: dataType.optional().describe("Its data type."),
  unit: z.string().optional().describe('The unit that its numbers are in, or "" for none.'),
});

const ROLES = ["note", "names", "units", "setting", "row", "summary"] as const;
const lineRanges = z
  .string()
  .regex(/^\d+(?:-\d*)?(?:, ?\d+(?:-\d*)?)*$/, 'must be lines like "12", "12-40", "12-" or "12-40,45-60"');

/** What may differ from one table of a file to the next. */
const tableReadOptions = z.strictObject({
  delimiter: z
    .string()
    .regex(/^(?:[\t !#-/:-@[-`{-~]| {2}|)$/, "must be one ASCII punctuation mark, a tab, or one or two spaces")
    .optional()
    .describe('What separates cells. `" "` means runs of spaces, `"  "` runs of two or more, and `""` none.'),
  headerRow: z
    .union([z.int().positive(), z.literal("none")])
    .optional()
    .describe("The line that holds the column names, counted from 1, or `none`."),
  unitsRow: z
    .union([z.int().positive(), z.literal("none")])
    .optional()
    .describe("The line that holds the units, or `none`."),
  lines: lineRanges.optional().describe("The lines that hold the table, with its header: `12-40`, `12-`, `3,12-40`."),
  roles: z
    .record(lineRanges, z.enum(ROLES))
    .optional()
    .describe('What lines are, as in `{ "3-4": names, "40-": note }`. The others are detected.'),
  decimal: z.enum([".", ","]).optional().describe("The decimal mark. The other mark then groups thousands."),
  dateOrder: z.enum(["DMY", "MDY", "YMD"]).optional().describe("How to read a date such as `03/04/26`."),
  timeZone: z
    .string()
    .refine(isTimeZone, "is not a time zone; write it like Europe/Berlin or UTC+01:00")
    .optional()
    .describe("The zone of times that give none. Default: UTC."),
  nulls: z
    .array(z.union([z.string(), z.number()]))
    .optional()
    .describe("Further words or numbers that mean no value."),
  timestamp: z
    .strictObject({
      from: z.array(z.string()).min(2).describe("The date column, then the time column."),
      name: z.string().min(1).optional().describe("The joined column's name. Default: `timestamp`."),
    })
    .optional()
    .describe("Replaces a date column and a time column by one TIMESTAMP column."),
  columns: z
    .union([z.string(), columnList])
    .optional()
    .describe("Declared columns, or a name from `schemas`. The rest are inferred."),
});

export const readOptions = tableReadOptions.extend({
  columnEdits: z
    .record(z.string(), columnEdit)
    .optional()
    .describe("A `name`, `type` or `unit` for columns, by the file's own names, in each table that has such a column."),
  byPart: z
    .record(z.string(), tableReadOptions.omit({ columns: true }))
    .optional()
    .describe("Options that hold for one sheet, or one file of an archive, by its name."),
  encoding: z
    .string()
    .refine(isEncoding, "is not an encoding; try utf-8, windows-1252, utf-16le or shift_jis")
    .optional()
    .describe("The text encoding."),
  parts: z
    .array(z.union([z.string(), z.int()]))
    .min(1)
    .optional()
    .describe(
      "The sheets, groups, tables or files of an archive to read: names, globs, and positions from 1, or from -1 at the end. `!` before a name or a glob leaves it out. Default: all.",
    ),
  blocks: z
    .enum(["join", "apart"])
    .optional()
    .describe(
      "`join` makes all blocks one table, by position, and `apart` each its own. By default their headers decide.",
    ),
  tables: z
    .array(
      tableReadOptions.omit({ columns: true }).extend({
        lines: lineRanges.describe("The lines that hold this table, with its header."),
        name: z.string().min(1).optional().describe("What its name adds to the file's, and its `{part}`."),
        part: z.string().optional().describe("The sheet that holds it. Default: each."),
        columns: columnList.optional().describe("Declared columns. The rest are inferred."),
      }),
    )
    .min(1)
    .optional()
    .describe("The file's tables, each with its lines and its own options. The first is the main one."),
  onBadRow: z
    .enum(["fail", "reject"])
    .optional()
    .describe("`fail` (the default) stores nothing. `reject` stores the good rows and sets the others aside."),
});

export const tableOptions = z.strictObject({
  name: z
    .string()
    .min(1)
    .optional()
    .describe(
      "The table's name. `{stem}`, `{file}`, `{part}`, path fields and the file's properties are filled in. Default: `{stem}`, or the routine's name when appending.",
    ),
  index: z.string().optional().describe("The INDEX column. Its values must be unique and never null."),
  properties: z.record(z.string(), z.string()).optional().describe("Properties to put on the table."),
  append: z.boolean().optional().describe("Adds each file's rows to one table."),
  propertyColumns: z.array(z.string()).optional().describe("Keys of the file's preamble to add as columns."),
  partColumn: z
    .string()
    .min(1)
    .optional()
    .describe(
      "Adds a column of this name with each row's sheet or group. With `append`, all sheets then go into one table.",
    ),
  aliases: z
    .record(z.string(), z.string().min(1))
    .optional()
    .describe("Old column names, and the new ones that they mean: in appending tables, datasets and `routines.NAME`."),
  onNewColumns: z
    .enum(["fail", "add", "new-table"])
    .optional()
    .describe(
      "What an appended file with other columns does: `fail` (the default), `add` them to the table, or go to a `new-table` of the same name, unless an earlier one fits.",
    ),
  onDuplicate: z
    .enum(["fail", "skip"])
    .optional()
    .describe("`skip` drops appended rows that are already there with the same values. Default: `fail`."),
});

export type GivenRole = (typeof ROLES)[number];
export type ColumnEdit = z.infer<typeof columnEdit>;
export type ColumnEdits = Record<string, ColumnEdit>;
export type ColumnList = z.infer<typeof columnList>;
/** As a job gets them: a schema's name has been replaced by its columns. */
export type ReadOptions = Omit<z.infer<typeof readOptions>, "columns"> & { columns?: ColumnList };
export type TableOptions = z.infer<typeof tableOptions>;
