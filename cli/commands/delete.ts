import type { Command } from "commander";
import { lossOfDelete, refuseLoss } from "../../service/runs/losses.ts";
import { deleteTable } from "../../service/tables/delete.ts";
import { counted, quote } from "../../table/errors.ts";
import { print, printJson, printNote } from "../output.ts";
import { working } from "../working.ts";

export function define(command: Command): void {
  command
    .description(
      "Delete a table. The files that it was made from are not touched, and the watcher does not take them again.",
    )
    .argument("<table>", "a table's id, or a name that only one table has")
    .option("--force", "go on although files are gone, so that no retry could bring their rows back")
    .action((reference: string, { force }: { force?: true }) =>
      working(command, { create: false }, async (service, { json }) => {
        const loss = await lossOfDelete(service, reference);
        if (!force) refuseLoss(loss);
        const forGood = loss.lostRowCount + loss.appendedRowCount;
        if (forGood > 0) printNote(`Deleting ${counted(forGood, "row")} that no retry can bring back.`);
        const table = await deleteTable(service, reference);
        if (json) printJson(table);
        else print(`Deleted table ${quote(table.name)} (${counted(table.rowCount, "row")}, id ${table.id}).`);
      }),
    );
}
