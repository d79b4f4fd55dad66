import type { Panel } from "../../api/page/types.ts";
import { get, post, send } from "./client.ts";

export async function listPanels(signal: AbortSignal): Promise<Panel[]> {
  return (await get<{ panels: Panel[] }>("/api/v1/panels", signal)).panels;
}

export function pinPanel(panel: Omit<Panel, "id">): Promise<Panel> {
  return post("/api/v1/panels", panel);
}

export function removePanel(id: string): Promise<unknown> {
  return send("DELETE", `/api/v1/panels/${id}`);
}
