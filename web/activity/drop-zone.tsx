import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { RoutineList } from "../../api/page/types.ts";
import { mayChange } from "../http/client.ts";
import { Button } from "../kit/button.tsx";
import { Icon } from "../kit/icon.tsx";
import { uploadDropped, uploadFiles } from "./uploads.ts";

/** The whole window takes files, in every view. A browser would otherwise leave the page to show a dropped file. */
export function DropTarget(): VNode | null {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    function onDrag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (!mayChange.get()) return;
      setOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type !== "drop") return;
      uploadDropped(event.dataTransfer);
    }
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return isOver ? <div class="drop-overlay">Drop to upload</div> : null;
}

export function DropZone({ routines }: { routines?: RoutineList["routines"] }): VNode | null {
  const input = useRef<HTMLInputElement>(null);
  if (!mayChange.use()) return null;
  const folders = [...new Set(routines?.flatMap(({ watch }) => watch ?? []))];
  const takesUploads = routines?.some(({ upload }) => upload) ?? true;
  function onChosen({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    uploadFiles([...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  }
  return (
    <section class="drop-zone" aria-label="Add files">
      <Icon name="upload" />
      <div>
        <h2>{takesUploads ? "Drop files here" : "No routine takes uploads"}</h2>
        <p class="muted">
          {takesUploads
            ? "CSV and instrument exports, workbooks, TDMS, JSON, Parquet or test reports."
            : "To drop files on this page, set “upload: true” on a routine in tabledrop.yaml."}
          {folders.length > 0 && " Or save them in a watched folder:"}
        </p>
        {folders.length > 0 && (
          <ul class="chips" aria-label="Watched folders">
            {folders.map((folder) => (
              <li key={folder} class="folder">
                <Icon name="folder" />
                <code>{folder}</code>
              </li>
            ))}
          </ul>
        )}
      </div>
      {takesUploads && (
        <Button kind="primary" onClick={() => input.current?.click()}>
          Choose files
        </Button>
      )}
      <input ref={input} type="file" multiple hidden onChange={onChosen} />
    </section>
  );
}
