import { type Command, InvalidArgumentError } from "commander";
import { querySql, SQL_DEFAULTS } from "../../service/sql.ts";
import { type CommonOptions, countOrAll } from "../options.ts";
import { reading } from "../reading.ts";
import { printRows } from "../rows.ts";

const LONGEST_TIMEOUT_SECONDS = 86_400;
const EXAMPLES = `
Name a table by its name or id, in double quotes unless it is a plain word.
routines.NAME unites all the tables of a routine, with their properties as columns.

Examples:
  tabledrop sql 'SELECT state, avg(volts) FROM "run-07" GROUP BY state'
  tabledrop sql "SELECT sourceFile, max(volts) FROM routines.default GROUP BY ALL"`;

function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= LONGEST_TIMEOUT_SECONDS) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds, up to ${LONGEST_TIMEOUT_SECONDS}.`);
}

export function define(command: Command): void {
  command
    .argument("<select>", "one SELECT, in DuckDB's dialect")
    .option("--take <n|all>", "how many rows to print", countOrAll, SQL_DEFAULTS.take)
    .option("--timeout <seconds>", "how long the query may run", seconds, SQL_DEFAULTS.timeoutSeconds)
    .addHelpText("after", EXAMPLES)
    .action((sql: string) =>
      reading(command, async (service, signal) => {
        const { take, timeout, json } = command.optsWithGlobals<CommonOptions & { take: number; timeout: number }>();
        await printRows(await querySql(service, sql, { take, timeoutSeconds: timeout }, signal), json, signal);
      }),
    );
}
