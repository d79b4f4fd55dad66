import type { LinqFilter } from "../../storage/catalog/linq/translate.ts";
import * as pages from "../../storage/catalog/result-pages.ts";
import * as results from "../../storage/catalog/results.ts";
import type { TestResult } from "../../table/test-result.ts";
import type { Service } from "../service.ts";
import { scannerOf } from "../store/scanner.ts";

export { RESULT_SCALARS } from "../../storage/catalog/result-pages.ts";

export interface ResultPage {
  results: TestResult[];
  /** Null on the last page. */
  continuationToken: string | null;
  totalCount?: number;
}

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
  return store.commit(() => results.deleteResult(store.catalog, results.findResult(store.catalog, id)));
}

export async function queryResults(
  service: Service,
  query: pages.ResultQuery & { returnCount?: boolean },
  signal?: AbortSignal,
): Promise<ResultPage> {
  const scan = <Row>({ sql, values }: pages.Selection): Promise<Row[]> => scannerOf(service).all(sql, values, signal);
  const selection = pages.selectResultPage(query);
  const { rows, continuationToken } = selection.pageOf(await scan(selection));
  const [counted] = query.returnCount ? await scan<{ count: number }>(pages.selectResultCount(query)) : [];
  return { results: rows.map(results.resultOf), continuationToken, totalCount: counted?.count };
}

/** The different values of a field among the results that match. */
export async function queryResultValues(
  service: Service,
  { field, startsWith = "", ...query }: LinqFilter & { field: string; startsWith?: string },
  signal?: AbortSignal,
): Promise<string[]> {
  const { sql, values } = pages.selectResultValues(query, field, startsWith);
  return (await scannerOf(service).all<{ value: string }>(sql, values, signal)).map(({ value }) => value);
}
