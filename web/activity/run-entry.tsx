import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Run } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import { dismissRun, lossOfUndo, retryRun, undoRun } from "../http/runs.ts";
import type { TableSummary } from "../http/tables.ts";
import { Button } from "../kit/button.tsx";
import { RoutineFact } from "../kit/facts.tsx";
import { Icon, type IconName } from "../kit/icon.tsx";
import { useAction } from "../kit/load.ts";
import { LossDialog } from "../kit/loss-dialog.tsx";
import { go, href } from "../kit/route.ts";
import { Failure } from "../kit/states.tsx";
import { duration, shownName, When } from "../kit/text.tsx";
import type { Draft } from "../reading/draft.ts";
import { FaultNote, Findings, Rejects } from "./notes.tsx";

const TABLES_SHOWN_IN_A_LIST = 4;

const STATES = {
  queued: { title: "Queued", icon: "waiting", tone: "" },
  running: { title: "Running", icon: "busy", tone: "accent" },
  succeeded: { title: "Succeeded", icon: "ok", tone: "good" },
  failed: { title: "Failed", icon: "failed", tone: "bad" },
  superseded: { title: "Failed, and superseded since", icon: "failed", tone: "" },
  dismissed: { title: "Failed, and dismissed", icon: "failed", tone: "" },
  undone: { title: "Undone", icon: "undo", tone: "" },
} satisfies Record<string, { title: string; icon: IconName; tone: string }>;

/** The tables that a run's page or a list shows for it. */
export function shownTableIds({ tableIds }: Run, isWhole: boolean): string[] {
  return isWhole ? tableIds : tableIds.slice(0, TABLES_SHOWN_IN_A_LIST);
}

interface Props {
  run: Run;
  tables: Map<string, TableSummary>;
  isWhole?: boolean;
  draft?: Draft;
}

/** The tables of one file begin with its name, and differ only after it. */
function partOf(table: string, file: string): string {
  const start = `${file.replace(/^.*[\\/]|\.[^.]*$/g, "")}_`;
  return table.startsWith(start) ? table.slice(start.length) : table;
}

function TableLinks({ run, tables, isWhole = false }: Props): VNode {
  const shown = shownTableIds(run, isWhole);
  const found = shown.flatMap((id) => tables.get(id) ?? []);
  return (
    <div class="chips table-links">
      {found.map(({ id, name }) => (
        <a key={id} class="chip link" href={href(["tables", id])} title={name}>
          <Icon name="table" />
          <span class="clipped">{shownName(run.tableIds.length > 1 ? partOf(name, run.file) : name)}</span>
        </a>
      ))}
      {shown.length < run.tableIds.length && <a href={href(["runs", run.id])}>+{run.tableIds.length - shown.length}</a>}
    </div>
  );
}

export function RunEntry({ run, tables, draft, isWhole = false }: Props): VNode {
  const { id, file, status, rowCount, startedAt, finishedAt, tableIds } = run;
  const [isAsking, setAsking] = useState(false);
  const action = useAction();
  const { title, icon, tone } = STATES[run.undoneAt ? "undone" : (run.settled ?? status)];
  const shown = shownTableIds(run, isWhole);
  const isDeleted = shown.length > 0 && shown.length === tableIds.length && !shown.some((one) => tables.has(one));
  const hasRows = status === "succeeded" && !run.undoneAt && tableIds.length > 0 && !isDeleted;
  const offersRetry =
    finishedAt !== undefined &&
    (isWhole || (status === "failed" && run.settled !== "superseded") || run.undoneAt || isDeleted);
  async function retry(): Promise<void> {
    const next = await retryRun(id);
    if (isWhole) go(href(["runs", next.id]));
  }
  return (
    <li class={`entry ${tone}`} aria-label={file}>
      <Icon name={icon} />
      <div class="entry-text">
        <a href={href(["runs", id])}>{file}</a>
        <p class="facts">
          <span>{title}</span>
          {isDeleted && !run.undoneAt && <span>Its table has been deleted</span>}
          {hasRows && <span>{counted(rowCount ?? 0, "row")}</span>}
          {hasRows && startedAt && finishedAt && (
            <span>{duration(Date.parse(finishedAt) - Date.parse(startedAt))}</span>
          )}
          <RoutineFact name={run.routine} />
          <span>
            <When time={run.undoneAt ?? finishedAt ?? run.queuedAt} />
          </span>
        </p>
      </div>
      {hasRows && <TableLinks run={run} tables={tables} isWhole={isWhole} />}
      {offersRetry && (
        <Button changes icon="retry" isBusy={action.isBusy} onClick={() => action.run(retry)}>
          Retry
        </Button>
      )}
      {status === "failed" && !run.settled && (
        <Button changes kind="quiet" icon="close" onClick={() => action.run(() => dismissRun(id))}>
          Dismiss
        </Button>
      )}
      {hasRows && (
        <Button changes kind="quiet" icon="undo" onClick={() => setAsking(true)}>
          Undo
        </Button>
      )}
      <div class="entry-notes">
        <Failure error={action.error} />
        <FaultNote runId={id} draft={draft} fault={run.fault} isRetrying={finishedAt === undefined} />
        {(isWhole || !run.undoneAt) && <Findings runId={id} draft={draft} findings={run.findings} isWhole={isWhole} />}
        {(isWhole || !run.undoneAt) && run.rejectCount > 0 && (
          <Rejects runId={id} rejectCount={run.rejectCount} isWhole={isWhole} />
        )}
      </div>
      {isAsking && (
        <LossDialog
          title={`Undo ${file}?`}
          verb="Undo"
          count={(signal) => lossOfUndo(id, signal)}
          describe={(rows) => `This takes back the file's ${rows}, and deletes a table that holds no others.`}
          onSubmit={() => undoRun(id)}
          onClose={() => setAsking(false)}
        />
      )}
    </li>
  );
}
