import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { clip } from "../../table/errors.ts";
import type { Plot } from "../../table/plot.ts";
import { listDatasets } from "../http/datasets.ts";
import { modifyPanel, pinPanel } from "../http/panels.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { TextField } from "../kit/fields.tsx";
import { useAction, useLoad } from "../kit/load.ts";
import { go, href, route } from "../kit/route.ts";
import { Failure } from "../kit/states.tsx";
import { datasetIn, type Plottable } from "./plottable.ts";

export const LONGEST_TITLE = 200;

interface Props {
  plottable: Plottable;
  plot: Plot;
}

/** A zoom on times takes the place of the window that it was made in. */
function asPinned(plot: Plot): Plot {
  return plot.zoom && plot.kind !== "histogram" && !plot.isAligned ? { ...plot, lastMs: undefined } : plot;
}

/** A panel that goes on in later files must not bear the name of the first. */
function sharedName(search: string | undefined, dataset: string): string {
  return search?.replace(/^[\s_.-]+|[\s_.-]+$/g, "") || dataset;
}

function titleOf(name: string, { y, kind = "curves" }: Plot): string {
  return clip(`${name}: ${kind === "curves" ? "" : `${kind} of `}${y.join(", ")}`, LONGEST_TITLE);
}

function promiseOf({ plottable: { source }, plot }: Props): string {
  if (source.sql !== undefined) return "The panel runs its query again every half minute.";
  if (plot.zoom) return "The panel stays on this zoom. Reset it first if the panel is to follow new rows.";
  if (plot.files) return "The panel stays on the ticked files. Untick them first if it is to take in new files.";
  const followed = datasetIn(source) === undefined ? "rows" : "rows and files";
  return `The panel keeps these columns and filters, and follows new ${followed}.`;
}

function PinDialog({ plottable, plot, onClose }: Props & { onClose: () => void }): VNode {
  const { source, name } = plottable;
  const table = datasetIn(source) === undefined ? source.tableId : undefined;
  const [typedTitle, setTitle] = useState<string>();
  const [follows, setFollows] = useState(plot.lastMs !== undefined);
  const [search, setSearch] = useState<string>();
  const [dataset] = useLoad(async (signal) => (table ? listDatasets({ table }, signal) : []), table).data ?? [];
  const title =
    typedTitle ?? titleOf(dataset && follows ? sharedName(search ?? dataset.successors, dataset.name) : name, plot);
  async function pin(): Promise<void> {
    // Until it is known whether there is a dataset, the server's default is the box's.
    await pinPanel({
      ...source,
      title,
      follows: dataset && follows,
      plot: dataset && follows ? { ...plot, search } : plot,
    });
    go(href(["dashboard"]));
  }
  return (
    <Dialog title="Pin to the dashboard" verb="Pin" onSubmit={pin} onClose={onClose}>
      <TextField label="Title" required maxLength={LONGEST_TITLE} value={title} onInput={setTitle} />
      {dataset && (
        <label class="choice">
          <input type="checkbox" checked={follows} onChange={() => setFollows(!follows)} />
          <span>
            Go on with the other files of the dataset {dataset.name}
            <small>Otherwise the panel stops when its logger starts a new file.</small>
          </span>
        </label>
      )}
      {dataset && follows && (
        <TextField label="Only files whose names contain" value={search ?? dataset.successors} onInput={setSearch} />
      )}
      <p class="muted">{promiseOf({ plottable, plot })} Everyone who opens the page sees it.</p>
    </Dialog>
  );
}

/** Pins a plot. If the view was opened to edit a panel, it also saves the plot as that one. */
export function PinButtons({ plottable, plot: shown }: Props): VNode {
  const panel = route.use().params.get("panel");
  const [isAsking, setAsking] = useState(false);
  const action = useAction();
  const plot = asPinned(shown);
  async function save(id: string): Promise<void> {
    await modifyPanel(id, { content: { ...plottable.source, plot } });
    go(href(["dashboard"]));
  }
  return (
    <>
      <Button changes icon="pin" onClick={() => setAsking(true)}>
        {panel === null ? "Pin to dashboard" : "Pin as a new panel"}
      </Button>
      {panel !== null && (
        <Button changes kind="primary" isBusy={action.isBusy} onClick={() => action.run(() => save(panel))}>
          Save the panel
        </Button>
      )}
      <Failure error={action.error} />
      {isAsking && <PinDialog plottable={plottable} plot={plot} onClose={() => setAsking(false)} />}
    </>
  );
}
