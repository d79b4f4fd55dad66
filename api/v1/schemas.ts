// What the routes under /api/v1 answer with. The page imports these types.

import { z } from "zod";
import { RUN_STATUSES, SETTLEMENTS } from "../../service/runs/list.ts";
import { DATA_TYPES } from "../../table/schema.ts";
import { continuationToken, properties, time } from "../common/schemas.ts";
import { frameSchema, tableSchema } from "../dataframe/schemas.ts";

export const runStatus = z.enum(RUN_STATUSES);

const problem = z.object({
  file: z.string().optional(),
  part: z.string().optional().describe("The sheet or TDMS group."),
  line: z.int().optional(),
  column: z.string().optional(),
  value: z.string().optional().describe("The offending cell. `problem` then continues it."),
  problem: z.string(),
  text: z.string().optional().describe("The offending line, as the file has it."),
  fix: z.string().optional(),
});

export const fault = problem.extend({ others: z.array(problem).optional() }).meta({ id: "Fault" });

const finding = z.object({
  message: z.string(),
  line: z.int().optional(),
  column: z.string().optional(),
  options: z.record(z.string(), z.unknown()).optional().describe("The `read` options that choose another reading."),
});
const reject = z.object({
  part: z.string().optional(),
  line: z.int().optional(),
  text: z.string(),
  reason: z.string(),
});

export const run = z
  .object({
    id: z.string(),
    routine: z.string(),
    file: z.string(),
    fileId: z.string(),
    status: runStatus,
    settled: z.enum(SETTLEMENTS).optional().describe("Why a failed run is no longer listed among the failures."),
    latest: z.boolean().describe("False once a retry or a later version of the file has followed it."),
    tableIds: z.array(z.string()),
    rowCount: z.int().optional(),
    rejectCount: z.int(),
    findings: z.array(finding),
    error: z.string().optional().describe("Why it failed, or why its last try did."),
    fault: fault.optional().describe("The same, in parts."),
    queuedAt: time,
    startedAt: time.optional(),
    finishedAt: time.optional(),
    undoneAt: time.optional(),
  })
  .meta({ id: "Run" });

export const runList = z.object({ runs: z.array(run) });
export const runPage = runList.extend({ totalCount: z.int(), continuationToken });
export const findingList = z.object({ findings: z.array(finding) });
export const rejectPage = z.object({ rejects: z.array(reject), totalCount: z.int() });
export const undone = z.object({ run, rowCount: z.int(), tableIds: z.array(z.string()), reruns: z.array(run) });

export const loss = z.object({
  rowCount: z.int().describe("All the rows that would go."),
  lostRowCount: z.int().describe("Those whose file is gone, so that no retry could bring them back."),
  appendedRowCount: z.int().describe("Those that were appended over HTTP, and so have no file."),
});

export const routineList = z.object({
  routines: z.array(
    z.object({
      name: z.string(),
      watch: z.string().optional().describe("The watched folder."),
      upload: z.boolean(),
      files: z.array(z.string()),
      pathFields: z.string().optional(),
      moveTo: z.string().optional(),
      steps: z.array(z.string()).describe("The steps' names."),
      appends: z.boolean(),
      runsProgram: z.boolean(),
      makesResult: z.boolean(),
    }),
  ),
  waiting: z
    .array(z.object({ file: z.string(), reason: z.string(), since: time }))
    .describe("Files that were seen in a watched folder and are held back."),
  configError: z.string().optional().describe("Why the config file is not wholly in force."),
});

export const arrivalList = z.object({
  arrivals: z.array(
    z.object({
      kind: z.enum(["source", "dataset"]),
      routine: z.string(),
      name: z.string().describe("The file's path below its folder, or the dataset's name."),
      lastArrivalAt: time,
      ageSeconds: z.number(),
      usualGapSeconds: z.number().optional().describe("Given if it arrives regularly."),
      overdueAfterSeconds: z.number().optional(),
      isOverdue: z.boolean(),
    }),
  ),
});
export type ArrivalList = z.infer<typeof arrivalList>;

export const uploaded = z.object({
  fileId: z.string(),
  isRepeat: z.boolean().describe("The same name and bytes had been uploaded before, so no rows were added."),
  runs: z.array(run),
  tables: z.array(tableSchema),
});

export const preview = z.object({
  routine: z.string(),
  tables: z.array(
    z.object({
      name: z.string(),
      part: z.string().optional(),
      columns: tableSchema.shape.columns,
      properties,
      rowCount: z.int(),
      data: frameSchema.shape.data,
      detected: z.record(z.string(), z.unknown()).optional().describe("`read` options that give the same result."),
    }),
  ),
  findings: z.array(finding),
  rejects: z.array(reject),
});

export const sqlResult = z.object({
  frame: frameSchema,
  dataTypes: z.array(z.enum(DATA_TYPES)),
  units: z.array(z.string().nullable()).describe("Of a time: `UTC`, or null if it is a clock's reading with no zone."),
  totalRowCount: z.int(),
});

export const liveEvent = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("reset") }),
  z.object({ kind: z.literal("run"), run }),
  z.object({
    kind: z.literal("table"),
    table: z.object({ id: z.string(), name: z.string(), rowCount: z.int(), metadataRevision: z.int() }),
  }),
  z.object({ kind: z.enum(["run-removed", "table-removed"]), id: z.string() }),
]);

export type Run = z.infer<typeof run>;
export type Loss = z.infer<typeof loss>;
export type RunPage = z.infer<typeof runPage>;
export type RejectPage = z.infer<typeof rejectPage>;
export type RoutineList = z.infer<typeof routineList>;
export type Uploaded = z.infer<typeof uploaded>;
export type SqlResult = z.infer<typeof sqlResult>;
/** The `data` of each message of `GET /api/v1/events`. */
export type LiveEvent = z.infer<typeof liveEvent>;
