import { dirname, resolve } from "node:path";
import { entriesOf } from "../jobs/steps/ordered-map.ts";
import { quote } from "../table/errors.ts";
import type { Command, Config, Routine } from "./config.ts";
import { DEFAULTS } from "./default-values.ts";
import { defaultConfig, revisionOf } from "./defaults.ts";
import { configSchema, type WrittenRoutine } from "./schema.ts";
import { namedSchema, type Surroundings, writeOutSteps } from "./write-out.ts";
import { type Key, YamlFile } from "./yaml-file.ts";

function commandOf(written: WrittenRoutine["command"], cwd: string): Command | undefined {
  if (Array.isArray(written)) return { argv: written, cwd, timeoutMs: DEFAULTS.timeoutMs };
  return written && { ...written, cwd };
}

function checkRoutine(written: WrittenRoutine, key: Key, source: YamlFile): void {
  const unused =
    written.run && (["command", "read", "steps", "table", "keepRowsDays"] as const).find((name) => written[name]);
  if (unused) {
    const problem = "It has no effect beside run, whose program does its own loading";
    throw source.error([...key, unused], { problem, fix: "Remove one of the two." });
  }
  const needsAppend = (["onNewColumns", "onDuplicate"] as const).find((name) => written.table?.[name]);
  if (needsAppend && !written.table?.append) {
    const problem = "It applies only to an appending table";
    throw source.error([...key, "table", needsAppend], { problem, fix: "Set append: true, or remove it." });
  }
}

async function routineOf(written: WrittenRoutine, key: Key, around: Surroundings): Promise<Routine> {
  checkRoutine(written, key, around.source);
  const { watch, files, after, command, run, onFailure, onSilence, read, steps, table, ...plain } = written;
  const { folder } = around;
  const columns =
    typeof read?.columns === "string"
      ? Object.fromEntries(entriesOf(namedSchema(read.columns, [...key, "read", "columns"], around)))
      : read?.columns;
  const routine = {
    ...plain,
    watch: watch && resolve(folder, watch),
    files: [files].flat(),
    after: after && { moveTo: resolve(folder, after.moveTo) },
    run: commandOf(run, folder),
    onFailure: commandOf(onFailure, folder),
    onSilence: commandOf(onSilence, folder),
    recipe: {
      command: commandOf(command, folder),
      read: read && { ...read, columns },
      steps: steps?.length ? await writeOutSteps(steps, read ?? {}, [...key, "steps"], around) : undefined,
      table: table?.append ? { ...table, name: table.name ?? written.name } : table,
    },
  };
  return { ...routine, revision: revisionOf(routine) };
}

export async function readConfigFile(
  path: string,
  onFile: (path: string) => void,
): Promise<{ config: Config; source: YamlFile }> {
  const source = new YamlFile(path);
  const { dataDir, schemas = {}, routines: written, ...plain } = source.parse(configSchema);
  const file = resolve(path);
  const folder = dirname(file);
  if (schemas.input) {
    const problem = "This name stands for the schema that entered table-to-stream";
    throw source.error(["schemas", "input"], { problem, fix: "Choose another name." });
  }
  const routines = written ? [] : defaultConfig(folder).routines;
  for (const [at, routine] of (written ?? []).entries()) {
    if (routines.some(({ name }) => name === routine.name)) {
      const problem = `Two routines are named ${quote(routine.name)}`;
      throw source.error(["routines", at, "name"], { problem, fix: "Give each its own name." });
    }
    const { renamedFrom: old } = routine;
    if (
      old !== undefined &&
      written?.some((each) => each.name === old || (each !== routine && each.renamedFrom === old))
    ) {
      const problem = `${quote(old)} is still a routine's name, or another's renamedFrom`;
      throw source.error(["routines", at, "renamedFrom"], { problem, fix: "Only one routine can have its files." });
    }
    routines.push(await routineOf(routine, ["routines", at], { source, folder, schemas, onFile }));
  }
  return { config: { ...plain, file, dataDir: resolve(folder, dataDir), routines }, source };
}
