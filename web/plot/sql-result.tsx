import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { SqlResult } from "../../api/page/types.ts";
import { columnsOfResult } from "../../table/plot.ts";
import { selectedColumns } from "../kit/columns.ts";
import { Tabs } from "../kit/page.tsx";
import { href, route } from "../kit/route.ts";
import { PlotPane } from "./plot-pane.tsx";
import type { Plottable } from "./plottable.ts";

function plottableOfResult(sql: string, result: SqlResult): Plottable {
  const { frame, totalRowCount } = result;
  const columns = columnsOfResult(selectedColumns(result));
  const firstRows = { columns: columns.slice(1).map(({ name }) => name), data: frame.data };
  return { source: { sql }, name: "Query", columns, rowCount: totalRowCount, version: result, firstRows };
}

/** A SELECT's result as its rows, which are the children, or as a plot of all of them. */
export function RowsOrPlot(props: { sql: string; result: SqlResult; children: ComponentChildren }): VNode {
  const { sql, result, children } = props;
  const { path, params } = route.use();
  const isPlot = params.get("view") === "plot";
  const plottable = useMemo(() => plottableOfResult(sql, result), [sql, result]);
  const tabs = [
    { title: "Rows", url: href(path, { view: undefined }, params), isOpen: !isPlot },
    { title: "Plot", url: href(path, { view: "plot" }, params), isOpen: isPlot },
  ];
  return (
    <>
      <div class="tab-bar result-tabs">
        <Tabs label="Views of the result" tabs={tabs} />
      </div>
      {isPlot ? <PlotPane key={sql} plottable={plottable} /> : children}
    </>
  );
}
