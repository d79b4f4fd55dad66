import { describeService } from "../common/operations.ts";
import type { RouteGroup } from "../common/routes.ts";
import { appendRoutes } from "./append.ts";
import { exportRoutes } from "./export.ts";
import { BASE } from "./ids.ts";
import { listRoutes } from "./list.ts";
import { readRoutes } from "./read.ts";
import { tableRoutes } from "./tables.ts";

/** The versions of NI's operations that these routes match. Clients send Arrow only to `writeData` 2. */
const VERSIONS = { createTables: 2, deleteTables: 1, modifyMetadata: 2, listTables: 2, readData: 4, writeData: 2 };

/** NI's DataFrame service. */
export const DATAFRAME_GROUPS: readonly RouteGroup[] = [
  (app) => describeService(app, BASE, ["Tables"], VERSIONS),
  tableRoutes,
  listRoutes,
  appendRoutes,
  readRoutes,
  exportRoutes,
];
