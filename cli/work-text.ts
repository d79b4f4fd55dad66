// The words for what happens to files, shared by the log of `serve` and the commands that wait for runs.
import type { Run } from "../service/runs/list.ts";
import type { Landing, WorkEvent } from "../service/serving/serve.ts";
import { counted, type Location, quote } from "../table/errors.ts";
import { printable } from "./output.ts";

const MOST_SHOWN_FINDINGS = 5;
const MOST_SHOWN_NAMES = 3;

export function located({ part, line, column }: Location, text: string): string {
  const place = [part && quote(part), line && `line ${line}`, column && `column ${quote(column)}`].filter(Boolean);
  return printable(place.length > 0 ? `${place.join(", ")}: ${text}` : text);
}

/** "a, b, c and 1,497 more". */
export function someOf(names: readonly string[]): string {
  const more = names.length - MOST_SHOWN_NAMES;
  const shown = printable(names.slice(0, MOST_SHOWN_NAMES).join(", "));
  return more > 0 ? `${shown} and ${more.toLocaleString("en-US")} more` : shown;
}

export function indented(text: string): string {
  return text.replace(/^/gm, "  ");
}

function describeLanding({ tableId, name, rowCount, columnCount, how }: Landing): string {
  const rows = counted(rowCount, "row");
  if (how === "appended") return `${rows} in table ${quote(name)} (id ${tableId})`;
  return `table ${quote(name)}${how === "replaced" ? " updated" : ""} (${rows}, ${counted(columnCount, "column")}, id ${tableId})`;
}

/** One line for a run that succeeded, then its findings. For one that failed, why. */
export function describeRun(run: Run, landings: readonly Landing[]): string {
  const file = printable(run.file);
  if (run.status === "failed") return `${file} failed (run ${run.id}):\n${indented(run.error ?? "")}`;
  const remarks = run.findings.slice(0, MOST_SHOWN_FINDINGS).map((finding) => located(finding, finding.message));
  const more = [
    ...(run.findings.length > remarks.length ? [counted(run.findings.length - remarks.length, "more finding")] : []),
    ...(run.rejectCount > 0 ? [counted(run.rejectCount, "rejected row")] : []),
  ];
  if (more.length > 0) remarks.push(`\`tabledrop runs ${run.id}\` lists ${more.join(" and ")}.`);
  return [
    `${file} -> ${landings.map(describeLanding).join(", ") || "no table"}, run ${run.id}`,
    ...remarks.map(indented),
  ].join("\n");
}

export function describeEvent(event: Exclude<WorkEvent, { kind: "progress" }>): string {
  if (event.kind === "finished") return describeRun(event.run, event.landings);
  if (event.kind === "waiting") return printable(`${event.file} is waiting, because ${event.reason}.`);
  if (event.kind === "moved") return printable(`${event.file} was moved to ${event.to}`);
  return event.message;
}
