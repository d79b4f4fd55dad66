import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Panel } from "../../api/page/types.ts";
import { mayChange } from "../http/client.ts";
import { modifyPanel, removePanel } from "../http/panels.ts";
import { Dialog } from "../kit/dialog.tsx";
import { TextField } from "../kit/fields.tsx";
import { useAction } from "../kit/load.ts";
import { Popover } from "../kit/popover.tsx";
import { go, href } from "../kit/route.ts";
import { Failure, Loaded } from "../kit/states.tsx";
import { Chart } from "../plot/chart.tsx";
import { LONGEST_TITLE } from "../plot/pin.tsx";
import { describeRows, usePlotData } from "../plot/plot-data.ts";
import { plotUrl } from "../plot/plot-url.ts";
import { Freshness, Selection } from "./facts.tsx";
import { type Live, LiveSource, sourceOf } from "./live-source.tsx";

const DRAGGED_PANEL = "application/x-tabledrop-panel";

interface Props {
  panel: Panel;
  /** Its place among `count` panels, from 0. */
  place: number;
  count: number;
  onChange: () => void;
}

function PanelChart({ panel, live }: { panel: Panel; live: Live }): VNode {
  const { plot } = panel;
  return (
    <Loaded from={usePlotData(sourceOf(panel), plot, live.version)}>
      {(data) => (
        <>
          <Chart data={data} zoom={data.plot.zoom} />
          <p class="facts">
            <span>
              <a href={plotUrl(panel, plot)}>{live.name}</a>
            </span>
            <span>{describeRows(data)}</span>
            <Selection plot={plot} />
            <Freshness data={data} />
          </p>
        </>
      )}
    </Loaded>
  );
}

function RenameDialog({ panel, onChange, onClose }: Pick<Props, "panel" | "onChange"> & { onClose(): void }): VNode {
  const [title, setTitle] = useState(panel.title);
  const save = (): Promise<void> => modifyPanel(panel.id, { title }).then(onChange);
  return (
    <Dialog title="Rename the panel" verb="Rename" onSubmit={save} onClose={onClose}>
      <TextField label="Title" required maxLength={LONGEST_TITLE} value={title} onInput={setTitle} />
    </Dialog>
  );
}

export function PanelCard({ panel, place, count, onChange }: Props): VNode {
  const [dialog, setDialog] = useState<"rename" | "remove">();
  const action = useAction();
  const close = (): void => setDialog(undefined);
  const move = (id: string, to: number): Promise<void> =>
    action.run(() => modifyPanel(id, { place: to }).then(onChange));
  const items: [title: string, act: () => unknown, isOffered?: boolean][] = [
    ["Edit the plot", () => go(plotUrl(panel, panel.plot, { panel: panel.id }))],
    ["Rename", () => setDialog("rename")],
    ["Move earlier", () => move(panel.id, place - 1), place > 0],
    ["Move later", () => move(panel.id, place + 1), place < count - 1],
    ["Remove", () => setDialog("remove")],
  ];
  function onDrop({ dataTransfer }: DragEvent): void {
    const dragged = dataTransfer?.getData(DRAGGED_PANEL);
    if (dragged) move(dragged, place);
  }
  return (
    <section
      class="card panel"
      aria-label={panel.title}
      onDragOver={(event) => event.dataTransfer?.types.includes(DRAGGED_PANEL) && event.preventDefault()}
      onDrop={onDrop}
    >
      <header class="card-heading">
        <h2
          class="clipped"
          draggable={mayChange.use()}
          onDragStart={({ dataTransfer }) => dataTransfer?.setData(DRAGGED_PANEL, panel.id)}
        >
          {panel.title}
        </h2>
        <a class="button quiet" href={href(["dashboard", panel.id])}>
          Inspect
        </a>
        {mayChange.get() && (
          <Popover label="Change">
            {(closeMenu) => (
              <div class="menu narrow">
                {items
                  .filter(([, , isOffered = true]) => isOffered)
                  .map(([title, act]) => (
                    <button
                      key={title}
                      type="button"
                      onClick={() => {
                        closeMenu();
                        act();
                      }}
                    >
                      {title}
                    </button>
                  ))}
              </div>
            )}
          </Popover>
        )}
      </header>
      <Failure error={action.error} />
      <LiveSource panel={panel}>{(live) => <PanelChart panel={panel} live={live} />}</LiveSource>
      {dialog === "rename" && <RenameDialog panel={panel} onChange={onChange} onClose={close} />}
      {dialog === "remove" && (
        <Dialog
          title={`Remove ${panel.title}?`}
          verb="Remove"
          isDestructive
          onSubmit={() => removePanel(panel.id).then(onChange)}
          onClose={close}
        >
          <p>The panel goes from everyone's dashboard. Its rows stay.</p>
        </Dialog>
      )}
    </section>
  );
}
