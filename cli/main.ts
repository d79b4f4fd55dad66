#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command } from "commander";
import { tuneEngine } from "../runtime/engine.ts";
import { reportError } from "./errors.ts";

tuneEngine();

/** A command's module adds its arguments, options and action. */
type Load = () => Promise<{ define(command: Command): void }>;

const loadSql: Load = async () => {
  (await import("../service/sql/head-start.ts")).startSqlProcessAhead();
  return import("./commands/sql.ts");
};

/** In the order that help lists them. */
const COMMANDS: [name: string, summary: string, load: Load][] = [
  ["serve", "Watch folders, and turn each file that arrives into tables", () => import("./commands/serve.ts")],
  ["ingest", "Turn files or folders into tables now", () => import("./commands/ingest.ts")],
  ["preview", "Show what a file would become", () => import("./commands/preview.ts")],
  ["tables", "List the tables", () => import("./commands/tables.ts")],
  ["datasets", "List, rename or merge the datasets of like files", () => import("./commands/datasets.ts")],
  ["show", "Describe a table's columns and properties", () => import("./commands/show.ts")],
  ["query", "Print a table's rows", () => import("./commands/query.ts")],
  ["sql", "Run one SELECT over the tables", loadSql],
  ["views", "List, save or delete named SELECTs", () => import("./commands/views.ts")],
  ["export", "Write a table to a .csv, .xlsx, .parquet or .arrow file", () => import("./commands/export.ts")],
  ["delete", "Delete tables, or a dataset", () => import("./commands/delete.ts")],
  ["runs", "Show what happened to each file", () => import("./commands/runs.ts")],
  ["retry", "Run a file again with the current config", () => import("./commands/retry.ts")],
  ["teach", "Correct how a kind of file is read", () => import("./commands/teach.ts")],
  ["undo", "Take a file's rows back", () => import("./commands/undo.ts")],
  ["dismiss", "Take a failed run off the list of failures", () => import("./commands/dismiss.ts")],
  ["worker", "Do the jobs that serve sends through Redis", () => import("./commands/worker.ts")],
  ["verify", "Check the store for damage", () => import("./commands/verify.ts")],
  ["backup", "Copy the store, while it is in use", () => import("./commands/backup.ts")],
];

const { version } = createRequire(import.meta.url)("#package");
const program = new Command("tabledrop")
  .description("Drop a file in a folder; get a typed table you can query.")
  .option("--config <file>", "the config file (default: ./tabledrop.yaml, if it is there)")
  .option("--data <dir>", "the data folder (default: the config's dataDir, or ./data)")
  .option("--json", "print one JSON value")
  .version(version)
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see the usage.");

try {
  for (const [name, summary, load] of COMMANDS) {
    const command = program.command(name).summary(summary).description(`${summary}.`);
    // Loading every command would take longer than most take to run.
    if (process.argv.includes(name)) (await load()).define(command);
  }
  await program.parseAsync();
} catch (error) {
  reportError(error);
}
