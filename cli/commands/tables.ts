import type { Command } from "commander";
import { eachTable } from "../../service/tables/find.ts";
import { printAligned } from "../aligned.ts";
import { shortTime } from "../describe.ts";
import { jsonText, print, write } from "../output.ts";
import { reading } from "../reading.ts";

export function define(command: Command): void {
  command.description("List the tables, oldest first.").action(() =>
    reading(command, async (service, signal, json) => {
      if (json) {
        let separator = "";
        await write("[");
        for (const table of eachTable(service)) {
          signal.throwIfAborted();
          await write(separator + jsonText(table));
          separator = ",";
        }
        return write("]\n");
      }
      const rows = Array.from(eachTable(service), ({ id, name, rowCount, columns, rowsModifiedAt }) => [
        id,
        name,
        rowCount.toLocaleString("en-US"),
        columns.length.toLocaleString("en-US"),
        shortTime(rowsModifiedAt),
      ]);
      if (rows.length === 0) {
        return print(`There are no tables in ${service.config.dataDir} yet. \`tabledrop ingest FILE\` makes one.`);
      }
      const counts = ["ROWS", "COLUMNS"].map((title) => ({ title, align: "right" as const }));
      printAligned(["ID", "NAME", ...counts, "CHANGED (UTC)"], rows);
    }),
  );
}
