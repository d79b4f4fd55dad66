import type { RouteGroup } from "./common/routes.ts";
import { appendRoutes } from "./dataframe/append.ts";
import { exportRoutes } from "./dataframe/export.ts";
import { listRoutes } from "./dataframe/list.ts";
import { readRoutes } from "./dataframe/read.ts";
import { tableRoutes } from "./dataframe/tables.ts";
import { fileRoutes } from "./files/files.ts";
import { fileListRoutes } from "./files/list.ts";
import { fileUploadRoutes } from "./files/upload.ts";
import { dataFrameOperations, fileOperations, resultOperations } from "./operations.ts";
import { datasetViewRoutes } from "./page/datasets.ts";
import { downloadRoutes } from "./page/downloads.ts";
import { pageFiles } from "./page/files.ts";
import { panelRoutes } from "./page/panels.ts";
import { plotRoutes } from "./page/plots.ts";
import { propertyRoutes } from "./page/properties.ts";
import { resultListRoutes } from "./results/list.ts";
import { resultRoutes } from "./results/results.ts";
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

/** Every route but those of `guard` and the OpenAPI document, under the heading that it has in that document. */
export const ROUTE_GROUPS: Record<string, readonly RouteGroup[]> = {
  Tables: [dataFrameOperations, tableRoutes, listRoutes],
  Rows: [appendRoutes, readRoutes, exportRoutes, exportUrlRoutes],
  Files: [fileOperations, fileUploadRoutes, fileListRoutes, fileRoutes],
  "Test results": [resultOperations, resultRoutes, resultListRoutes],
  Datasets: [datasetRoutes, datasetViewRoutes, lessonRoutes],
  Runs: [runRoutes, routineRoutes, eventRoutes],
  Uploads: [uploadRoutes],
  SQL: [sqlRoutes, viewRoutes],
  Page: [pageFiles, panelRoutes, plotRoutes, downloadRoutes, propertyRoutes],
  Server: [healthRoutes, workspaceRoutes],
};
