import type { Command } from "commander";
import { withRows } from "../../service/tables/download.ts";
import { inZone, zoneNamed } from "../../service/tables/export.ts";
import { sourceNamed } from "../../service/tables/row-source.ts";
import type { RowOptions } from "../../table/written-query.ts";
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
        const options = command.optsWithGlobals<CommonOptions & RowOptions & { take: number; timeZone?: string }>();
        const zone = zoneNamed(options.timeZone);
        const source = sourceNamed(service, reference, options);
        return withRows(service, source, (rows) => printRows(inZone(rows, zone), options.json, signal), signal);
      }),
    );
}
