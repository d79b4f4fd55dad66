import type { Command } from "commander";
import { findTable } from "../../service/tables/find.ts";
import { counted } from "../../table/errors.ts";
import { printColumns, printProperties, shortTime } from "../describe.ts";
import { print, printable, printJson } from "../output.ts";
import { reading } from "../reading.ts";

export function define(command: Command): void {
  command.argument("<table>", "an id, a name that only one table has, or datasets.NAME").action((reference: string) =>
    reading(command, (service, _, json) => {
      const table = findTable(service, reference);
      if (json) return printJson(table);
      const size = `${counted(table.rowCount, "row")}, ${counted(table.columns.length, "column")}`;
      print(`${printable(table.name)}: ${size}, ${table.supportsAppend ? "open" : "closed"} for appending`);
      print(`Id ${table.id}`);
      print(`Created ${shortTime(table.createdAt)} UTC, rows last changed ${shortTime(table.rowsModifiedAt)} UTC\n`);
      printColumns(table.columns);
      printProperties(table.properties);
    }),
  );
}
