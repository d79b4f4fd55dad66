import type { Command } from "commander";
import { deleteView, listViews, saveView } from "../../service/sql/views.ts";
import { printAligned } from "../aligned.ts";
import { print, printJson } from "../output.ts";
import { reading } from "../reading.ts";
import { working } from "../working.ts";

export function define(command: Command): void {
  command.description("List the saved SELECTs. SQL reads one as views.NAME.").action(() =>
    reading(command, (service, _, json) => {
      const views = listViews(service);
      const rows = views.map(({ name, sql }) => [name, sql]);
      if (json) printJson(views);
      else if (rows.length === 0) print("There are no views.");
      else printAligned(["NAME", "SELECT"], rows);
    }),
  );
  command
    .command("save <name> <select>")
    .description("Save a SELECT under a name, in place of any of that name.")
    .action((name: string, sql: string) =>
      working(command, { create: true }, async (service, { json, signal }) => {
        const view = await saveView(service, { name, sql }, signal);
        return json ? printJson(view) : print(`Saved views.${name}.`);
      }),
    );
  command
    .command("delete <name>")
    .description("Delete a saved SELECT.")
    .action((name: string) =>
      reading(command, (service, _, json) => {
        deleteView(service, name);
        return json ? printJson({ name }) : print(`Deleted views.${name}.`);
      }),
    );
}
