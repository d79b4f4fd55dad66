import * as panels from "../../storage/catalog/panels.ts";
import { positionOf } from "../../table/schema.ts";
import type { Service } from "../service.ts";

/** The catalog keeps a plot as JSON, whatever it holds. */
export interface Plot extends panels.Plot {
  /** The axes that are logarithmic. */
  log?: ("x" | "y")[];
  /** Draws only this much time, up to the newest row. x must be a TIMESTAMP. */
  lastMs?: number;
}

export interface Panel extends panels.Panel {
  plot: Plot;
}

/** The dashboard, oldest panel first. */
export function listPanels({ store }: Service): Panel[] {
  return panels.listPanels(store.catalog);
}

export function pinPanel({ store }: Service, { tableId, title, plot }: Omit<Panel, "id">): Panel {
  const { id, columns } = store.findTable(tableId);
  for (const name of [plot.x, ...plot.y, ...plot.filters.map(({ column }) => column)]) positionOf(columns, name);
  return panels.insertPanel(store.catalog, { tableId: id, title, plot });
}

export function removePanel({ store }: Service, id: string): void {
  panels.deletePanel(store.catalog, id);
}
