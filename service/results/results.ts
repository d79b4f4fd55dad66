import type { LinqFilter } from "../../storage/catalog/linq/translate.ts";
import * as pages from "../../storage/catalog/result-pages.ts";
import * as results from "../../storage/catalog/results.ts";
import type { TestResult } from "../../table/test-result.ts";
import type { Service } from "../service.ts";
import { scanning } from "../store/scanner.ts";

export { RESULT_SCALARS, type ResultPage, type ResultQuery } from "../../storage/catalog/result-pages.ts";

export function getResult({ store }: Service, id: string): TestResult {
  return results.resultOf(results.findResult(store.catalog, id));
}

export async function createResult({ store }: Service, result: results.NewResult): Promise<TestResult> {
  return results.resultOf(await store.commit(() => results.createResult(store.catalog, result)));
}

/** Lists and properties are added to, unless `replace` is set. */
export async function modifyResult(
  { store }: Service,
  id: string,
  changes: results.ResultChanges,
  replace: boolean,
): Promise<TestResult> {
  const { catalog } = store;
  const modify = (): results.ResultRow =>
    results.modifyResult(catalog, results.findResult(catalog, id), changes, replace);
  return results.resultOf(await store.commit(modify));
}

export function deleteResult({ store }: Service, id: string): Promise<void> {
  return store.commit(() => results.deleteResults(store.catalog, [results.findResult(store.catalog, id)]));
}

export function queryResults(
  service: Service,
  query: pages.ResultQuery,
  signal?: AbortSignal,
): Promise<pages.ResultPage> {
  return pages.resultPage(scanning(service, signal), query);
}

export function queryResultValues(
  service: Service,
  query: LinqFilter & { field: string; startsWith?: string },
  signal?: AbortSignal,
): Promise<string[]> {
  return pages.resultValues(scanning(service, signal), query);
}
