import type { Command } from "commander";
import { withRows } from "../../service/tables/download.ts";
import { toFile } from "../../service/tables/export.ts";
import { sourceNamed } from "../../service/tables/row-source.ts";
import type { RowOptions } from "../../table/written-query.ts";
import { type CommonOptions, countOrAll } from "../options.ts";
import { ProgressBar } from "../progress.ts";
import { reading } from "../reading.ts";
import { addRowOptions } from "../row-options.ts";
import { printWritten } from "../rows.ts";

interface Options extends CommonOptions, RowOptions {
  output: string;
  take?: number;
  exact?: boolean;
  timeZone?: string;
}

const EXAMPLES = `
Examples:
  tabledrop export run-07 -o run-07.xlsx --time-zone Europe/Berlin
  tabledrop export run-07 -o high.csv --where "volts > 3.3"`;

export function define(command: Command): void {
  addRowOptions(command)
    .requiredOption("-o, --output <file>", "the file to write or replace: .csv, .xlsx, .parquet or .arrow")
    .option("--take <n|all>", "how many rows to write (default: all)", countOrAll)
    .option("--exact", "in CSV, put no apostrophe before text that begins like a formula")
    .addHelpText("after", EXAMPLES)
    .action((reference: string) =>
      reading(command, async (service, signal) => {
        const { output: file, exact, timeZone, json, ...options } = command.optsWithGlobals<Options>();
        const source = sourceNamed(service, reference, options);
        const bar = new ProgressBar(file);
        const write = toFile(file, { exact, timeZone, onProgress: bar.update }, signal);
        const rowCount = await withRows(service, source, write, signal).finally(() => bar.clear());
        printWritten(file, rowCount, json);
      }),
    );
}
