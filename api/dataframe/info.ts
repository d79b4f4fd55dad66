import { z } from "zod";
import type { RouteGroup } from "../frame/routes.ts";
import { BASE } from "./ids.ts";

/** The versions of NI's operations that these routes match. Clients send Arrow only to `writeData` 2. */
const VERSIONS = { createTables: 2, deleteTables: 1, modifyMetadata: 2, listTables: 2, readData: 4, writeData: 2 };

const operations = Object.fromEntries(
  Object.entries(VERSIONS).map(([name, version]) => [name, { available: true, version }]),
);
const versionInfo = z.object({
  operations: z.record(z.string(), z.object({ available: z.boolean(), version: z.int() })),
});

export const infoRoutes: RouteGroup = (app) => {
  const described = { summary: "List the service's operations", tags: ["Tables"] };
  const serviceInfo = z.object({ v1: versionInfo, version: z.string() });
  app.get(BASE, { schema: { ...described, response: { 200: versionInfo } } }, () => ({ operations }));
  app.get("/nidataframe", { schema: { ...described, response: { 200: serviceInfo } } }, () => ({
    v1: { operations },
    version: "1",
  }));
};
