// The test results of a file: one for each unit of a test report, or else the one that the routine's `result` asks for.
import type { Routine } from "../../config/config.ts";
import type { JobResult, JobTable } from "../../jobs/job.ts";
import { fileValues, fillTemplate } from "../../jobs/output/naming.ts";
import { typeOneProperty } from "../../jobs/values/property.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { fileRow } from "../../storage/catalog/file-list.ts";
import {
  createResult,
  deleteResults,
  type NewResult,
  type ResultRow,
  renewResult,
  restoreResults,
  resultsOfSource,
  unlinkResults,
} from "../../storage/catalog/results.ts";
import type { RunRow } from "../../storage/catalog/runs.ts";
import { linkToResult } from "../../storage/catalog/tables.ts";
import { UserError } from "../../table/errors.ts";
import type { Properties } from "../../table/schema.ts";
import { RESULT_TEXTS, statusOf, type TestedUnit } from "../../table/test-result.ts";
import { agreedSpelling } from "../../table/union/kind.ts";
import { pathFieldsOf } from "../match.ts";
import { numbered } from "./parts.ts";

/** A station writes its verdict last, so what a growing file does not give yet is left out. */
function onceWritten<Value>(isGrowing: boolean, read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (isGrowing && error instanceof UserError) return undefined;
    throw error;
  }
}

/** The fields that the routine's `result` sets. They win over a unit's own. */
function fillResult(
  template: NonNullable<Routine["result"]>,
  values: Properties,
  isGrowing: boolean,
): Partial<NewResult> {
  const fill = (text: string | undefined, option: string): string | undefined =>
    text && onceWritten(isGrowing, () => fillTemplate(text, values, `result.${option}`));
  const texts = RESULT_TEXTS.map((key) => [key, fill(template[key], key)]).filter(([, text]) => text !== undefined);
  const properties = Object.entries(template.properties ?? {}).map(([key, text]) => [
    key,
    fill(text, `properties.${key}`) ?? null,
  ]);
  const status = fill(template.status, "status");
  return {
    status: status === undefined ? undefined : statusOf(status),
    properties: Object.fromEntries(properties),
    ...Object.fromEntries(texts),
  };
}

const NAMES_A_START = /^(?:test[ _]?)?start(?:ed)?(?:[ _]?(?:at|date|time|date[ _/]?time))?$/i;

/** When the test began, read as a cell of the file would be. */
function startOf(routine: Routine, values: Properties, tables: readonly JobTable[]): number | undefined {
  const told = tables.map(({ spelling }) => ({ shown: spelling?.open }));
  const shown = agreedSpelling([...tables.flatMap((table) => table.spelling ?? []), ...told]);
  const timeIn = (text: string): number | undefined => {
    const {
      dataType,
      values: [cell],
    } = typeOneProperty("startedAt", text, routine.recipe.read ?? {}, shown);
    return dataType === "TIMESTAMP" && cell !== null ? Date.parse(cell) : undefined;
  };
  const template = routine.result?.startedAt;
  if (template === undefined) {
    const starts = Object.entries(values).flatMap(([key, text]) =>
      NAMES_A_START.test(key) ? (timeIn(text) ?? []) : [],
    );
    // Of a start date and a start time, the later has the time of day.
    return starts.length > 0 ? Math.max(...starts) : undefined;
  }
  const value = fillTemplate(template, values, "result.startedAt");
  const time = timeIn(value);
  if (time !== undefined) return time;
  const fix = "If its day and month could be swapped, set read.dateOrder.";
  throw new UserError({ value, problem: "is not a date and time, which result.startedAt needs", fix });
}

/** The results of a file that gave this, or undefined if it is not meant to have any. */
export function describeResults(
  catalog: Catalog,
  routine: Routine,
  run: RunRow,
  { tables, units }: Pick<JobResult, "tables" | "units">,
): NewResult[] | undefined {
  const { result: template } = routine;
  if (!template && !units) return undefined;
  const file = fileRow(catalog, run.file_id);
  const ofTables: Properties = {
    ...JSON.parse(file?.properties ?? "{}"),
    ...Object.fromEntries(tables.toReversed().flatMap(({ properties }) => Object.entries(properties))),
  };
  const ofPath = { ...pathFieldsOf(routine, run.file), ...fileValues(run.file) };
  const isGrowing = run.growing === 1;
  const wholeFile: TestedUnit = { status: statusOf(isGrowing ? "Running" : "Done"), properties: {} };
  return (units ?? [wholeFile]).map((unit) => {
    const ofUnit = template && units && { serial: unit.serialNumber ?? "", ...unit.properties };
    const values = { ...ofTables, ...ofUnit, ...ofPath };
    const hasOwnStart = unit.startedAt !== undefined && template?.startedAt === undefined;
    const given = template ? fillResult(template, values, isGrowing) : {};
    return {
      ...unit,
      ...given,
      programName: given.programName || unit.programName || routine.name,
      status: given.status ?? unit.status,
      startedAt: hasOwnStart
        ? Date.parse(unit.startedAt as string)
        : template && onceWritten(isGrowing, () => startOf(routine, values, tables)),
      properties: { ...unit.properties, ...given.properties },
      fileIds: [run.file_id],
      workspace: file?.workspace,
    };
  });
}

/**
 * Gives a source its results, inside the commit of its tables. Those of an earlier version, or of a source whose rows
 * it replaces, become the new ones of the same units, and the rest go.
 */
export function publishResults(catalog: Catalog, sourceIds: number[], results: NewResult[], tableIds: string[]): void {
  const [sourceId] = sourceIds;
  const stored = sourceIds.flatMap((id) => resultsOfSource(catalog, id));
  const earlier = stored.length > 0 ? stored : restoreResults(catalog, sourceId);
  // A unit is known by its serial and by how often that has come before, so that its id stays if others come or go.
  const serials = results.map(({ serialNumber = "" }) => serialNumber);
  const keys = numbered(serials, " ");
  const byKey = new Map(earlier.toReversed().map((row): [string, ResultRow] => [row.unit_key, row]));
  // A file of one unit keeps its result even if its serial comes late, or is corrected.
  const isOneUnit = results.length === 1 && new Set(earlier.map((row) => row.source_id)).size === earlier.length;
  const kept = isOneUnit ? earlier.slice(0, 1) : keys.map((key) => byKey.get(key));
  const keptRows = new Set(kept);
  deleteResults(
    catalog,
    earlier.filter((row) => !keptRows.has(row)),
  );
  const ids = results.map((result, at) => {
    const [row, place] = [kept[at], { sourceId, unitKey: keys[at] }];
    const linked = { dataTableIds: tableIds, ...result };
    return (row ? renewResult(catalog, row, linked, place) : createResult(catalog, linked, place)).id;
  });
  // A table names one result at most, so that of many units names none.
  if (ids.length === 1) for (const tableId of tableIds) linkToResult(catalog, tableId, ids[0]);
  else if (earlier.length === 1) unlinkResults(catalog, earlier);
}
