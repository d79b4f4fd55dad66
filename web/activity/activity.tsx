import type { VNode } from "preact";
import type { RoutineList } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import { useChanges } from "../http/changes.ts";
import { listRoutines, listRuns, retryFailed } from "../http/runs.ts";
import { summariesOf } from "../http/tables.ts";
import { Button } from "../kit/button.tsx";
import { Icon } from "../kit/icon.tsx";
import { useAction, useLive, useLoad } from "../kit/load.ts";
import { Heading, Pager, pageToken, SearchBox, Tabs } from "../kit/page.tsx";
import { href, route } from "../kit/route.ts";
import { Empty, Failure, Loaded } from "../kit/states.tsx";
import { grouped, When } from "../kit/text.tsx";
import { Arrivals } from "./arrivals.tsx";
import { DropZone } from "./drop-zone.tsx";
import { RunEntry, shownTableIds } from "./run-entry.tsx";
import { UploadList } from "./upload-list.tsx";

const PAGE_SIZE = 50;
const WAITING_SHOWN = 5;
const NOTHING: Record<string, string> = { failed: "Nothing has failed", findings: "No file has findings" };

function WaitingFiles({ waiting }: Pick<RoutineList, "waiting">): VNode {
  return (
    <ul class="card" aria-label="Waiting files">
      {waiting.slice(0, WAITING_SHOWN).map(({ file, reason, since }) => (
        <li key={file + since} class="entry warn">
          <Icon name="waiting" />
          <div class="entry-text">
            <strong>{file}</strong>
            <p class="facts">
              <span>
                Waiting since <When time={since} />
              </span>
              <span>{reason}</span>
            </p>
          </div>
        </li>
      ))}
      {waiting.length > WAITING_SHOWN && (
        <li class="entry muted">{counted(waiting.length - WAITING_SHOWN, "more file")}</li>
      )}
    </ul>
  );
}

function NoRuns({ file, status }: { file?: string; status?: string }): VNode {
  if (file) return <Empty icon="search" title={`No file ${status ? "here " : ""}has that in its name`} />;
  if (status) return <Empty icon="ok" title={NOTHING[status] ?? "Nothing is in progress"} />;
  return (
    <Empty icon="activity" title="No files yet">
      <p>Add one above. It becomes a typed table, and this list shows what happened to it.</p>
    </Empty>
  );
}

export function Activity(): VNode {
  const { params } = route.use();
  const [file, status] = ["file", "status"].map((name) => params.get(name) ?? undefined);
  const kind = status === "findings" ? { hasFindings: "true" } : { status };
  const query = { file, ...kind, latest: "true", continuationToken: pageToken(params) };
  const setup = useLive(listRoutines, null).data;
  const action = useAction();
  const loading = useLoad(async (signal) => {
    const [page, failed] = await Promise.all([
      listRuns(query, PAGE_SIZE, signal),
      listRuns({ file, status: "failed", latest: "true" }, 0, signal),
    ]);
    const tableIds = page.runs.flatMap((run) => shownTableIds(run, false));
    return { ...page, failedCount: failed.totalCount, tables: await summariesOf(tableIds, signal) };
  }, query);
  useChanges(loading.refresh);

  const failedCount = loading.data?.failedCount ?? 0;
  const tabs = [
    { title: "All files", shows: undefined },
    { title: "In progress", shows: "queued,running" },
    { title: "With findings", shows: "findings" },
    { title: failedCount > 0 ? `Failed (${grouped(failedCount)})` : "Failed", shows: "failed" },
  ].map(({ title, shows }) => ({ title, url: href([], { status: shows, file }), isOpen: shows === status }));
  return (
    <div class="view">
      <Heading title="Activity" />
      <Failure error={setup?.configError ? new Error(setup.configError) : undefined} />
      <DropZone routines={setup?.routines} />
      <UploadList />
      {setup && setup.waiting.length > 0 && <WaitingFiles waiting={setup.waiting} />}
      <Arrivals />
      <div class="tab-bar">
        <Tabs label="Runs to show" tabs={tabs} />
        <search class="toolbar">
          {status === "failed" && failedCount > 1 && (
            <Button changes icon="retry" isBusy={action.isBusy} onClick={() => action.run(() => retryFailed(file))}>
              Retry {file ? "these" : "all"} {grouped(failedCount)}
            </Button>
          )}
          <SearchBox param="file" label="Search by file name" />
        </search>
      </div>
      <Failure error={action.error} />
      <Loaded from={loading}>
        {({ runs, tables, continuationToken }) => (
          <>
            {runs.length === 0 ? (
              <div class="card">
                <NoRuns file={file} status={status} />
              </div>
            ) : (
              <ul class="card" aria-label="Runs">
                {runs.map((run) => (
                  <RunEntry key={run.id} run={run} tables={tables} />
                ))}
              </ul>
            )}
            <Pager next={continuationToken} />
          </>
        )}
      </Loaded>
    </div>
  );
}
