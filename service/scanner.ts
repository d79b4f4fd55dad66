import { CatalogScanner } from "../storage/catalog/scan.ts";
import { perService } from "./per-service.ts";

/** Runs the catalog queries that hold a `linqCondition`. */
export const scannerOf = perService(({ store }) => new CatalogScanner(store.directory));
