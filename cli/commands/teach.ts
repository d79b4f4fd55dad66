import type { Command } from "commander";
import { forgetLesson, listLessons, teach } from "../../service/datasets/teach.ts";
import { quote, UserError } from "../../table/errors.ts";
import { printAligned } from "../aligned.ts";
import { print, printJson, printNote } from "../output.ts";
import { reading } from "../reading.ts";
import { working } from "../working.ts";

const EXAMPLES = `
Examples:
  tabledrop teach 12 dateOrder=DMY
  tabledrop teach 12 headerRow=4 delimiter=tab nulls=-999,ERR columns.Lot=STRING --only
  tabledrop teach --forget 1`;

function parsedValue(key: string, text: string): unknown {
  if (key === "delimiter" && /^(?:tab|\\t)$/i.test(text)) return "\t";
  if (/^(?:\[.*\]|\{.*\}|".*")$/.test(text) || (key.endsWith("Row") && /^[1-9]\d*$/.test(text))) {
    try {
      return JSON.parse(text);
    } catch {
      throw new UserError({ problem: `${quote(text)} is not JSON`, fix: "Write a list with commas between: a,b." });
    }
  }
  return ["nulls", "parts", "timestamp.from"].includes(key) ? text.split(",") : text;
}

/** `columns.Lot=STRING` sets one entry of `columns`. */
export function optionsFrom(settings: readonly string[]): Record<string, unknown> {
  const options = new Map<string, unknown>();
  for (const setting of settings) {
    const [, path, text] = /^(?:read\.)?([^=]+)=(.*)$/s.exec(setting) ?? [];
    if (path === undefined) throw new UserError({ problem: `${quote(setting)} is no KEY=VALUE` });
    const [key, entry] = path.split(/\.(.*)/s);
    const value = parsedValue(path, text);
    options.set(key, entry === undefined ? value : { ...(options.get(key) as object), [entry]: value });
  }
  return Object.fromEntries(options);
}

function list(command: Command): Promise<void> {
  return reading(command, (service, _, json) => {
    const lessons = listLessons(service);
    if (json) return printJson(lessons);
    if (lessons.length === 0) return print("Nothing has been taught.");
    const rows = lessons.map(({ id, routine, file, only, options }) => [
      String(id),
      routine,
      only ? file : `files like ${file}`,
      JSON.stringify(options),
    ]);
    printAligned(["LESSON", "ROUTINE", "FOR", "OPTIONS"], rows);
  });
}

export function define(command: Command): void {
  command
    .description("Set `read` options for a run's file and the others of its kind, and read them again.")
    .argument("[run]", "a run's id, from `tabledrop runs`")
    .argument("[KEY=VALUE...]", "options, as in a routine's `read`")
    .option("--only", "for that file alone")
    .option("--list", "list what has been taught")
    .option("--forget <lesson>", "take a lesson back, and read its files again")
    .addHelpText("after", EXAMPLES)
    .action((run: string | undefined, settings: string[], flags: { only?: true; list?: true; forget?: string }) => {
      const { only, forget } = flags;
      if ([run, flags.list, forget].filter((given) => given !== undefined).length > 1)
        command.error("error: give one of a run's id, --list and --forget");
      if (run === undefined && forget === undefined) return list(command);
      return working(command, { create: false }, async (service, work) => {
        if (run === undefined) return work.conclude(await forgetLesson(service, forget as string, work));
        const { lesson, runs } = await teach(service, { run, options: optionsFrom(settings), only }, work);
        work.conclude(runs);
        printNote(`\`tabledrop teach --forget ${lesson.id}\` takes this back.`);
      });
    });
}
