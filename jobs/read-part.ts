import { type Finding, quote, UserError } from "../table/errors.ts";
import { type Field, fieldOf, indexPosition, isGenerated, type Properties } from "../table/schema.ts";
import { declaredFields } from "./declared.ts";
import type { GridPart, TypedPart } from "./formats/format.ts";
import type { Recipe, Target } from "./job.ts";
import type { JobRun } from "./job-run.ts";
import { MAX_TABLES_IN_PART } from "./limits.ts";
import { findingsOf } from "./normalize/findings.ts";
import type { Layout } from "./normalize/layout/layout.ts";
import { withPairs } from "./normalize/layout/notes.ts";
import type { Plan, Rules } from "./normalize/plan.ts";
import type { ReadOptions } from "./options.ts";
import { fileValues, fillTemplate, propertyOf } from "./output/naming.ts";
import type { Shape } from "./output/shape.ts";
import { type Cells, type ReadTable, readCellTable, readTypedTable } from "./read-table.ts";

/** A part whose first table has been found. */
export interface CellPart extends Pick<GridPart, "name" | "properties" | "columnProperties" | "decimal"> {
  kind: "cells";
  cells: Cells;
  layout: Layout;
  encoding?: string;
}

/** One of a file's tables, before it is read. */
interface Heading {
  recipe: Recipe;
  part?: string;
  /** What its name adds to the file's, where the file has several tables. */
  suffix?: string;
  properties: Properties;
}

const SOURCE_COLUMN = "source_file";

function shapeOf(run: JobRun, { recipe, properties }: Heading, target: Target | undefined): Shape {
  const { file, pathFields = {} } = run.request;
  const { read = {}, steps = [], table = {} } = recipe;
  const fromPreamble = (table.propertyColumns ?? []).map((key): Shape["constants"][number] => [
    key,
    propertyOf(properties, key) ?? null,
  ]);
  const targetIndex = target?.columns[indexPosition(target.columns)];
  const rowNumbers = targetIndex?.dataType === "INT64" && isGenerated(targetIndex) ? targetIndex : undefined;
  return {
    declared: declaredFields(read.columns ?? {}),
    steps,
    constants: table.append
      ? [...Object.entries(pathFields), ...fromPreamble, [SOURCE_COLUMN, file.name]]
      : fromPreamble,
    target: target?.columns.filter((column) => column !== rowNumbers).map(fieldOf),
    index: target ? (rowNumbers ? undefined : targetIndex?.name) : table.index,
    isNumbered: table.append ?? false,
    rejects: read.onBadRow === "reject",
    skipsCopies: table.onDuplicate === "skip",
  };
}

function rulesOf(run: JobRun, { recipe }: Heading, shape: Shape, part: CellPart): Rules {
  const hasSteps = shape.steps.length > 0;
  const asText = (name: string): Field => ({ name, dataType: "STRING", properties: {} });
  return {
    read: { decimal: part.decimal, ...recipe.read },
    declared: shape.declared,
    expected: hasSteps ? (run.pipeline?.textColumns ?? []).map(asText) : (shape.target ?? []),
    prefersFloats: recipe.table?.append ?? false,
    index: shape.index,
  };
}

function detectedOptions({ layout, columns, shown, rules }: Plan, encoding = "utf-8"): ReadOptions {
  const kept = columns.filter(({ isDropped }) => !isDropped);
  const text = layout.dialect && { delimiter: layout.dialect.delimiter, encoding };
  const rows = layout.isRecords
    ? {}
    : { headerRow: layout.headerLine ?? ("none" as const), unitsRow: layout.unitsLine };
  const detected = { ...text, ...rows, ...shown, timeZone: kept.find(({ zone }) => zone)?.zone, ...rules.read };
  const zones = new Set(kept.filter(({ reading }) => reading.dataType === "TIMESTAMP").map(({ zone }) => zone));
  return JSON.parse(
    JSON.stringify({
      ...detected,
      decimal: rules.read.decimal ?? shown.decimal,
      timeZone: zones.size > 1 ? undefined : detected.timeZone,
    }),
  );
}

