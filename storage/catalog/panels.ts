import { counted, quote, UserError } from "../../table/errors.ts";
import type { Decimation, Filter } from "../../table/query.ts";
import type { Catalog } from "./catalog.ts";

const MOST_PANELS = 100;

/** What to draw of a table, and how. */
export interface Plot {
  x: string;
  y: string[];
  filters: Filter[];
  method: NonNullable<Decimation["method"]>;
  intervals: number;
  style: "lines" | "points";
  /** The axes that are logarithmic. */
  log?: ("x" | "y")[];
  /** Draws only this much time, up to the newest row. x must be a TIMESTAMP. */
  lastMs?: number;
}

/** A plot on the dashboard. It outlives its table, so that the dashboard can say what became of it. */
export interface Panel {
  id: string;
  tableId: string;
  title: string;
  plot: Plot;
}

/** Oldest first. */
export function listPanels(catalog: Catalog): Panel[] {
  const rows = catalog.all<Record<keyof Panel, string>>(
    "SELECT CAST(id AS TEXT) AS id, table_id AS tableId, title, plot FROM panels ORDER BY panels.id",
  );
  return rows.map((row) => ({ ...row, plot: JSON.parse(row.plot) }));
}

export function insertPanel(catalog: Catalog, panel: Omit<Panel, "id">): Panel {
  return catalog.write(() => {
    if (catalog.get(`SELECT 1 FROM panels LIMIT 1 OFFSET ${MOST_PANELS - 1}`)) {
      const problem = `The dashboard holds ${counted(MOST_PANELS, "panel")} at most`;
      throw new UserError({ kind: "conflict", problem, fix: "Remove one first." });
    }
    const sql = "INSERT INTO panels (table_id, title, plot) VALUES (?, ?, ?)";
    return { id: String(catalog.insert(sql, panel.tableId, panel.title, JSON.stringify(panel.plot))), ...panel };
  });
}

export function deletePanel(catalog: Catalog, id: string): void {
  if (catalog.write(() => catalog.run("DELETE FROM panels WHERE id = ?", id)) > 0) return;
  throw new UserError({ kind: "not-found", problem: `There is no panel ${quote(id)}` });
}
