import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Run, Trial } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import { FaultNote, Findings, problemOf } from "../activity/notes.tsx";
import { ApiError } from "../http/client.ts";
import { type ReadOptions, tryOptions } from "../http/lessons.ts";
import { Button } from "../kit/button.tsx";
import { Icon } from "../kit/icon.tsx";
import { useLoad } from "../kit/load.ts";
import { route, setParams } from "../kit/route.ts";
import { Failure, Spinner } from "../kit/states.tsx";
import { Draft, draftIn, draftParams } from "./draft.ts";
import { LessonList, OptionList, SaveDialog } from "./lessons.tsx";
import { LinesPane } from "./lines-pane.tsx";
import { ResultPane } from "./result-pane.tsx";
import { Settings } from "./settings.tsx";

const PREVIEW_ROWS = 100;

function Outcome({ run, trial, draft }: { run: Run; trial: Trial; draft: Draft }): VNode {
  const { fault, findings, rejectCount } = trial;
  return (
    <section class="card padded outcome" aria-label="With these changes">
      <h2>
        With these changes
        {fault ? ", the file fails" : findings.length + rejectCount > 0 ? "" : ", there is no finding"}
      </h2>
      <FaultNote runId={run.id} fault={fault} draft={draft} />
      {!fault && rejectCount > 0 && <p class="note warn cause">{counted(rejectCount, "bad row")} would be set aside</p>}
      <Findings runId={run.id} findings={findings} draft={draft} isWhole />
    </section>
  );
}

/** A choice elsewhere names the control to go to, which is there only once the file has been read. */
function useFocusParam(focus: string | null, isReady: boolean): void {
  useEffect(() => {
    if (focus === null || !isReady) return;
    document.querySelector(".reading")?.scrollIntoView();
    document.getElementById(`read-${focus}`)?.focus();
    setParams({ focus: undefined }, "replace");
  }, [focus, isReady]);
}

/** The file's own lines beside the tables that they become, and the means to correct that. */
export function Reading({ run, onTaught }: { run: Run; onTaught(taught: ReadOptions): void }): VNode {
  const { params } = route.use();
  const [isSaving, setSaving] = useState(false);
  const own = draftIn(params);
  const loading = useLoad(async (signal) => ({ own, trial: await tryOptions(run.id, own, PREVIEW_ROWS, signal) }), own);
  // The controls stay when an option is refused, so that it can be taken back.
  const last = useRef(loading.data);
  last.current = loading.data ?? last.current;
  const { trial, own: answered = {} } = last.current ?? {};
  const draft = new Draft(own, trial?.taught);
  useEffect(() => trial && onTaught(trial.taught), [trial]);
  useFocusParam(params.get("focus"), trial !== undefined);

  // The file may be gone, or be read by a program. That is no failure of anything that the user did.
  if (!trial && draft.isEmpty && loading.error instanceof ApiError && loading.error.status < 500)
    return <p class="muted">The file's lines cannot be shown. {loading.error.message.split("\n")[0]}</p>;

  const part = params.get("part") ?? trial?.lines?.[0]?.part ?? trial?.fault?.part;
  const names = new Set(trial?.lines?.flatMap((each) => (each.part === part && each.table) || []));
  const hasParts = trial?.lines?.some((each) => each.part !== undefined);
  const withLines = new Set(trial?.lines?.map(({ table }) => table));
  const tables = trial?.tables.filter(({ name }) => !hasParts || names.has(name) || !withLines.has(name)) ?? [];
  const shown = tables.find(({ name }) => name === params.get("table")) ?? tables[0];
  return (
    <section class="reading stack" aria-label="How the file is read" aria-busy={loading.isPending}>
      <header>
        <h2>How the file is read</h2>
        <p class="muted">Select a line and say what it is, or change a setting. Nothing is stored until you save.</p>
      </header>
      {trial && <Settings draft={draft} trial={trial} shown={shown} />}
      <Failure error={loading.error} onRetry={loading.refresh} />
      {!trial && !loading.error && <Spinner>Reading the file…</Spinner>}
      {trial && (
        <>
          <div class="reading-panes">
            <LinesPane key={part} runId={run.id} draft={draft} trial={trial} part={part} />
            <ResultPane
              tables={tables}
              shown={shown}
              answered={new Draft(answered, trial.taught)}
              draft={draft}
              badRowCount={trial.rejectCount}
              mayEdit={!trial.fixed.includes("columnEdits")}
            />
          </div>
          {!draft.isEmpty && <Outcome run={run} trial={trial} draft={draft} />}
          <LessonList run={run} lessons={trial.lessons} />
        </>
      )}
      {!draft.isEmpty && (
        <footer class={`card save-bar ${trial?.fault ? "bad" : ""}`}>
          <Icon name={loading.isPending ? "busy" : trial?.fault || loading.error ? "failed" : "info"} />
          <p class="clipped">
            {trial?.fault && !loading.isPending ? (
              `The file would fail. ${problemOf(trial.fault)}`
            ) : (
              <>
                Not saved: <OptionList options={own} />
              </>
            )}
          </p>
          <Button onClick={() => setParams(draftParams({}))}>Discard</Button>
          <Button
            kind="primary"
            disabled={loading.isPending || !loading.data || Boolean(trial?.fault)}
            onClick={() => setSaving(true)}
          >
            Save…
          </Button>
        </footer>
      )}
      {isSaving && trial && <SaveDialog run={run} draft={draft} trial={trial} onClose={() => setSaving(false)} />}
    </section>
  );
}
