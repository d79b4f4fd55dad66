import type { Command } from "commander";
import { listDatasets, modifyDataset } from "../../service/datasets/datasets.ts";
import { counted } from "../../table/errors.ts";
import { printAligned } from "../aligned.ts";
import { print, printable, printJson } from "../output.ts";
import { reading } from "../reading.ts";

const EXAMPLES = `
Examples:
  tabledrop query datasets.burn_in --where "Result = FAIL"
  tabledrop datasets rename sn final_test
  tabledrop datasets alias final_test Vout "Output voltage"`;

function list(command: Command): Promise<void> {
  return reading(command, (service, _, json) => {
    const datasets = listDatasets(service);
    if (json) return printJson(datasets);
    if (datasets.length === 0) return print(`There are no datasets in ${service.config.dataDir} yet.`);
    const counts = ["TABLES", "ROWS", "COLUMNS"].map((title) => ({ title, align: "right" as const }));
    const rows = datasets.map(({ name, routine, tableCount, rowCount, columns }) => [
      name,
      routine,
      ...[tableCount, rowCount, columns.length].map((count) => count.toLocaleString("en-US")),
    ]);
    printAligned(["NAME", "ROUTINE", ...counts], rows);
  });
}

export function define(command: Command): void {
  const change = (reference: string, changes: Parameters<typeof modifyDataset>[2]): Promise<void> =>
    reading(command, (service, _, json) => {
      const dataset = modifyDataset(service, reference, changes);
      if (json) return printJson(dataset);
      const { name, tableCount, columns } = dataset;
      print(
        `datasets.${printable(name)} has ${counted(tableCount, "table")} and ${counted(columns.length, "column")}.`,
      );
    });
  command
    .description("List the datasets. A dataset is the tables of one kind of file, and answers as datasets.NAME.")
    .addHelpText("after", EXAMPLES)
    .action(() => list(command));
  command
    .command("rename <dataset> <name>")
    .description("Give a dataset a name, which it then keeps.")
    .action((dataset: string, name: string) => change(dataset, { name }));
  command
    .command("merge <dataset> <others...>")
    .description("Make other datasets part of this one, with the files of their kinds that come later.")
    .action((dataset: string, merge: string[]) => change(dataset, { merge }));
  command
    .command("alias <dataset> <old> [new]")
    .description("Say that an old column name means a new one. Without a new one, take that back.")
    .action((dataset: string, old: string, current?: string) =>
      change(dataset, { aliases: { [old]: current ?? null } }),
    );
}
