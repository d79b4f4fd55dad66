import type { Command } from "commander";
import { deleteView, listViews, saveView } from "../../service/sql/views.ts";
import { printAligned } from "../aligned.ts";
import type { CommonOptions } from "../options.ts";
import { print, printJson } from "../output.ts";
import { reading } from "../reading.ts";
import { working } from "../working.ts";

export function define(command: Command): void {
  const report = (value: unknown, text: string): void =>
    command.optsWithGlobals<CommonOptions>().json ? printJson(value) : print(text);
  command.description("List the saved SELECTs. SQL reads one as views.NAME.").action(() =>
    reading(command, (service) => {
      const views = listViews(service);
      if (command.optsWithGlobals<CommonOptions>().json || views.length === 0)
        return report(views, "There are no views.");
      printAligned(
        ["NAME", "SELECT"],
        views.map(({ name, sql }) => [name, sql]),
      );
    }),
  );
  command
    .command("save <name> <select>")
    .description("Save a SELECT under a name, in place of any of that name.")
    .action((name: string, sql: string) =>
      working(command, { create: true }, async (service, { signal }) => {
        report(await saveView(service, { name, sql }, signal), `Saved views.${name}.`);
      }),
    );
  command
    .command("delete <name>")
    .description("Delete a saved SELECT.")
    .action((name: string) =>
      reading(command, (service) => {
        deleteView(service, name);
        report({ name }, `Deleted views.${name}.`);
      }),
    );
}
