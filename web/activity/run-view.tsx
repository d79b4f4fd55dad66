import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RoutineList, Run } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import { useChanges } from "../http/changes.ts";
import { mayChange } from "../http/client.ts";
import { downloadOriginal, sizeOfOriginal } from "../http/downloads.ts";
import type { ReadOptions } from "../http/lessons.ts";
import { getRun, listRoutines } from "../http/runs.ts";
import { summariesOf } from "../http/tables.ts";
import { Button } from "../kit/button.tsx";
import { useAction, useLoad } from "../kit/load.ts";
import { Heading } from "../kit/page.tsx";
import { href, route } from "../kit/route.ts";
import { Empty, Failure, Loaded } from "../kit/states.tsx";
import { Draft, draftIn } from "../reading/draft.ts";
import { Reading } from "../reading/reading.tsx";
import { RunEntry } from "./run-entry.tsx";

const LONGEST_UNASKED_MS = 5000;
const SMALL_FILE_BYTES = 1_000_000;

const MISSING = (
  <Empty icon="activity" title="There is no such run">
    <p>
      Only the last few runs of a file are kept. <a href={href([])}>See the latest</a>
    </p>
  </Empty>
);

/** To show how a file is read, all of it is read again. If that is slow, or starts a program, it waits to be asked for. */
async function isShownUnasked(run: Run, { routines }: RoutineList, signal: AbortSignal): Promise<boolean> {
  const { routine, startedAt, finishedAt, fileId } = run;
  if (!finishedAt || routines.some(({ name, runsProgram }) => name === routine && runsProgram)) return false;
  if (Date.parse(finishedAt) - Date.parse(startedAt ?? finishedAt) <= LONGEST_UNASKED_MS) return true;
  // A small file's run was slow only because the server was starting or busy.
  return (await sizeOfOriginal(fileId, signal)) <= SMALL_FILE_BYTES;
}

export function RunView({ id }: { id: string }): VNode {
  const { params } = route.use();
  const action = useAction();
  const [isAsked, setAsked] = useState(false);
  const [taught, setTaught] = useState<ReadOptions>();
  const mayTeach = mayChange.use();
  const loading = useLoad(async (signal) => {
    const [run, routines] = await Promise.all([getRun(id, signal), listRoutines(signal)]);
    const isUnasked = await isShownUnasked(run, routines, signal);
    return { run, isUnasked, tables: await summariesOf(run.tableIds, signal) };
  }, id);
  useChanges(loading.refresh);
  const isWanted = isAsked || taught !== undefined || params.has("options") || params.has("focus");
  const savedCount = params.get("saved");
  return (
    <div class="view run-view">
      <Loaded from={loading} missing={MISSING}>
        {({ run, isUnasked, tables }) => (
          <>
            <Heading
              title={`Run ${run.id}`}
              parent={{ title: "Activity", path: [] }}
              about={!run.latest && <a href={href([], { file: run.file })}>This file has a later run</a>}
            >
              <Button icon="download" onClick={() => action.run(() => downloadOriginal(run.fileId))}>
                Original file
              </Button>
            </Heading>
            <Failure error={action.error} />
            {savedCount !== null && (
              <p class="note good cause" role="status">
                Saved, and {counted(Number(savedCount), "file")} read again.
              </p>
            )}
            <ul class="card">
              <RunEntry run={run} tables={tables} draft={new Draft(draftIn(params), taught)} isWhole />
            </ul>
            {mayTeach && (isWanted || isUnasked) && <Reading run={run} onTaught={setTaught} />}
            {mayTeach && run.finishedAt && !isWanted && !isUnasked && (
              <div>
                <Button onClick={() => setAsked(true)}>Show how the file is read</Button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
