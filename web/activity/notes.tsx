// What a run has to say: why it failed, its findings, and the rows that it set aside.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Run } from "../../api/page/types.ts";
import { counted, describeProblem, type Fault, type Finding, quote } from "../../table/errors.ts";
import { listRejects } from "../http/runs.ts";
import { Button } from "../kit/button.tsx";
import { Icon } from "../kit/icon.tsx";
import { useLoad } from "../kit/load.ts";
import { href } from "../kit/route.ts";
import { Loaded } from "../kit/states.tsx";
import { grouped, sentence } from "../kit/text.tsx";
import { Choices } from "../reading/choices.tsx";
import type { Draft } from "../reading/draft.ts";

const SHOWN_IN_A_LIST = 3;
const REJECTS_PER_PAGE = 100;

/** The page has buttons for this. */
const COMMAND = / `tabledrop teach [^`]*` sets it for such files\.$/;

interface Props {
  runId: string;
  /** On the run's own page. In a list, the first few stand for the rest. */
  isWhole?: boolean;
  /** The corrections that a choice adds to. */
  draft?: Draft;
}

function SourceLine({ line, text, value }: { line?: number; text: string; value?: string }): VNode {
  const at = value ? text.indexOf(value) : -1;
  // If the value stands in the line twice, nothing says which is the offending one.
  const isFound = value && at >= 0 && at === text.lastIndexOf(value);
  return (
    <pre class="source-line">
      {line !== undefined && <span class="line-number">{line}</span>}
      <code>
        {isFound ? [text.slice(0, at), <mark key="value">{value}</mark>, text.slice(at + value.length)] : text}
      </code>
    </pre>
  );
}

/** Without the file's name, which stands above it. */
export function problemOf(fault: Fault): string {
  return sentence(describeProblem({ ...fault, file: undefined }));
}

export function FaultNote({
  runId,
  draft,
  fault,
  isRetrying,
}: Props & { fault: Run["fault"]; isRetrying?: boolean }): VNode | null {
  if (!fault) return null;
  return (
    <div class="note bad">
      {isRetrying && <p>The last try did not get through.</p>}
      {[fault, ...(fault.others ?? [])].map((problem) => (
        <div key={describeProblem(problem)}>
          <p class="cause">{problemOf(problem)}</p>
          {problem.text !== undefined && <SourceLine {...problem} text={problem.text} />}
        </div>
      ))}
      {fault.fix && (
        <p>
          <strong>Fix:</strong> {fault.fix.replace(COMMAND, "")}
        </p>
      )}
      <Choices runId={runId} draft={draft} doubt={{ ...fault, message: fault.fix ?? "" }} />
    </div>
  );
}

function placeOf({ line, column }: Finding): string {
  const parts = [line !== undefined && `line ${line}`, column !== undefined && `column ${quote(column)}`];
  return sentence(parts.filter(Boolean).join(", "));
}

export function Findings({ runId, draft, findings, isWhole }: Props & Pick<Run, "findings">): VNode | null {
  const shown = isWhole ? findings : findings.slice(0, SHOWN_IN_A_LIST);
  if (findings.length === 0) return null;
  return (
    <ul class="findings" aria-label="Findings">
      {shown.map((finding) => (
        <li key={JSON.stringify(finding)}>
          <Icon name="warning" />
          <div>
            {placeOf(finding) && <span class="place">{placeOf(finding)}:</span>} {finding.message.replace(COMMAND, "")}
            <Choices runId={runId} draft={draft} doubt={finding} />
          </div>
        </li>
      ))}
      {shown.length < findings.length && (
        <li>
          <a href={href(["runs", runId])}>See all {counted(findings.length, "finding")}</a>
        </li>
      )}
    </ul>
  );
}

export function Rejects({ runId: id, rejectCount, isWhole }: Props & Pick<Run, "rejectCount">): VNode {
  const [skip, setSkip] = useState(0);
  const take = isWhole ? REJECTS_PER_PAGE : SHOWN_IN_A_LIST;
  const loading = useLoad((signal) => listRejects(id, skip, take, signal), [id, skip]);
  const hasMore = rejectCount > take;
  return (
    <div class="note warn">
      <p class="cause">{counted(rejectCount, "row")} rejected, and left out of the table</p>
      <Loaded from={loading}>
        {({ rejects }) =>
          rejects.map((reject) => (
            <div key={JSON.stringify(reject)}>
              <p>{reject.part === undefined ? sentence(reject.reason) : `${reject.part}: ${reject.reason}`}</p>
              <SourceLine {...reject} />
            </div>
          ))
        }
      </Loaded>
      {hasMore && !isWhole && <a href={href(["runs", id])}>See all the rejected rows</a>}
      {hasMore && isWhole && (
        <div class="pager">
          {grouped(skip + 1)} to {grouped(Math.min(skip + take, rejectCount))}
          <Button disabled={skip === 0} onClick={() => setSkip(skip - take)}>
            Previous
          </Button>
          <Button disabled={skip + take >= rejectCount} onClick={() => setSkip(skip + take)}>
            Next
          </Button>
        </div>
      )}
    </div>
  );
}
