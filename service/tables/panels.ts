import * as panels from "../../storage/catalog/panels.ts";
import { positionOf } from "../../table/schema.ts";
import type { Service } from "../service.ts";

export type { Panel, Plot } from "../../storage/catalog/panels.ts";

/** The dashboard, oldest panel first. */
export function listPanels({ store }: Service): panels.Panel[] {
  return panels.listPanels(store.catalog);
}

export function pinPanel({ store }: Service, { tableId, title, plot }: Omit<panels.Panel, "id">): panels.Panel {
  const { id, columns } = store.findTable(tableId);
  for (const name of [plot.x, ...plot.y, ...plot.filters.map(({ column }) => column)]) positionOf(columns, name);
  return panels.insertPanel(store.catalog, { tableId: id, title, plot });
}

export function removePanel({ store }: Service, id: string): void {
  panels.deletePanel(store.catalog, id);
}
