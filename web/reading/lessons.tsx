// Saving the draft as a lesson, and taking one back.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { LessonSummary, Run, Trial } from "../../api/page/types.ts";
import { forgetLesson, type ReadOptions, teach } from "../http/lessons.ts";
import { retryRun } from "../http/runs.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { go, href, route } from "../kit/route.ts";
import { grouped } from "../kit/text.tsx";
import type { Draft } from "./draft.ts";
import { lineAmongRows } from "./marks.ts";

/** As `tabledrop teach` takes them. */
export function OptionList({ options }: { options: ReadOptions | LessonSummary["options"] }): VNode {
  return (
    <code class="option-list">
      {Object.entries(options)
        .map(
          ([key, value]) =>
            `${key}=${typeof value === "string" && /^[\w/:+-]+$/.test(value) ? value : JSON.stringify(value)}`,
        )
        .join(" ")}
    </code>
  );
}

/** Goes to the file's new run, on the same sheet. A lesson passes over a file that was undone or dismissed, so that one is retried. */
async function showOutcome(run: Run, runs: Run[]): Promise<void> {
  const own = runs.find(({ fileId }) => fileId === run.fileId) ?? runs.findLast(({ file }) => file === run.file);
  const { id } = own ?? (await retryRun(run.id));
  const part = route.get().params.get("part") ?? undefined;
  go(href(["runs", id], { saved: String(runs.length + Number(!own)), part }));
}

export function SaveDialog({
  run,
  draft,
  trial,
  onClose,
}: {
  run: Run;
  draft: Draft;
  trial: Trial;
  onClose(): void;
}): VNode {
  const line = lineAmongRows(draft.own, trial.lines ?? []);
  const [isOnly, setOnly] = useState(line !== undefined);
  const datasets =
    trial.datasets.length > 0 ? `The files of the dataset ${trial.datasets.join(" and ")}` : "Such files";
  const save = async (signal: AbortSignal): Promise<void> =>
    showOutcome(run, await teach(run.id, draft.own, isOnly, signal));
  return (
    <Dialog title="Save this reading" verb="Save" onSubmit={save} onClose={onClose}>
      <OptionList options={draft.own} />
      <fieldset>
        <label class="choice">
          <input type="radio" name="scope" checked={!isOnly} onChange={() => setOnly(false)} />
          <span>
            For all files of this kind
            <small>{datasets} are read again now, also those that failed. Later ones are read this way.</small>
          </span>
        </label>
        <label class="choice">
          <input type="radio" name="scope" checked={isOnly} onChange={() => setOnly(true)} />
          <span>
            Only for {run.file}
            <small>And for its later versions.</small>
          </span>
        </label>
      </fieldset>
      {line !== undefined && !isOnly && (
        <p class="note warn" role="alert">
          Line {grouped(line)} is marked by its number. A file that has more rows than this one would lose some.
        </p>
      )}
    </Dialog>
  );
}

export function LessonList({ run, lessons }: { run: Run; lessons: LessonSummary[] }): VNode | null {
  const [asked, setAsked] = useState<LessonSummary>();
  if (lessons.length === 0) return null;
  return (
    <>
      <ul class="card" aria-label="Lessons">
        {lessons.map((lesson) => (
          <li key={lesson.id} class="entry">
            <div class="entry-text">
              <OptionList options={lesson.options} />
              <p class="facts">
                Taught {lesson.only ? "only for" : "for files like"} {lesson.file}
              </p>
            </div>
            <Button kind="quiet" icon="undo" onClick={() => setAsked(lesson)}>
              Forget
            </Button>
          </li>
        ))}
      </ul>
      {asked && (
        <Dialog
          title="Forget this lesson?"
          verb="Forget"
          isDestructive
          onSubmit={async (signal) => showOutcome(run, await forgetLesson(asked.id, signal))}
          onClose={() => setAsked(undefined)}
        >
          <OptionList options={asked.options} />
          <p>Its files are read again without it. One that cannot be read so keeps its rows.</p>
        </Dialog>
      )}
    </>
  );
}
