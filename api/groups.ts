import type { RouteGroup } from "./common/routes.ts";
import { DATAFRAME_GROUPS } from "./dataframe/routes.ts";
import { FILE_GROUPS } from "./files/routes.ts";
import { PAGE_GROUPS } from "./page/routes.ts";
import { RESULT_GROUPS } from "./results/routes.ts";
import { datasetRoutes } from "./v1/datasets.ts";
import { eventRoutes } from "./v1/events.ts";
import { exportUrlRoutes } from "./v1/exports.ts";
import { healthRoutes } from "./v1/health.ts";
import { lessonRoutes } from "./v1/lessons.ts";
import { routineRoutes } from "./v1/routines.ts";
import { runRoutes } from "./v1/runs.ts";
import { sqlRoutes } from "./v1/sql.ts";
import { uploadRoutes } from "./v1/uploads.ts";
import { viewRoutes } from "./v1/views.ts";
import { workspaceRoutes } from "./workspaces.ts";

/** Every route that the server has, beside those of `guard` and the OpenAPI document. */
export const ROUTE_GROUPS: readonly RouteGroup[] = [
  ...DATAFRAME_GROUPS,
  ...FILE_GROUPS,
  ...RESULT_GROUPS,
  workspaceRoutes,
  ...PAGE_GROUPS,
  datasetRoutes,
  lessonRoutes,
  eventRoutes,
  exportUrlRoutes,
  healthRoutes,
  routineRoutes,
  runRoutes,
  sqlRoutes,
  uploadRoutes,
  viewRoutes,
];
