import { DATAFRAME_GROUPS } from "./dataframe/routes.ts";
import type { RouteGroup } from "./frame/routes.ts";

/** Every route that the server has, beside those of its frame. */
export const ROUTE_GROUPS: readonly RouteGroup[] = [...DATAFRAME_GROUPS];
