import type { Config } from "../config/config.ts";
import type { Report } from "../service/serving/serve.ts";
import { print } from "./output.ts";
import { describeEvent } from "./work-text.ts";

export type Level = "info" | "warn" | "error";
export type Log = (level: Level, message: string, fields?: object) => void;

/** Lines for people on a terminal, and one JSON object a line anywhere else. */
export async function openLog(json = !process.stdout.isTTY): Promise<Log> {
  if (!json)
    return (_, message) =>
      print(`${new Date().toTimeString().slice(0, 8)}  ${message.replaceAll("\n", `\n${" ".repeat(8)}`)}`);
  const { pino } = await import("pino");
  const options = {
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  const logger = pino(options, process.stdout);
  return (level, message, fields = {}) => {
    // A commit ends many runs at once, and each write would wake the reader.
    process.stdout.cork();
    logger[level](fields, "%s", message);
    process.nextTick(() => process.stdout.uncork());
  };
}

export function reportTo(log: Log): Report {
  return (event) => {
    if (event.kind === "progress") return;
    const { kind, ...fields } = event;
    const isError = event.kind === "finished" && event.run.status === "failed";
    const level = isError ? "error" : ["trouble", "waiting", "silence"].includes(kind) ? "warn" : "info";
    log(level, describeEvent(event), { event: kind, ...fields, message: undefined });
  };
}

export function logConfigTaken(log: Log, { file }: Config, notes: readonly string[] = []): void {
  log("info", [`Using the changed config ${file}`, ...notes].join("\n"), { event: "config-changed", file });
}

/** Gives the message that it has logged. */
export function logConfigError(log: Log, why: string): string {
  const message = `The changed config is not used, and the old one stays.\n${why}`;
  log("error", message, { event: "config-error" });
  return message;
}
