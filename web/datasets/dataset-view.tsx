import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../table/errors.ts";
import { Age } from "../kit/age.tsx";
import { Button } from "../kit/button.tsx";
import { DownloadMenu } from "../kit/download.tsx";
import { RoutineFact } from "../kit/facts.tsx";
import { Heading, Tabs } from "../kit/page.tsx";
import { href, route } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { hasPlot, PlotPane } from "../plot/plot-pane.tsx";
import { plottableOf } from "../plot/plottable.ts";
import { FilterBar, filtersIn } from "../tables/filters.tsx";
import { orderIn, RowsPane } from "../tables/rows-pane.tsx";
import { MergeDialog, RenameDialog } from "./dialogs.tsx";
import { FileList } from "./file-list.tsx";
import { type Dataset, useLiveDataset } from "./live-dataset.ts";

const TABS = { compare: "Compare", plot: "Plot", files: "Files", rows: "Rows" };

const MISSING = (
  <Empty icon="dataset" title="There is no such dataset">
    <p>
      Its tables may have been deleted. <a href={href(["datasets"])}>See the datasets</a>
    </p>
  </Empty>
);

function About({ dataset }: { dataset: Dataset }): VNode {
  return (
    <>
      <span>{counted(dataset.tableCount, "file")}</span>
      <span>{counted(dataset.rowCount, "row")}</span>
      <RoutineFact name={dataset.routine} />
      <span>
        Last rows <Age time={dataset.rowsModifiedAt} />
      </span>
    </>
  );
}

function OpenDataset({ dataset, onChange }: { dataset: Dataset; onChange: () => void }): VNode {
  const { path, params } = route.use();
  const [dialog, setDialog] = useState<"rename" | "merge">();
  const { table } = dataset;
  const tab = Object.keys(TABS).find((name) => name === path[2]) ?? "compare";
  const filters = filtersIn(params);
  const orderBy = orderIn(params);
  const rows = filters.length > 0 ? "Every row that passes the filters" : `All ${counted(table.rowCount, "row")}`;
  const editing = { dataset, onSaved: onChange, onClose: () => setDialog(undefined) };
  return (
    <>
      <Heading
        title={dataset.name}
        parent={{ title: "Datasets", path: ["datasets"] }}
        about={<About dataset={dataset} />}
      >
        <div class="toolbar">
          <Button changes onClick={() => setDialog("rename")}>
            Rename
          </Button>
          <Button changes onClick={() => setDialog("merge")}>
            Merge
          </Button>
          <DownloadMenu
            name={dataset.name}
            source={{ table: table.id, filters, orderBy }}
            about={`${rows}, of every file, ticked or not.`}
          />
        </div>
      </Heading>
      <div class="tab-bar">
        <Tabs
          label="Views of the dataset"
          tabs={Object.entries(TABS).map(([name, title]) => ({
            title,
            url: href(["datasets", path[1], name], {}, params),
            isOpen: name === tab,
          }))}
        />
        <FilterBar table={table} filters={filters} />
      </div>
      {(tab === "plot" || (tab === "compare" && hasPlot(table.columns))) && <PlotPane plottable={plottableOf(table)} />}
      {(tab === "files" || tab === "compare") && <FileList dataset={dataset} />}
      {tab === "rows" && <RowsPane table={table} filters={filters} orderBy={orderBy} />}
      {dialog === "rename" && <RenameDialog {...editing} />}
      {dialog === "merge" && <MergeDialog {...editing} />}
    </>
  );
}

export function DatasetView({ id }: { id: string }): VNode {
  const loading = useLiveDataset(decodeURIComponent(id));
  return (
    <div class="view filling">
      <Loaded from={loading} missing={MISSING}>
        {(dataset) => <OpenDataset dataset={dataset} onChange={loading.refresh} />}
      </Loaded>
    </div>
  );
}
