// Replaces what a routine refers to by what it stands for, so that a job needs neither the config nor its files.
import { resolve } from "node:path";
import { Tokenizer } from "../jobs/formats/delimited/tokenizer.ts";
import { Row } from "../jobs/formats/row.ts";
import type { StepConfig } from "../jobs/job.ts";
import { columnList, type ReadOptions } from "../jobs/options.ts";
import { type CsvJoinOptions, csvJoin, DELIMITERS } from "../jobs/steps/csv-join.ts";
import { chooseStep } from "../jobs/steps/list.ts";
import { entriesOf, orderedMap } from "../jobs/steps/ordered-map.ts";
import { streamToTable, type WrittenColumns } from "../jobs/steps/stream-to-table.ts";
import { describeProblem, quote, UserError } from "../table/errors.ts";
import { referenceIn } from "./stored-schemas.ts";
import { suggest } from "./suggest.ts";
import { type Key, readText, YamlFile } from "./yaml-file.ts";

/** What a routine's settings may refer to. */
export interface Surroundings {
  source: YamlFile;
  folder: string;
  schemas: Record<string, WrittenColumns>;
  /** Hears of each further file, before it is read. */
  onFile(path: string): void;
}

function pathOf(file: string, { folder, onFile }: Surroundings): string {
  const path = resolve(folder, file);
  onFile(path);
  return path;
}

export function namedSchema(name: string, key: Key, { source, schemas }: Surroundings): WrittenColumns {
  if (Object.hasOwn(schemas, name)) return schemas[name];
  const known = Object.keys(schemas);
  const fix = known.length > 0 ? suggest(name, known) : "Add it under schemas, at the top of the config.";
  throw source.error(key, { problem: `There is no schema ${quote(name)}`, fix });
}

/** Runs `work`, and reports any `UserError` from it at the line of `key` in the config. */
async function at<Result>(key: Key, source: YamlFile, work: () => Result): Promise<Awaited<Result>> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw source.error(key, { problem: describeProblem(error.fault).slice(0, -1), fix: error.fault.fix });
  }
}

async function writeOutSchema(schema: unknown, key: Key, around: Surroundings): Promise<unknown> {
  if (schema === undefined || schema === "input" || referenceIn(schema, "table") !== undefined) return schema;
  const file = referenceIn(schema, "file");
  let columns = typeof schema === "string" ? namedSchema(schema, key, around) : (schema as WrittenColumns);
  if (file !== undefined) {
    const path = pathOf(file, around);
    columns = await at(key, around.source, () => new YamlFile(path).parse(orderedMap(columnList)));
  }
  return entriesOf(columns).map(([name, declared]) => ({ [name]: declared }));
}

function cellsOf(line: string, delimiter: string): string[] {
  const bytes = Buffer.from(`${line}\n`);
  const row = new Row();
  new Tokenizer({ delimiter }).read(bytes, 0, bytes.length, true, row);
  return Array.from({ length: row.count }, (_, cell) => row.bytes.toString("utf8", row.starts[cell], row.ends[cell]));
}

/** The names on a file's first line, separated by commas or else by the step's own delimiter. */
function namesIn(file: string, encoding: string, delimiter: string): string[] {
  const [line] = readText(file, encoding).split(/[\r\n]/, 1);
  if (line.includes("\uFFFD")) {
    throw new UserError({ file, problem: `The text is not ${encoding}`, fix: "Set columnsFrom.encoding." });
  }
  const byComma = cellsOf(line, ",");
  const names = (byComma.length > 1 ? byComma : cellsOf(line, delimiter)).filter((name) => name !== "");
  if (names.length > 0) return names;
  throw new UserError({ file, problem: "The first line is empty", fix: "Put the column names there." });
}

export async function writeOutSteps(
  written: (StepConfig | string)[],
  { decimal, dateOrder, timeZone }: Pick<ReadOptions, "decimal" | "dateOrder" | "timeZone">,
  key: Key,
  around: Surroundings,
): Promise<StepConfig[]> {
  const steps: StepConfig[] = [];
  const earlier: string[] = [];
  for (const [position, entry] of written.entries()) {
    const { step, name, options } = chooseStep(entry);
    const stepKey = [...key, position, step.name];
    if (step === streamToTable) options.schema = await writeOutSchema(options.schema, [...stepKey, "schema"], around);
    // After another step, the text may be the formatter's.
    if (step === streamToTable && position === 0) options.spelling ??= { decimal, dateOrder, timeZone };
    await at(stepKey, around.source, () => step.check?.(options, earlier));
    if (step === csvJoin && options.columnsFrom) {
      const { columnsFrom, delimiter } = options as Required<CsvJoinOptions>;
      options.columns = await at([...stepKey, "columnsFrom"], around.source, () =>
        namesIn(pathOf(columnsFrom.file, around), columnsFrom.encoding, DELIMITERS[delimiter]),
      );
      options.columnsFrom = undefined;
    }
    steps.push({ [step.name]: options, name });
    earlier.push(step.name);
  }
  return steps;
}
