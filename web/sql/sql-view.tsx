import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { SqlResult } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import { cellsOf } from "../grid/cells.ts";
import { Grid } from "../grid/grid.tsx";
import { post } from "../http/client.ts";
import { Button } from "../kit/button.tsx";
import { DownloadMenu } from "../kit/download.tsx";
import { useLoad, useOnChange } from "../kit/load.ts";
import { Heading } from "../kit/page.tsx";
import { route, setParams } from "../kit/route.ts";
import { Empty, Failure, Spinner } from "../kit/states.tsx";
import { createStore } from "../kit/store.ts";
import { duration, grouped } from "../kit/text.tsx";
import { RowsOrPlot } from "../plot/sql-result.tsx";
import { Names } from "./names.tsx";

/** What was typed stays while the user looks at another view. */
const typedSql = createStore("");

type Answer = SqlResult & { took: number };

async function runSql(sql: string, signal: AbortSignal): Promise<Answer> {
  const start = performance.now();
  return { ...(await post<SqlResult>("/api/v1/sql", { sql }, signal)), took: performance.now() - start };
}

function ResultGrid({ answer: { frame, dataTypes } }: { answer: Answer }): VNode {
  const columns = useMemo(
    () => frame.columns.map((name, at) => ({ name, dataType: dataTypes[at] })),
    [frame, dataTypes],
  );
  return <Grid columns={columns} cells={useMemo(() => cellsOf(frame), [frame])} />;
}

function describe({ frame: { data }, totalRowCount, took }: Answer): string {
  const part = data.length < totalRowCount ? `The first ${grouped(data.length)} of ` : "";
  return `${part}${counted(totalRowCount, "row")} in ${duration(took)}`;
}

export function SqlView(): VNode {
  const sql = route.use().params.get("q");
  const editor = useRef<HTMLTextAreaElement>(null);
  const [attempt, setAttempt] = useState(() => {
    if (sql !== null) typedSql.set(sql);
    return 0;
  });
  const text = typedSql.use();
  useOnChange(sql, () => sql !== null && typedSql.set(sql));
  const loading = useLoad(async (signal) => (sql === null ? null : runSql(sql, signal)), [sql, attempt]);
  const isRunning = sql !== null && loading.isPending;
  const answer = sql === null || isRunning ? undefined : loading.data;

  function run(): void {
    if (text.trim() === "") return;
    setParams({ q: text });
    setAttempt(attempt + 1);
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  }
  function insert(name: string): void {
    const area = editor.current as HTMLTextAreaElement;
    area.setRangeText(
      text.trim() === "" ? `SELECT * FROM ${name} LIMIT 100` : name,
      area.selectionStart,
      area.selectionEnd,
      "end",
    );
    typedSql.set(area.value);
    area.focus();
  }
  return (
    <div class="view filling">
      <Heading title="SQL" about="One SELECT, in DuckDB's dialect. It can read any table, and changes nothing." />
      <div class="sql">
        <div class="stack">
          <section class="card editor">
            <textarea
              ref={editor}
              aria-label="SQL"
              spellcheck={false}
              placeholder={'SELECT state, avg(voltage) FROM "burn-in" GROUP BY state'}
              value={text}
              onInput={({ currentTarget }) => typedSql.set(currentTarget.value)}
              onKeyDown={onKeyDown}
            />
            <div class="toolbar">
              <Button kind="primary" icon="play" isBusy={isRunning} onClick={run}>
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
            <Failure error={loading.error} />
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
        <Names onPick={insert} />
      </div>
    </div>
  );
}
