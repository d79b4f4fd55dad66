import type { Command } from "commander";
import { deleteTable } from "../../service/tables/delete.ts";
import { counted, quote } from "../../table/errors.ts";
import type { CommonOptions } from "../options.ts";
import { print, printJson } from "../output.ts";
import { working } from "../working.ts";

export function define(command: Command): void {
  command
    .description(
      "Delete a table. The files that it was made from are not touched, and the watcher does not take them again.",
    )
    .argument("<table>", "a table's id, or a name that only one table has")
    .action((reference: string) =>
      working(command, { create: false }, async (service) => {
        const table = await deleteTable(service, reference);
        if (command.optsWithGlobals<CommonOptions>().json) printJson(table);
        else print(`Deleted table ${quote(table.name)} (${counted(table.rowCount, "row")}, id ${table.id}).`);
      }),
    );
}
