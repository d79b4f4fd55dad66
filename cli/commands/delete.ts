import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { namesDataset } from "../../service/datasets/open.ts";
import { lossOfDelete, refuseLoss } from "../../service/runs/losses.ts";
import { deleteTable, deleteTables, tablesNamedBy } from "../../service/tables/delete.ts";
import { counted, quote } from "../../table/errors.ts";
import { print, printJson, printNote } from "../output.ts";
import { someOf } from "../work-text.ts";
import { working } from "../working.ts";

interface Flags {
  force?: true;
  dryRun?: true;
  yes?: true;
}

async function isConfirmed(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl+C and Ctrl+D close the prompt with no answer.
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question("Go on? [y/N] ").catch(() => ""), closed]);
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

export function define(command: Command): void {
  command
    .description(
      "Delete tables, or all of a dataset's. The files that they were made from are not touched, " +
        "and the watcher does not take them again.",
    )
    .argument("<table...>", "a table's id, a name that only one table has, or datasets.NAME")
    .option("--dry-run", "only say how much would go")
    .option("--yes", "on a terminal, do not ask before deleting several tables")
    .option("--force", "go on although files are gone, so that no retry could bring their rows back")
    .action((references: string[], { force, dryRun, yes }: Flags) =>
      working(command, { create: false }, async (service, { json, signal }) => {
        const tables = tablesNamedBy(service, references);
        const isOne = references.length === 1 && !namesDataset(service, references[0]);
        const loss = await lossOfDelete(
          service,
          tables.map(({ id }) => id),
        );
        const amount = `${counted(tables.length, "table")} with ${counted(loss.rowCount, "row")}`;
        const forGood = loss.lostRowCount + loss.appendedRowCount;
        const warning = forGood > 0 ? `No retry can bring back ${counted(forGood, "row")}.` : [];
        const names = someOf(tables.map(({ name }) => quote(name)));
        const forecast = [`${amount} would go: ${names}.`, warning].flat().join(" ");
        if (dryRun) return json ? printJson({ tables, ...loss }) : print(forecast);
        if (!force) refuseLoss(loss);
        if (!isOne || forGood > 0) printNote(forecast);
        if (isOne) {
          const table = await deleteTable(service, tables[0].id);
          if (json) return printJson(table);
          return print(`Deleted table ${quote(table.name)} (${counted(table.rowCount, "row")}, id ${table.id}).`);
        }
        if (!yes && process.stdin.isTTY && process.stderr.isTTY && !(await isConfirmed())) {
          process.exitCode = 1;
          return printNote("Nothing was deleted.");
        }
        await deleteTables(service, tables, signal);
        return json ? printJson({ tables, ...loss }) : print(`Deleted ${amount}.`);
      }),
    );
}
