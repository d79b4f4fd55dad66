import type { RouteGroup } from "../common/routes.ts";
import { datasetViewRoutes } from "./datasets.ts";
import { downloadRoutes } from "./downloads.ts";
import { pageFiles } from "./files.ts";
import { panelRoutes } from "./panels.ts";
import { plotRoutes } from "./plots.ts";
import { propertyRoutes } from "./properties.ts";

/** The page, and what only the page needs. */
export const PAGE_GROUPS: readonly RouteGroup[] = [
  pageFiles,
  panelRoutes,
  plotRoutes,
  downloadRoutes,
  datasetViewRoutes,
  propertyRoutes,
];
