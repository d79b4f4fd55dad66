import type { Command } from "commander";
import { exportTable } from "../../service/tables/export.ts";
import { findTable } from "../../service/tables/find.ts";
import { queryOf, type RowOptions } from "../../table/written-query.ts";
import { type CommonOptions, countOrAll } from "../options.ts";
import { ProgressBar } from "../progress.ts";
import { reading } from "../reading.ts";
import { addRowOptions } from "../row-options.ts";
import { printWritten } from "../rows.ts";

interface Options extends CommonOptions, RowOptions {
  output: string;
  take?: number;
  exact?: boolean;
}

const EXAMPLES = `
Examples:
  tabledrop export run-07 -o run-07.xlsx
  tabledrop export run-07 -o high.csv --where "volts > 3.3"`;

export function define(command: Command): void {
  addRowOptions(command)
    .requiredOption("-o, --output <file>", "the file to write or replace: .csv, .xlsx or .parquet")
    .option("--take <n|all>", "how many rows to write (default: all)", countOrAll)
    .option("--exact", "in CSV, put no apostrophe before text that begins like a formula")
    .addHelpText("after", EXAMPLES)
    .action((reference: string) =>
      reading(command, async (service, signal) => {
        const { output: file, take, exact, json, ...options } = command.optsWithGlobals<Options>();
        const { id, columns } = findTable(service, reference);
        const bar = new ProgressBar(file);
        const request = { ...queryOf(options, columns), take, exact, onProgress: bar.update };
        const rowCount = await exportTable(service, id, file, request, signal).finally(() => bar.clear());
        printWritten(file, rowCount, json);
      }),
    );
}
