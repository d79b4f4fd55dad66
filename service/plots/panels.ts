import * as panels from "../../storage/catalog/panels.ts";
import { quote, UserError } from "../../table/errors.ts";
import { DATASET_PREFIX } from "../../table/files.ts";
import type { Plot, PlotSource } from "../../table/plot.ts";
import { type Column, isRowNumber, positionOf } from "../../table/schema.ts";
import { summarizeDatasets } from "../datasets/summaries.ts";
import type { Service } from "../service.ts";
import { findTable } from "../tables/find.ts";

export type { Panel } from "../../storage/catalog/panels.ts";

type Content = PlotSource & { plot: Plot };

export type NewPanel = Content & {
  title: string;
  /** Whether a table's panel goes on with the other files of its dataset. By default one with a time window does. */
  follows?: boolean;
};

export interface PanelChanges {
  title?: string;
  content?: Content;
  /** Its new place on the dashboard, from 0. */
  place?: number;
}

function namesIn({ x, y, split, filters, limits = {} }: Plot): string[] {
  const others = [split, limits.low, limits.high].filter((name) => typeof name === "string");
  return [x, ...y, ...filters.map(({ column }) => column), ...others];
}

/** With the id in place of a name, which may change. A SELECT is not run: its panel shows any mistake. */
function checked(service: Service, { tableId, sql, plot }: Content): Content {
  if (sql !== undefined) return { sql, plot };
  const { id, columns } = findTable(service, tableId);
  for (const name of namesIn(plot)) positionOf(columns, name);
  return { tableId: id, plot };
}

/** The same plot of the table's dataset, or else why there is none. */
function followed(service: Service, tableId: string, plot: Plot): Content | string {
  const table = service.store.getTable(tableId);
  const [dataset] = summarizeDatasets(service, { table: tableId });
  if (!table || !dataset) return "The table belongs to no dataset";
  const { id, columns } = findTable(service, DATASET_PREFIX + dataset.id);
  const isKept = (own: Column): boolean =>
    !isRowNumber(own) &&
    columns.some(({ name, properties }) => name === own.name && properties.unit === own.properties.unit);
  const changed = table.columns.find((own) => namesIn(plot).includes(own.name) && !isKept(own));
  if (changed) return `In the dataset ${quote(dataset.name)}, ${quote(changed.name)} has another name or meaning`;
  return { tableId: id, plot: { ...plot, search: plot.search ?? dataset.successors } };
}

/** The dashboard, in its order. */
export function listPanels(service: Service): panels.Panel[] {
  const { catalog } = service.store;
  for (const { id, tableId = "", plot } of panels.panelsYetToFollow(catalog)) {
    const content = followed(service, tableId, plot);
    panels.updatePanel(catalog, id, typeof content === "string" ? {} : content);
  }
  return panels.listPanels(catalog);
}

export function pinPanel(service: Service, { title, follows, ...given }: NewPanel): panels.Panel {
  let content = checked(service, given);
  const { tableId, plot } = content;
  if (tableId && !tableId.startsWith(DATASET_PREFIX) && (follows ?? plot.lastMs !== undefined)) {
    const ofDataset = followed(service, tableId, plot);
    if (typeof ofDataset !== "string") content = ofDataset;
    else if (follows) throw new UserError({ problem: ofDataset, fix: "Pin the plot from the dataset's view." });
  }
  return panels.insertPanel(service.store.catalog, { title, ...content });
}

export function modifyPanel(service: Service, id: string, { title, content, place }: PanelChanges): panels.Panel {
  const { catalog } = service.store;
  const changes = { ...(title !== undefined && { title }), ...(content && checked(service, content)) };
  return catalog.write(() => {
    const panel = panels.updatePanel(catalog, id, changes);
    if (place !== undefined) panels.movePanel(catalog, id, place);
    return panel;
  });
}

export function removePanel({ store }: Service, id: string): void {
  panels.deletePanel(store.catalog, id);
}
