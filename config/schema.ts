import { z } from "zod";
import { columnList, readOptions, tableOptions } from "../jobs/options.ts";
import { stepEntry } from "../jobs/steps/list.ts";
import { orderedMap } from "../jobs/steps/ordered-map.ts";
import { DEFAULTS } from "./default-values.ts";

const text = z.string().min(1);
const argv = z.array(z.string()).min(1);

// Between double quotes, YAML reads C:\tests\new as holding a tab and a line break.
const folder = text.refine(
  (path) => !/[\p{Cc}\u2028\u2029]/u.test(path),
  "holds a control character. Put a path with backslashes in 'single quotes', or write it with /",
);
const SLASHES = "must have / between folders, on Windows too";
const glob = text.refine((pattern) => !/\\(?![()[\]{}!+@|])/.test(pattern), SLASHES);
const pathPattern = text.refine((pattern) => !pattern.includes("\\"), SLASHES);

const webAddress = text.refine(
  (url) => /^https?:\/\/[^*]+$/.test(url) && URL.canParse(url),
  "must be an address such as http://grafana:3000, with no *",
);

const command = z.union([
  argv,
  z.strictObject({
    argv: argv.describe("The program and its arguments."),
    timeoutMs: z
      .int()
      .positive()
      .max(2 ** 31 - 1)
      .default(DEFAULTS.timeoutMs)
      .describe("How long it may run before it is killed."),
  }),
]);

const result = z.strictObject({
  programName: text.optional().describe("The test program."),
  status: text.optional().describe("The outcome, such as `Passed` or `{Result}`."),
  serialNumber: text.optional().describe("The unit's serial number."),
  partNumber: text.optional().describe("The unit's part number."),
  operator: text.optional().describe("Who ran the test."),
  hostName: text.optional().describe("The station's host name."),
  systemId: text.optional().describe("The station's id."),
  startedAt: text
    .optional()
    .describe("When the test began, such as `{Date} {Time}`. Default: a property like `Start Time`, or else now."),
  properties: z.record(z.string(), z.string()).optional().describe("Properties to put on the result."),
});

const routine = z.strictObject({
  name: text.describe("What runs and commands call the routine. To change it, give `renamedFrom`."),
  renamedFrom: text.optional().describe("Its earlier name. It takes over that routine's files, tables and lessons."),
  storeAgain: z
    .boolean()
    .optional()
    .describe("Lets a new routine store the files in its folder that another has stored already."),
  watch: folder.optional().describe("The folder to watch, with its subfolders."),
  upload: z.boolean().default(false).describe("Whether uploaded files start the routine."),
  files: z
    .union([glob, z.array(glob).min(1)])
    .default(DEFAULTS.files)
    .describe("Globs for a file's path below `watch`, or for an upload's name."),
  pathFields: pathPattern.optional().describe("Captures parts of the path as properties: `{station}/{serial}.csv`."),
  settleMs: z.int().min(0).default(DEFAULTS.settleMs).describe("How long a file must be still before it is read."),
  timeoutMs: z
    .int()
    .positive()
    .optional()
    .describe("How long one file may take. By default, 5 minutes and 1 s for each MB."),
  after: z
    .strictObject({ moveTo: folder.describe("The folder to move the file to. No routine may watch it.") })
    .optional()
    .describe("What to do with a file once it is stored. By default it is never touched."),
  onChange: z
    .enum(["keep-both", "replace"])
    .default(DEFAULTS.onChange)
    .describe("What becomes of the old rows when a file is overwritten with other content."),
  command: command.optional().describe("A program that gets the file's path. What it prints is read as the file."),
  run: command.optional().describe("A program that loads the file itself. `{fileId}` in its arguments is filled in."),
  onFailure: command
    .optional()
    .describe("A program to run when a file fails, or a log gets a bad line. Its input is the run as JSON."),
  onSilence: command
    .optional()
    .describe("A program to run when a file or dataset that was arriving regularly is overdue. Its input is JSON."),
  silentAfterMs: z
    .int()
    .positive()
    .optional()
    .describe("How long a silence is overdue. By default, it is learned from the pauses so far."),
  keepRowsDays: z
    .number()
    .positive()
    .optional()
    .describe("How long a file's rows are kept after its last change was stored. By default, for good."),
  read: readOptions.optional().describe("How to read the file. Whatever is left out is detected."),
  steps: z.array(stepEntry).optional().describe("Steps that reshape the rows, in order."),
  table: tableOptions.optional().describe("The table that the rows go to."),
  result: result.optional().describe("Makes a test result per file. Properties and path fields are filled in."),
});

export const configSchema = z.strictObject({
  dataDir: folder.default(DEFAULTS.dataDir).describe("Where tables, stored files and the catalog are kept."),
  http: z
    .strictObject({
      host: text.default(DEFAULTS.host).describe("The address to listen on. Any but loopback needs an API key."),
      port: z.int().min(0).max(65_535).default(DEFAULTS.port).describe("The port. 0 takes a free one."),
      apiKey: text.optional().describe("The key that opens every route. With it set, a request needs a key."),
      readKey: text.optional().describe("A second key, which can only read."),
      allowOrigins: z
        .array(webAddress.transform((url) => new URL(url).origin))
        .optional()
        .describe("Other web sites whose pages may read, such as Grafana's `http://grafana:3000`."),
      publicUrl: webAddress
        .transform((url) => url.replace(/\/+$/, ""))
        .optional()
        .describe("Where browsers reach the server, if Grafana reaches it by another address."),
    })
    .prefault({})
    .describe("The HTTP API and the page."),
  redisUrl: z
    .string()
    .regex(/^rediss?:\/\//, "must begin with redis:// or rediss://")
    .optional()
    .describe("Sends runs through BullMQ on this Redis, to `tabledrop worker` processes."),
  keepFilesDays: z.number().min(0).optional().describe("How long stored copies are kept. By default, for good."),
  schemas: z.record(z.string(), orderedMap(columnList)).optional().describe("Named column lists, for reuse."),
  routines: z
    .array(routine)
    .optional()
    .describe("What happens to files. By default one routine, `default`, watches `./inbox` and takes uploads."),
});

export type WrittenRoutine = z.output<typeof routine>;
export type WrittenConfig = z.output<typeof configSchema>;
