import { DEFAULT_WORKSPACE } from "../../storage/catalog/schema.ts";
import type { Service } from "../service.ts";

export interface Workspace {
  id: string;
  name: string;
  enabled: boolean;
  default: boolean;
}

export function listWorkspaces({ store }: Service): Workspace[] {
  const rows = store.catalog.all<Pick<Workspace, "id" | "name">>("SELECT id, name FROM workspaces ORDER BY name");
  return rows.map((row) => ({ ...row, enabled: true, default: row.id === DEFAULT_WORKSPACE }));
}
