import type { Command } from "commander";
import type { Config } from "../../config/config.ts";
import { DEFAULTS } from "../../config/default-values.ts";
import { DEFAULT_PREVIEW_ROWS, type Preview, previewFile } from "../../service/runs/preview.ts";
import { clip, counted, type Location, quote } from "../../table/errors.ts";
import { printColumns, printProperties } from "../describe.ts";
import { type CommonOptions, countOrAll } from "../options.ts";
import { jsonText, print, printable, write } from "../output.ts";
import { ProgressBar } from "../progress.ts";
import { reading } from "../reading.ts";
import { CELLS_AT_ONCE, RowPrinter } from "../row-printer.ts";
import { located } from "../work-text.ts";

type PreviewTable = Preview["tables"][number];

const MOST_SHOWN_REJECTS = 10;
// Text that YAML reads as itself without quotes. Other values are printed as JSON, which is YAML too.
const PLAIN_YAML = /^(?!(?:true|false|null)$)[A-Za-z][\w/+-]*$/i;

function* portionsOf({ data = [], columns }: PreviewTable): Generator<NonNullable<PreviewTable["data"]>> {
  const rows = Math.ceil(CELLS_AT_ONCE / columns.length);
  for (let start = 0; start === 0 || start < data.length; start += rows) yield data.slice(start, start + rows);
}

/** In portions, because all the rows of a large file are too long for one string. */
async function printAsJson({ tables, findings, rejects, lines }: Preview): Promise<void> {
  await write('{"tables":[');
  for (const [at, table] of tables.entries()) {
    const { name, part, columns, properties, rowCount, detected } = table;
    const head = jsonText({ name, part, columns, properties, rowCount, detected }).slice(0, -1);
    let before = `${at > 0 ? "," : ""}${head},"data":[`;
    for (const portion of portionsOf(table)) {
      await write(before + jsonText(portion).slice(1, -1));
      before = ",";
    }
    await write("]}");
  }
  await write(`],${jsonText({ findings, rejects: rejects.length > 0 ? rejects : undefined, lines }).slice(1)}\n`);
}

async function printTable(table: PreviewTable): Promise<void> {
  const { name, part, columns, properties, rowCount, data = [] } = table;
  const size = `${counted(rowCount, "row")}, ${counted(columns.length, "column")}`;
  print(`${printable(name)}${part === undefined ? "" : ` (from ${quote(part)})`}: ${size}\n`);
  printColumns(columns);
  printProperties(properties);
  if (data.length > 0) {
    print("");
    const printer = new RowPrinter(columns);
    for (const portion of portionsOf(table)) await printer.print(portion);
    printer.noteOmissions(data.length, rowCount, "--rows");
  }
  print("");
}

function item(location: Location, text: string): string {
  return `  - ${located(location, text)}`;
}

function printRemarks({ findings, rejects }: Preview): void {
  if (findings.length > 0) {
    print(["Findings:", ...findings.map((finding) => item(finding, finding.message)), ""].join("\n"));
  }
  if (rejects.length > 0) {
    const shown = rejects.slice(0, MOST_SHOWN_REJECTS);
    const items = shown.map((reject) => `${item(reject, reject.reason)}\n      ${printable(clip(reject.text))}`);
    const more = rejects.length > shown.length ? ` (the first ${shown.length}; --json lists more)` : "";
    print([`Rejected rows${more}:`, ...items, ""].join("\n"));
  }
}

function yamlValue(value: unknown): string {
  return typeof value === "string" && PLAIN_YAML.test(value) ? value : jsonText(value);
}

/** One routine for each different set of options, since sheets of one workbook can differ. */
function printDetected({ tables, routine }: Preview, { file }: Config): void {
  const partsByOptions = new Map<string, Set<string | undefined>>();
  for (const { detected, part } of tables) {
    const options = Object.entries(detected ?? {}).filter(([key, value]) => value !== undefined && key !== "parts");
    const lines = options.map(([key, value]) => `      ${key}: ${yamlValue(value)}`).join("\n");
    partsByOptions.set(lines, (partsByOptions.get(lines) ?? new Set()).add(part));
  }
  if (![...partsByOptions.keys()].some((lines) => lines !== "")) return;
  print(`What was detected, as it would stand in tabledrop.yaml:\n\nroutines:`);
  // As a first config it takes the place of the default routine, and so must take the same files.
  const sources = file === undefined ? [`    watch: ${DEFAULTS.inbox}`, "    upload: true"] : [];
  for (const [at, [lines, parts]] of [...partsByOptions].entries()) {
    const only = partsByOptions.size > 1 && !parts.has(undefined) ? [`      parts: ${jsonText([...parts])}`] : [];
    const name = at === 0 ? routine : `${routine}-${at + 1}`;
    print([`  - name: ${yamlValue(name)}`, ...sources, "    read:", ...only, lines].filter(Boolean).join("\n"));
  }
}

export function define(command: Command): void {
  command
    .description("Show what a file would become. The whole file is read and checked, and nothing is stored.")
    .argument("<file>", "the file to read")
    .option("--routine <name>", "the routine to read it with (default: the one that ingest would use)")
    .option("--rows <n|all>", "how many rows of each table to show", countOrAll, DEFAULT_PREVIEW_ROWS)
    .action((file: string) =>
      reading(command, async (service, signal) => {
        const { routine, rows, json } = command.optsWithGlobals<CommonOptions & { routine?: string; rows: number }>();
        const bar = new ProgressBar(file);
        const options = { routine, rows, signal, onProgress: bar.update };
        const preview = await previewFile(service, file, options).finally(() => bar.clear());
        if (json) return printAsJson(preview);
        for (const table of preview.tables) await printTable(table);
        printRemarks(preview);
        printDetected(preview, service.config);
      }),
    );
}
