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
    const level = isError ? "error" : kind === "trouble" || kind === "waiting" ? "warn" : "info";
    log(level, describeEvent(event), { event: kind, ...fields, message: undefined });
  };
}
