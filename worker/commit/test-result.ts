// A routine's `result`: one test result for each file.
import type { Routine } from "../../config/config.ts";
import type { JobTable } from "../../jobs/job.ts";
import { fileValues, fillTemplate } from "../../jobs/output/naming.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { fileRow } from "../../storage/catalog/file-list.ts";
import {
  createResult,
  deleteResult,
  modifyResult,
  type NewResult,
  restoreResult,
  resultOf,
  resultOfSource,
} from "../../storage/catalog/results.ts";
import type { RunRow } from "../../storage/catalog/runs.ts";
import { linkToResult } from "../../storage/catalog/tables.ts";
import { UserError } from "../../table/errors.ts";
import type { Properties } from "../../table/schema.ts";
import { RESULT_TEXTS, statusOf } from "../../table/test-result.ts";
import { pathFieldsOf } from "../match.ts";

/** What the routine's `result` makes of a file that gave these tables. */
export function describeResult(
  catalog: Catalog,
  routine: Routine,
  run: RunRow,
  tables: readonly JobTable[],
): NewResult | undefined {
  const { result: template } = routine;
  if (!template) return undefined;
  const file = fileRow(catalog, run.file_id);
  const values: Properties = {
    ...JSON.parse(file?.properties ?? "{}"),
    ...Object.fromEntries(tables.toReversed().flatMap(({ properties }) => Object.entries(properties))),
    ...pathFieldsOf(routine, run.file),
    ...fileValues(run.file),
  };
  const fill = (text: string | undefined, option: string): string | undefined => {
    try {
      return text && fillTemplate(text, values, `result.${option}`);
    } catch (error) {
      // A station writes its verdict last.
      if (run.growing && error instanceof UserError) return undefined;
      throw error;
    }
  };
  const texts = Object.fromEntries(RESULT_TEXTS.map((key) => [key, fill(template[key], key)]));
  const properties = Object.entries(template.properties ?? {}).map(([key, text]) => [
    key,
    fill(text, `properties.${key}`) ?? null,
  ]);
  return {
    ...texts,
    programName: texts.programName || routine.name,
    status: statusOf(fill(template.status, "status") ?? (run.growing ? "Running" : "Done")),
    properties: Object.fromEntries(properties),
    fileIds: [run.file_id],
    workspace: file?.workspace,
  };
}

/**
 * Gives a source its result, inside the commit of its tables. The result of an earlier version, or of a source whose
 * rows it replaces, becomes the new one: it keeps its id, its keywords and the properties that users added.
 */
export function publishResult(catalog: Catalog, sourceIds: number[], result: NewResult, tableIds: string[]): void {
  const [sourceId] = sourceIds;
  const [earlier = restoreResult(catalog, sourceId), ...replaced] = sourceIds.flatMap(
    (id) => resultOfSource(catalog, id) ?? [],
  );
  for (const row of replaced) deleteResult(catalog, row);
  const properties = { ...(earlier && resultOf(earlier).properties), ...result.properties };
  const changes = { ...result, properties, dataTableIds: tableIds };
  const { id } = earlier
    ? modifyResult(catalog, { ...earlier, source_id: sourceId }, changes, true)
    : createResult(catalog, changes, sourceId);
  for (const tableId of tableIds) linkToResult(catalog, tableId, id);
}
