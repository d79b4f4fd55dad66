import type { VNode } from "preact";
import type { DownloadRequest } from "../../api/page/types.ts";
import { download } from "../http/downloads.ts";
import { Button } from "./button.tsx";
import { useAction } from "./load.ts";
import { Popover } from "./popover.tsx";
import { Failure, Spinner } from "./states.tsx";
import { createStore } from "./store.ts";
import { OWN_ZONE } from "./zone.ts";

const inOwnZone = createStore(false);

const FORMATS = [
  { format: "csv", title: "CSV", about: "Text, for any program" },
  { format: "xlsx", title: "Excel (xlsx)", about: "Slow for millions of rows" },
  { format: "parquet", title: "Parquet", about: "Typed and small, for pandas or polars" },
] as const;

/** `about` says which rows the file will hold. */
export function DownloadMenu({ about, ...request }: Omit<DownloadRequest, "format"> & { about: string }): VNode {
  const action = useAction();
  const timeZone = inOwnZone.use() ? OWN_ZONE : undefined;
  return (
    <Popover label="Download" icon={action.error ? "failed" : "download"} isBusy={action.isBusy}>
      {(close) => (
        <div class="menu">
          <p class="muted">{about}</p>
          {FORMATS.map(({ format, title, about }) => (
            <button
              key={format}
              type="button"
              aria-disabled={action.isBusy}
              onClick={() => action.run((signal) => download({ ...request, format, timeZone }, signal).then(close))}
            >
              <strong>{title}</strong> <span class="muted">{about}</span>
            </button>
          ))}
          {OWN_ZONE !== "UTC" && (
            <label class="choice">
              <input
                type="checkbox"
                checked={timeZone !== undefined}
                onChange={({ currentTarget }) => inOwnZone.set(currentTarget.checked)}
              />
              Times in {OWN_ZONE}, not UTC
            </label>
          )}
          {action.isBusy && (
            <Spinner>
              Preparing the file… <Button onClick={action.cancel}>Cancel</Button>
            </Spinner>
          )}
          <Failure error={action.error} />
        </div>
      )}
    </Popover>
  );
}
