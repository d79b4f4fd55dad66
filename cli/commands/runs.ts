import { type Command, Option } from "commander";
import {
  getRun,
  listRejects,
  listRuns,
  listWaitingFiles,
  RUN_STATUSES,
  type Run,
  type RunFilter,
} from "../../service/runs/list.ts";
import type { Service } from "../../service/service.ts";
import { tableWithId } from "../../service/tables/find.ts";
import { clip, counted, describeProblem } from "../../table/errors.ts";
import { type Heading, printAligned } from "../aligned.ts";
import { shortTime } from "../describe.ts";
import { type CommonOptions, countOrAll } from "../options.ts";
import { print, printable, printJson, printNote } from "../output.ts";
import { reading } from "../reading.ts";
import { describeEvent, indented, located } from "../work-text.ts";

const SHOWN_RUNS = 50;
const LONGEST_NOTE = 120;
const LONGEST_REJECT = 200;

type Options = CommonOptions & RunFilter;

function statusOf({ status, settled, undoneAt }: Run): string {
  return undoneAt === undefined ? (settled ?? status) : "undone";
}

function noteOn({ fault, tableIds, findings, rejectCount }: Run): string {
  if (fault) return clip(describeProblem({ ...fault, file: undefined }), LONGEST_NOTE);
  const notes = tableIds.length > 1 ? [counted(tableIds.length, "table")] : [...tableIds];
  if (findings.length > 0) notes.push(counted(findings.length, "finding"));
  if (rejectCount > 0) notes.push(counted(rejectCount, "rejected row"));
  return notes.join(", ");
}

function printList(service: Service, { json, status, routine, take }: Options): void {
  const runs = listRuns(service, { status, routine, take: take ?? (json ? undefined : SHOWN_RUNS) });
  const rows = runs.map((run) => [
    run.id,
    shortTime(run.finishedAt ?? run.queuedAt),
    run.routine,
    run.file,
    statusOf(run),
    run.rowCount?.toLocaleString("en-US") ?? "",
    noteOn(run),
  ]);
  const right = (title: string): Heading => ({ title, align: "right" });
  if (json) printJson(runs);
  else if (runs.length === 0) print(status || routine ? "No run matches." : "There are no runs yet.");
  else printAligned([right("RUN"), "TIME (UTC)", "ROUTINE", "FILE", "STATUS", right("ROWS"), "RESULT"], rows);
  if (!json && take === undefined && runs.length === SHOWN_RUNS) {
    printNote(`These are the newest ${SHOWN_RUNS}. --take all lists every run.`);
  }
  for (const waiting of listWaitingFiles(service))
    (json ? printNote : print)(describeEvent({ kind: "waiting", ...waiting }));
}

function printOne(service: Service, id: string): void {
  const run = getRun(service, id);
  const rejects = listRejects(service, id);
  const rows = run.rowCount === undefined ? "" : `, ${counted(run.rowCount, "row")}`;
  print(printable(`Run ${run.id}: ${run.file}, routine ${run.routine}`));
  print(`${statusOf(run)} at ${shortTime(run.undoneAt ?? run.finishedAt ?? run.queuedAt)} UTC${rows}`);
  const sections = {
    Tables: run.tableIds.map((id) => printable(`${id}  ${tableWithId(service, id)?.name ?? "(deleted)"}`)),
    Error: run.error === undefined ? [] : [run.error],
    Findings: run.findings.map((finding) => located(finding, finding.message)),
    "Rejected rows": rejects.map(
      (reject) => `${located(reject, reject.reason)}\n  ${printable(clip(reject.text, LONGEST_REJECT))}`,
    ),
  };
  for (const [title, items] of Object.entries(sections)) {
    if (items.length > 0) print(`\n${title}:\n${indented(items.join("\n"))}`);
  }
}

export function define(command: Command): void {
  command
    .description("Show what happened to each file, oldest first. With a run's id, show its findings and rejected rows.")
    .argument("[run]", "a run's id")
    .addOption(new Option("--status <status>", "only runs with this status").choices(RUN_STATUSES))
    .option("--routine <name>", "only runs of this routine")
    .option("--take <n|all>", `how many of the newest to list (default: ${SHOWN_RUNS}, or all with --json)`, countOrAll)
    .action((id?: string) =>
      reading(command, (service) => {
        const options = command.optsWithGlobals<Options>();
        if (id === undefined) printList(service, options);
        else if (options.json) printJson([{ ...getRun(service, id), rejects: listRejects(service, id) }]);
        else printOne(service, id);
      }),
    );
}
