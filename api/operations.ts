// The routes at which NI's clients ask which version of each operation a service has. 0 means that it has none.

import { z } from "zod";
import type { RouteGroup } from "./common/routes.ts";

const versionInfo = z.object({
  operations: z.record(z.string(), z.object({ available: z.boolean(), version: z.int() })),
});

function operationsOf(service: string, release: string, versions: Record<string, number>): RouteGroup {
  const operations = Object.fromEntries(
    Object.entries(versions).map(([name, version]) => [name, { available: version > 0, version }]),
  );
  const summary = "List the service's operations";
  const serviceInfo = z.object({ [release]: versionInfo, version: z.string() });
  return (app) => {
    app.get(`/${service}/${release}`, { schema: { summary, response: { 200: versionInfo } } }, () => ({ operations }));
    app.get(`/${service}`, { schema: { summary, response: { 200: serviceInfo } } }, () => ({
      [release]: { operations },
      version: release.slice(1),
    }));
  };
}

/** Clients send Arrow only to `writeData` 2. */
const DATAFRAME = { createTables: 2, deleteTables: 1, modifyMetadata: 2, listTables: 2, readData: 4, writeData: 2 };

const FILE = { deleteFiles: 2, downloadData: 1, listFiles: 3, queryFiles: 2, updateMetadata: 1, uploadFiles: 1 };

/** Python's client needs every operation listed, also those on products and steps, which Tabledrop lacks. */
const TEST_MONITOR = {
  getResults: 1,
  queryResults: 1,
  createResults: 1,
  updateResults: 1,
  deleteResult: 1,
  deleteManyResults: 1,
  getResultsPropertyKeys: 0,
  getProducts: 0,
  queryProducts: 0,
  createProducts: 0,
  updateProducts: 0,
  deleteProducts: 0,
  deleteManyProducts: 0,
  getSteps: 0,
  querySteps: 0,
  createSteps: 0,
  updateSteps: 0,
  deleteStep: 0,
  deleteManySteps: 0,
  queryPaths: 0,
};

export const dataFrameOperations = operationsOf("nidataframe", "v1", DATAFRAME);
export const fileOperations = operationsOf("nifile", "v1", FILE);
export const resultOperations = operationsOf("nitestmonitor", "v2", TEST_MONITOR);