/** Names a table, reads it into its target if it has one, and adds it to the job's result. */
async function addTable<Read extends ReadTable>(
  run: JobRun,
  heading: Heading,
  read: (shape: Shape) => Promise<Read>,
): Promise<Read & { stored?: JobRun["result"]["tables"][number] }> {
  const { request, result } = run;
  const { table: options = {} } = heading.recipe;
  const { part, suffix } = heading;
  const values = { ...heading.properties, ...request.pathFields, ...fileValues(request.file.name), part: part ?? "" };
  const template = options.name ?? "{stem}";
  const name =
    fillTemplate(template, values, "table.name") + (suffix && !template.includes("{part}") ? `_${suffix}` : "");
  let target = options.append ? request.targets?.findLast((candidate) => candidate.name === name) : undefined;
  let succeeds: string | undefined;
  const table = await read(shapeOf(run, heading, target)).catch((error: unknown) => {
    if (!target || options.onNewColumns !== "new-table" || !(error instanceof UserError)) throw error;
    // If the file reads well by itself, it was the table that it did not fit.
    succeeds = target.tableId;
    target = undefined;
    return read(shapeOf(run, heading, undefined));
  });

  const missing = (options.propertyColumns ?? []).filter((key) => propertyOf(heading.properties, key) === undefined);
  addFindings(run, heading, [
    ...table.findings,
    ...missing.map((key) => ({ message: `The file has no property ${quote(key)}, so that column is null.` })),
  ]);
  for (const reject of table.rejects) result.rejects.push({ ...reject, part });
  if (options.append && !target && table.rowCount === 0) {
    addFindings(run, heading, [
      { message: "The file has no rows to take the columns' types from, so it starts no table." },
    ]);
    return table;
  }
  const own = Object.entries(options.properties ?? {}).map(([key, value]) => [
    key,
    fillTemplate(value, values, `table.properties.${key}`),
  ]);
  const { output } = request;
  const stored = {
    name,
    part,
    columns: target?.columns ?? table.columns,
    properties: { ...heading.properties, ...request.pathFields, ...Object.fromEntries(own) },
    rowCount: table.rowCount,
    segments: table.segments,
    targetId: target?.tableId,
    succeeds,
    data: output.kind === "preview" ? table.data.slice(0, output.rows) : undefined,
  };
  result.tables.push(stored);
  return { ...table, stored };
}

function addFindings(run: JobRun, { suffix }: Heading, findings: readonly Finding[]): void {
  for (const finding of findings)
    run.result.findings.push(suffix ? { ...finding, message: `${suffix}: ${finding.message}` } : finding);
}

export async function readTypedPart(run: JobRun, part: TypedPart, isOneOfSeveral: boolean): Promise<void> {
  const heading = {
    recipe: run.request.recipe,
    part: part.name,
    suffix: isOneOfSeveral ? part.name : undefined,
    properties: part.properties,
  };
  await addTable(run, heading, (shape) => readTypedTable(run, shape, () => part.open()));
  addFindings(run, heading, part.findings);
}

/** What the routine says of columns and lines is meant for a part's first table, not for those below it. */
function recipeBelow({ read = {}, table = {} }: Recipe): Recipe {
  const { headerRow: _header, unitsRow: _units, columns: _columns, timestamp: _timestamp, ...spelling } = read;
  return { read: spelling, table: { ...table, index: undefined } };
}

/** Reads the tables of a text or a sheet, from the top down. The largest comes first in the result. */
export async function readCellPart(run: JobRun, part: CellPart, isOneOfSeveral: boolean): Promise<void> {
  const { cells } = part;
  const { tables } = run.result;
  const firstAt = tables.length;
  let heading: Heading = {
    recipe: run.request.recipe,
    part: part.name,
    suffix: isOneOfSeveral ? part.name : undefined,
    properties: part.properties ?? {},
  };
  const partSuffix = heading.suffix;
  let filesProperties: Properties | undefined;
  for (let layout = part.layout, number = 1; ; number++) {
    heading.properties = withPairs(heading.properties, layout.pairs, "title");
    filesProperties ??= heading.properties;
    const own = heading;
    const { plan, rest, stored } = await addTable(run, own, async (shape) => {
      const table = await readCellTable(
        run,
        shape,
        cells,
        await cells.probePlan(withNamedProperties(layout, part), rulesOf(run, own, shape, part)),
      );
      return { ...table, findings: [...findingsOf(table.plan, Object.entries(own.properties)), ...table.findings] };
    });
    if (stored) stored.properties = { ...part.properties, ...stored.properties };
    if (stored?.data) stored.detected = detectedOptions(plan, part.encoding);
    if (!rest) break;
    const recipe = recipeBelow(heading.recipe);
    const below = await cells.findLayout(rest, recipe.read ?? {}, true);
    if (!("start" in below)) {
      if (stored) stored.properties = withPairs(stored.properties, below.pairs, "footer");
      addFindings(run, heading, below.findings);
      break;
    }
    if (number >= MAX_TABLES_IN_PART) {
      throw new UserError({
        kind: "too-large",
        line: rest.line,
        problem: `The file has more than ${MAX_TABLES_IN_PART} tables, one below the other`,
        fix: "Give them one header, or split the file.",
      });
    }
    const label = `table${number + 1}`;
    heading = {
      recipe,
      part: part.name ? `${part.name}_${label}` : label,
      suffix: partSuffix ? `${partSuffix}_${label}` : label,
      properties: filesProperties,
    };
    addFindings(run, heading, [
      { message: "Another table starts here, and is stored by itself.", line: below.headerLine ?? below.start.line },
    ]);
    layout = below;
  }
  tables.push(...tables.splice(firstAt).sort((a, b) => b.rowCount * b.columns.length - a.rowCount * a.columns.length));
}

function withNamedProperties(layout: Layout, { columnProperties }: CellPart): Layout {
  return columnProperties
    ? { ...layout, columnProperties: layout.names.map((name) => columnProperties[name]) }
    : layout;
}
