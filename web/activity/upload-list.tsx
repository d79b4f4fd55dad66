import type { ComponentChildren, VNode } from "preact";
import { counted } from "../../table/errors.ts";
import { Button } from "../kit/button.tsx";
import { Icon, type IconName } from "../kit/icon.tsx";
import { href } from "../kit/route.ts";
import { dismiss, sendAgain, type Upload, uploads } from "./uploads.ts";

/** A folder may bring thousands. */
const MOST_NAMED = 5;

interface RowProps {
  of: readonly Upload[];
  icon: IconName;
  tone?: string;
  /** The words on the button that sends them, if they can be sent. */
  verb?: string;
  closeLabel?: string;
  children: ComponentChildren;
}

function Row({ of, icon, tone = "", verb, closeLabel = "Dismiss", children }: RowProps): VNode | null {
  if (of.length === 0) return null;
  return (
    <li class={`entry ${tone}`}>
      <Icon name={icon} />
      <div class="entry-text">{children}</div>
      {verb && (
        <Button icon="upload" onClick={() => sendAgain(of)}>
          {verb}
        </Button>
      )}
      <Button kind="quiet" icon="close" label={closeLabel} onClick={() => dismiss(of)} />
    </li>
  );
}

/** The first few names, each a link to its run if it has one. */
function Names({ of }: { of: readonly Upload[] }): VNode {
  return (
    <p class="facts">
      {of.slice(0, MOST_NAMED).map(({ id, name, runId }) => (
        <span key={id}>{runId ? <a href={href(["runs", runId])}>{name}</a> : name}</span>
      ))}
      {of.length > MOST_NAMED && <span>…</span>}
    </p>
  );
}

export function UploadList(): VNode | null {
  const all = uploads.use();
  const [sending, waiting, failed, ignored, repeats] = ["sending", "waiting", "failed", "ignored", "repeat"].map(
    (wanted) => all.filter(({ state }) => state === wanted),
  );
  if (all.length === 0) return null;
  return (
    <ul class="card" aria-label="Uploads">
      {sending.map((upload) => (
        <Row key={upload.id} of={[upload]} icon="upload" tone="accent" closeLabel="Cancel the upload">
          <strong>{upload.name}</strong> <span class="muted">{Math.floor((upload.fraction ?? 0) * 100)}%</span>
          <progress value={upload.fraction} aria-label={`Uploading ${upload.name}`} />
        </Row>
      ))}
      <Row of={waiting} icon="waiting" closeLabel="Cancel the waiting uploads">
        <span class="muted">{counted(waiting.length, "more file")} to upload</span>
      </Row>
      <Row of={failed.length > 1 ? failed : []} icon="failed" tone="bad" verb="Send all again" closeLabel="Dismiss all">
        <strong>{counted(failed.length, "upload")} failed</strong>
      </Row>
      {failed.slice(0, MOST_NAMED).map((upload) => (
        <Row key={upload.id} of={[upload]} icon="failed" tone="bad" verb="Send again">
          <strong>{upload.name}</strong>
          <p role="alert">Not uploaded. {upload.error}</p>
        </Row>
      ))}
      <Row of={repeats} icon="ok">
        {counted(repeats.length, "file")} had been uploaded before, so no rows were added.
        <Names of={repeats} />
      </Row>
      <Row of={ignored} icon="info" verb="Upload anyway">
        {counted(ignored.length, "temporary or system file")} left out, as in a watched folder.
        <Names of={ignored} />
      </Row>
    </ul>
  );
}
