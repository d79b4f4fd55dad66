import { counted, quote, UserError } from "../../table/errors.ts";
import type { Plot, PlotSource } from "../../table/plot.ts";
import type { Catalog } from "./catalog.ts";

const MOST_PANELS = 100;

type Fields = PlotSource & { title: string; plot: Plot };

/** A plot on the dashboard. It outlives its table, so that the dashboard can say what became of it. */
export type Panel = Fields & { id: string };

interface PanelRow {
  id: number;
  table_id: string;
  sql: string | null;
  title: string;
  plot: string;
}

function panelsWhere(catalog: Catalog, test: string, ...values: unknown[]): Panel[] {
  const rows = catalog.all<PanelRow>(`SELECT * FROM panels WHERE ${test} ORDER BY place, id`, ...values);
  return rows.map(({ id, table_id, sql, title, plot }) => ({
    id: String(id),
    ...(sql === null ? { tableId: table_id } : { sql }),
    title,
    plot: JSON.parse(plot),
  }));
}

function noSuchPanel(id: string): UserError {
  return new UserError({ kind: "not-found", problem: `There is no panel ${quote(id)}` });
}

function valuesOf({ tableId, sql, title, plot }: Partial<Fields>): unknown[] {
  return [tableId ?? "", sql ?? null, title, JSON.stringify(plot)];
}

export function listPanels(catalog: Catalog): Panel[] {
  return panelsWhere(catalog, "true");
}

/** The panels with a time window that were pinned before there were datasets, and have not been changed since. */
export function panelsYetToFollow(catalog: Catalog): Panel[] {
  return panelsWhere(catalog, "is_yet_to_follow");
}

/** It comes last. */
export function insertPanel(catalog: Catalog, panel: Fields): Panel {
  return catalog.write(() => {
    if (catalog.get(`SELECT 1 FROM panels LIMIT 1 OFFSET ${MOST_PANELS - 1}`)) {
      const problem = `The dashboard holds ${counted(MOST_PANELS, "panel")} at most`;
      throw new UserError({ kind: "conflict", problem, fix: "Remove one first." });
    }
    const sql = `INSERT INTO panels (table_id, sql, title, plot, place) VALUES (?, ?, ?, ?, ${MOST_PANELS})`;
    return { id: String(catalog.insert(sql, ...valuesOf(panel))), ...panel };
  });
}

/** A new plot comes with its source. */
export function updatePanel(catalog: Catalog, id: string, changes: Partial<Fields>): Panel {
  return catalog.write(() => {
    const [old] = panelsWhere(catalog, "id = ?", id);
    if (!old) throw noSuchPanel(id);
    const panel = { ...(changes.plot ? { id: old.id, title: old.title } : old), ...changes } as Panel;
    const sql = "UPDATE panels SET table_id = ?, sql = ?, title = ?, plot = ?, is_yet_to_follow = 0 WHERE id = ?";
    catalog.run(sql, ...valuesOf(panel), id);
    return panel;
  });
}

/** The caller has found the panel, in the same transaction. */
export function movePanel(catalog: Catalog, id: string, place: number): void {
  const others = listPanels(catalog).flatMap((panel) => (panel.id === id ? [] : panel.id));
  for (const [at, each] of others.toSpliced(place, 0, id).entries())
    catalog.run("UPDATE panels SET place = ? WHERE id = ?", at, each);
}

export function deletePanel(catalog: Catalog, id: string): void {
  if (catalog.write(() => catalog.run("DELETE FROM panels WHERE id = ?", id)) === 0) throw noSuchPanel(id);
}
