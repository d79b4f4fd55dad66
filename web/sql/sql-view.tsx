import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { SqlResult } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import { cellsOf } from "../grid/cells.ts";
import { Grid } from "../grid/grid.tsx";
import { ApiError } from "../http/client.ts";
import { runSql } from "../http/sql.ts";
import { Button } from "../kit/button.tsx";
import { selectedColumns } from "../kit/columns.ts";
import { DownloadMenu } from "../kit/download.tsx";
import { useLoad } from "../kit/load.ts";
import { Heading } from "../kit/page.tsx";
import { route, setParams } from "../kit/route.ts";
import { Empty, Failure, Spinner } from "../kit/states.tsx";
import { duration, grouped } from "../kit/text.tsx";
import { RowsOrPlot } from "../plot/sql-result.tsx";
import type { Editor } from "./editor.ts";
import { keepEdit, settleEdit, textFor } from "./edits.ts";
import { Names } from "./names.tsx";

type Answer = SqlResult & { took: number };

async function timedSql(sql: string, signal: AbortSignal): Promise<Answer> {
  const start = performance.now();
  return { ...(await runSql(sql, signal)), took: performance.now() - start };
}

function ResultGrid({ answer }: { answer: Answer }): VNode {
  const columns = useMemo(() => selectedColumns(answer), [answer]);
  return <Grid columns={columns} cells={useMemo(() => cellsOf(answer.frame), [answer])} />;
}

function describe({ frame: { data }, totalRowCount, took }: Answer): string {
  const part = data.length < totalRowCount ? `The first ${grouped(data.length)} of ` : "";
  return `${part}${counted(totalRowCount, "row")} in ${duration(took)}`;
}

/** The editor marks the place, and a caret below a line that wraps would point at another. */
function withoutExcerpt(error: Error | undefined): Error | undefined {
  return error instanceof ApiError && error.place
    ? new Error(error.message.replace(/\s*^LINE \d+: .*\n *\^/m, ""))
    : error;
}

/** The editor outlives many renders, so its handlers ask the URL itself. */
function queryNow(): string | null {
  return route.get().params.get("q");
}

export function SqlView(): VNode {
  const sql = route.use().params.get("q");
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  const [attempt, setAttempt] = useState(0);
  const library = useLoad(() => import("./editor.ts"), null);
  const loading = useLoad(async (signal) => (sql === null ? null : timedSql(sql, signal)), [sql, attempt]);
  const { error } = loading;
  const isRunning = sql !== null && loading.isPending;
  const answer = sql === null || isRunning ? undefined : loading.data;

  function run(text = editor?.text() ?? ""): void {
    if (text.trim() === "") return;
    settleEdit(queryNow(), text);
    setParams({ q: text });
    setAttempt((count) => count + 1);
  }
  useLayoutEffect(() => {
    const made: Editor | undefined = library.data?.createEditor(host.current as HTMLElement, textFor(queryNow()), {
      onEdit: (text) => keepEdit(queryNow(), text),
      onRun: () => run(made?.text()),
    });
    setEditor(made);
    return made?.destroy;
  }, [library.data]);
  useLayoutEffect(() => editor?.show(textFor(sql)), [editor, sql]);
  useEffect(() => {
    const place = error instanceof ApiError && editor?.text() === sql ? error.place : undefined;
    editor?.mark(error && place && { ...place, message: error.message.split("\n")[0] });
  }, [editor, error]);
  return (
    <div class="view filling">
      <Heading title="SQL" about="One SELECT, in DuckDB's dialect. It can read any table, and changes nothing." />
      <div class="sql">
        <div class="stack">
          <section class="card editor">
            <div class="editor-frame">
              <div ref={host} />
            </div>
            <Failure error={library.error} onRetry={() => location.reload()} />
            <div class="toolbar">
              <Button kind="primary" icon="play" isBusy={isRunning} onClick={() => run()}>
                Run
              </Button>
              {isRunning ? <Button onClick={() => setParams({ q: undefined })}>Cancel</Button> : <kbd>Ctrl+Enter</kbd>}
              <span class="muted push" role="status">
                {answer && describe(answer)}
              </span>
              {answer && sql && (
                <DownloadMenu name="query" source={{ sql }} about={`All ${counted(answer.totalRowCount, "row")}.`} />
              )}
            </div>
          </section>
          <section class="card pane" aria-label="Result">
            <Failure error={withoutExcerpt(error)} />
            {isRunning && <Spinner>Running…</Spinner>}
            {answer && sql && (
              <RowsOrPlot sql={sql} result={answer}>
                <ResultGrid answer={answer} />
              </RowsOrPlot>
            )}
            {sql === null && (
              <Empty icon="sql" title="Results appear here">
                <p>Write a query, or pick a table to start from.</p>
              </Empty>
            )}
          </section>
        </div>
        <Names onPick={(name) => editor?.insert(name)} />
      </div>
    </div>
  );
}
