import { UserError } from "../../table/errors.ts";
import type { Field } from "../../table/schema.ts";
import type { GridPart, TypedPart } from "../formats/format.ts";
import type { JobTable, Recipe } from "../job.ts";
import type { Layout } from "../layout/layout.ts";
import { withPairs } from "../layout/notes.ts";
import { MAX_TABLES_IN_PART } from "../limits.ts";
import type { ReadOptions } from "../options.ts";
import type { Shape } from "../output/shape.ts";
import { findingsOf } from "../values/findings.ts";
import type { Plan, Rules } from "../values/plan.ts";
import { addFindings, addTable, type Heading } from "./add-table.ts";
import type { JobRun } from "./job-run.ts";
import type { Cells } from "./read-pass.ts";
import { type CellTable, readCellTable, readTypedTable } from "./read-table.ts";

/** A part whose first table has been found. */
export interface CellPart extends Pick<GridPart, "name" | "properties" | "columnProperties" | "decimal"> {
  kind: "cells";
  cells: Cells;
  layout: Layout;
  encoding?: string;
}

function rulesOf(run: JobRun, { recipe }: Heading, shape: Shape, part: CellPart): Rules {
  const hasSteps = shape.steps.length > 0;
  const asText = (name: string): Field => ({ name, dataType: "STRING", properties: {} });
  return {
    read: { decimal: part.decimal, ...recipe.read },
    declared: shape.declared,
    expected: hasSteps ? (run.pipeline?.textColumns ?? []).map(asText) : (shape.target ?? []),
    prefersFloats: recipe.table?.append ?? false,
    hasSteps,
    index: shape.index,
  };
}

function detectedOptions({ layout, columns, shown, rules }: Plan, encoding = "utf-8"): ReadOptions {
  const kept = columns.filter(({ isDropped }) => !isDropped);
  const text = layout.dialect && { delimiter: layout.dialect.delimiter, encoding };
  const rows = layout.isRecords
    ? {}
    : { headerRow: layout.headerLine ?? ("none" as const), unitsRow: layout.unitsLine };
  const zones = new Set(kept.filter(({ reading }) => reading.dataType === "TIMESTAMP").map(({ zone }) => zone));
  const [timeZone = rules.read.timeZone] = zones.size > 1 ? [] : zones;
  const given = Object.entries(rules.read).filter(([, value]) => value !== undefined);
  const detected = Object.entries({ ...text, ...rows, ...shown, ...Object.fromEntries(given), timeZone });
  return Object.fromEntries(detected.filter(([, value]) => value !== undefined));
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

function readTable(
  run: JobRun,
  part: CellPart,
  layout: Layout,
  heading: Heading,
): Promise<CellTable & { stored?: JobTable }> {
  const { cells } = part;
  return addTable(run, heading, async (shape) => {
    const proposed = await cells.probePlan(withNamedProperties(layout, part), rulesOf(run, heading, shape, part));
    const table = await readCellTable(run, shape, cells, proposed);
    return { ...table, findings: [...findingsOf(table.plan, Object.entries(heading.properties)), ...table.findings] };
  });
}

/** The heading of a part's table from the second on. It has the file's properties, and adds its own preamble's. */
function headingBelow(first: Heading, layout: Layout, number: number): Heading {
  if (number > MAX_TABLES_IN_PART) {
    throw new UserError({
      kind: "too-large",
      line: layout.headerLine ?? layout.start.line,
      problem: `The file has more than ${MAX_TABLES_IN_PART} tables, one below the other`,
      fix: "Give them one header, or split the file.",
    });
  }
  const labelled = (name: string | undefined): string => (name ? `${name}_table${number}` : `table${number}`);
  return {
    recipe: recipeBelow(first.recipe),
    part: labelled(first.part),
    suffix: labelled(first.suffix),
    properties: withPairs(first.properties, layout.pairs, "title"),
  };
}

/** Reads the tables of a text or a sheet, from the top down. The largest comes first in the result. */
export async function readCellPart(run: JobRun, part: CellPart, isOneOfSeveral: boolean): Promise<void> {
  const { tables } = run.result;
  const firstAt = tables.length;
  const first: Heading = {
    recipe: run.request.recipe,
    part: part.name,
    suffix: isOneOfSeveral ? part.name : undefined,
    properties: withPairs(part.properties ?? {}, part.layout.pairs, "title"),
  };
  for (let { layout } = part, heading = first, number = 1; ; number++) {
    const { plan, rest, stored, bookmark } = await readTable(run, part, layout, heading);
    if (stored) stored.properties = { ...part.properties, ...stored.properties };
    if (stored?.data) stored.detected = detectedOptions(plan, part.encoding);
    if (number === 1) run.result.bookmark = bookmark;
    if (!rest) break;
    const below = await part.cells.findLayout(rest, recipeBelow(first.recipe).read ?? {}, true);
    if (!("start" in below)) {
      if (stored) stored.properties = withPairs(stored.properties, below.pairs, "footer");
      addFindings(run, heading, below.findings);
      break;
    }
    [layout, heading] = [below, headingBelow(first, below, number + 1)];
    const line = below.headerLine ?? below.start.line;
    addFindings(run, heading, [{ message: "Another table starts here, and is stored by itself.", line }]);
  }
  tables.push(...tables.splice(firstAt).sort((a, b) => b.rowCount * b.columns.length - a.rowCount * a.columns.length));
}

function withNamedProperties(layout: Layout, { columnProperties }: CellPart): Layout {
  return columnProperties
    ? { ...layout, columnProperties: layout.names.map((name) => columnProperties[name]) }
    : layout;
}
