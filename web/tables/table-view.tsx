import type { VNode } from "preact";
import { counted } from "../../table/errors.ts";
import type { Table } from "../../table/stored.ts";
import { DatasetLink } from "../datasets/dataset-link.tsx";
import { DownloadMenu } from "../kit/download.tsx";
import { Heading, Tabs } from "../kit/page.tsx";
import { href, route } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { When } from "../kit/text.tsx";
import { hasPlot, PlotPane } from "../plot/plot-pane.tsx";
import { plottableOf } from "../plot/plottable.ts";
import { Details } from "./details.tsx";
import { FilterBar, filtersIn } from "./filters.tsx";
import { useLiveTable } from "./live-table.ts";
import { orderIn, RowsPane } from "./rows-pane.tsx";

const TABS = { overview: "Overview", rows: "Rows", plot: "Plot", details: "Details" };

const MISSING = (
  <Empty icon="table" title="There is no such table">
    <p>
      It may have been deleted, or its run undone. <a href={href(["tables"])}>See the tables</a>
    </p>
  </Empty>
);

function About({ table }: { table: Table }): VNode {
  const { sourceFile, sourceRun } = table.properties;
  return (
    <>
      <span>{counted(table.rowCount, "row")}</span>
      <span>{counted(table.columns.length, "column")}</span>
      {sourceFile && <span>From {sourceFile}</span>}
      {sourceRun && (
        <span>
          <a href={href(["runs", encodeURIComponent(sourceRun)])}>Run {sourceRun}</a>
        </span>
      )}
      <DatasetLink table={table.id} />
      {table.testResultId && (
        <span>
          <a href={href(["results", encodeURIComponent(table.testResultId)])}>Test result</a>
        </span>
      )}
      <span>
        Updated <When time={table.rowsModifiedAt} />
      </span>
    </>
  );
}

function OpenTable({ table, onChange }: { table: Table; onChange: () => void }): VNode {
  const { path, params } = route.use();
  const tab = Object.keys(TABS).find((name) => name === path[2]) ?? "overview";
  const filters = filtersIn(params);
  const orderBy = orderIn(params);
  const rows = filters.length > 0 ? "Every row that passes the filters" : `All ${counted(table.rowCount, "row")}`;
  return (
    <>
      <Heading title={table.name} parent={{ title: "Tables", path: ["tables"] }} about={<About table={table} />}>
        <DownloadMenu
          name={table.name}
          source={{ table: table.id, filters, orderBy }}
          about={`${rows}, undecimated.`}
        />
      </Heading>
      <div class="tab-bar">
        <Tabs
          label="Views of the table"
          tabs={Object.entries(TABS).map(([name, title]) => ({
            title,
            url: href(["tables", table.id, name], {}, params),
            isOpen: name === tab,
          }))}
        />
        {tab !== "details" && <FilterBar table={table} filters={filters} />}
      </div>
      {(tab === "plot" || (tab === "overview" && hasPlot(table.columns))) && (
        <PlotPane plottable={plottableOf(table)} />
      )}
      {(tab === "rows" || tab === "overview") && <RowsPane table={table} filters={filters} orderBy={orderBy} />}
      {tab === "details" && <Details table={table} onChange={onChange} />}
    </>
  );
}

export function TableView({ id }: { id: string }): VNode {
  const loading = useLiveTable(id);
  return (
    <div class="view filling">
      <Loaded from={loading} missing={MISSING}>
        {(table) => <OpenTable table={table} onChange={loading.refresh} />}
      </Loaded>
    </div>
  );
}
