import type { Command } from "commander";
import { findTable } from "../../service/tables/find.ts";
import { readRows } from "../../service/tables/query.ts";
import { queryOf, type RowOptions } from "../../table/written-query.ts";
import { type CommonOptions, countOrAll } from "../options.ts";
import { reading } from "../reading.ts";
import { addRowOptions } from "../row-options.ts";
import { printRows } from "../rows.ts";

const EXAMPLES = `
Examples:
  tabledrop query run-07 --columns time,volts --take 10
  tabledrop query run-07 --where "volts > 3.3 and state = 'ON'" --order-by "volts desc"`;

export function define(command: Command): void {
  addRowOptions(command)
    .option("--take <n|all>", "how many rows to print", countOrAll, 100)
    .addHelpText("after", EXAMPLES)
    .action((reference: string) =>
      reading(command, (service, signal) => {
        const options = command.optsWithGlobals<CommonOptions & RowOptions & { take: number }>();
        const { id, columns } = findTable(service, reference);
        const query = { ...queryOf(options, columns), take: options.take };
        return readRows(service, id, query, (rows) => printRows(rows, options.json, signal), signal);
      }),
    );
}
