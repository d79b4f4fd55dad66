import type { NewPanel, Panel, PanelChanges } from "../../api/page/types.ts";
import { get, post, send } from "./client.ts";

export async function listPanels(signal: AbortSignal): Promise<Panel[]> {
  return (await get<{ panels: Panel[] }>("/api/v1/panels", signal)).panels;
}

export function pinPanel(panel: NewPanel): Promise<Panel> {
  return post("/api/v1/panels", panel);
}

export function modifyPanel(id: string, changes: PanelChanges): Promise<unknown> {
  return send("PATCH", `/api/v1/panels/${encodeURIComponent(id)}`, changes);
}

export function removePanel(id: string): Promise<unknown> {
  return send("DELETE", `/api/v1/panels/${id}`);
}
