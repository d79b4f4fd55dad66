import type { VNode } from "preact";
import { listPanels } from "../http/panels.ts";
import { useLive } from "../kit/load.ts";
import { Heading } from "../kit/page.tsx";
import { href } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { PanelCard } from "./panel.tsx";

export function Dashboard(): VNode {
  const loading = useLive(listPanels, null);
  return (
    <div class="view wide">
      <Heading title="Dashboard" about="Panels follow their tables and datasets as rows arrive." />
      <Loaded from={loading}>
        {(panels) =>
          panels.length === 0 ? (
            <div class="card">
              <Empty icon="dashboard" title="No panels yet">
                <p>
                  Open <a href={href(["tables"])}>a table</a> or <a href={href(["datasets"])}>a dataset</a>, set up its
                  plot, and choose Pin to dashboard.
                </p>
              </Empty>
            </div>
          ) : (
            <div class="panels">
              {panels.map((panel, place) => (
                <PanelCard
                  key={panel.id}
                  panel={panel}
                  place={place}
                  count={panels.length}
                  onChange={loading.refresh}
                />
              ))}
            </div>
          )
        }
      </Loaded>
    </div>
  );
}
