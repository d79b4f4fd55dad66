import { type Command, InvalidArgumentError } from "commander";
import { querySql, SQL_DEFAULTS } from "../../service/sql/query.ts";
import { inZone, toFile, zoneNamed } from "../../service/tables/export.ts";
import { type CommonOptions, countOrAll } from "../options.ts";
import { reading } from "../reading.ts";
import { TIME_ZONE_OPTION } from "../row-options.ts";
import { printRows, printWritten } from "../rows.ts";

interface Options extends CommonOptions {
  output?: string;
  take?: number;
  timeout: number;
  timeZone?: string;
}

const LONGEST_TIMEOUT_SECONDS = 86_400;
const EXAMPLES = `
Name a table by its name or id, in quotes unless it is a plain word.
datasets.NAME unites the tables of one kind of file, and files.NAME has a row for each of them.
views.NAME is a saved SELECT. SHOW TABLES lists all these.
routines.NAME unites all the tables of a routine, with their properties as columns.
test_results has a row for each test result.

Examples:
  tabledrop sql "SELECT state, avg(volts) FROM 'run-07' GROUP BY state"
  tabledrop sql "SELECT sourceFile, max(volts) FROM routines.default GROUP BY ALL"`;

function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= LONGEST_TIMEOUT_SECONDS) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds, up to ${LONGEST_TIMEOUT_SECONDS}.`);
}

export function define(command: Command): void {
  command
    .argument("<select>", "one SELECT, in DuckDB's dialect")
    .option("-o, --output <file>", "write the rows to a .csv, .xlsx, .parquet or .arrow file")
    .option("--take <n|all>", `how many rows (default: ${SQL_DEFAULTS.take}, or all with --output)`, countOrAll)
    .option("--timeout <seconds>", "how long the query may run", seconds, SQL_DEFAULTS.timeoutSeconds)
    .option(...TIME_ZONE_OPTION)
    .addHelpText("after", EXAMPLES)
    .action((sql: string) =>
      reading(command, async (service, signal) => {
        const { output: file, take, timeout: timeoutSeconds, timeZone, json } = command.optsWithGlobals<Options>();
        if (file === undefined) {
          const zone = zoneNamed(timeZone);
          return printRows(inZone(await querySql(service, sql, { take, timeoutSeconds }, signal), zone), json, signal);
        }
        const write = toFile(file, { timeZone }, signal);
        const rows = await querySql(service, sql, { take: take ?? Number.POSITIVE_INFINITY, timeoutSeconds }, signal);
        printWritten(file, await write(rows), json);
      }),
    );
}
