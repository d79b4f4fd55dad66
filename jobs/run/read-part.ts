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
import type { JobContext } from "./context.ts";
import { type CellTable, readCellTable, readTypedTable } from "./read-table.ts";
import type { GridSource } from "./tasks.ts";

/** A part whose first table has been found. */
export interface CellPart {
  kind: "cells";
  grid: GridPart;
  source: GridSource;
  layout: Layout;
}

/** How a part's tables are told from the file's others. */
export type PartName = Pick<Heading, "part" | "suffix">;

function rulesOf(job: JobContext, { recipe }: Heading, shape: Shape, part: CellPart): Rules {
  const hasSteps = shape.steps.length > 0;
  const asText = (name: string): Field => ({ name, dataType: "STRING", properties: {} });
  return {
    read: { decimal: part.grid.decimal, ...recipe.read },
    declared: shape.declared,
    expected: hasSteps ? (job.pipeline?.textColumns ?? []).map(asText) : (shape.target ?? []),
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
  const zones = new Set(kept.filter(({ conversion }) => conversion.dataType === "TIMESTAMP").map(({ zone }) => zone));
  const [timeZone = rules.read.timeZone] = zones.size > 1 ? [] : zones;
  const given = Object.entries(rules.read).filter(([, value]) => value !== undefined);
  const detected = Object.entries({ ...text, ...rows, ...shown, ...Object.fromEntries(given), timeZone });
  return Object.fromEntries(detected.filter(([, value]) => value !== undefined));
}

export async function readTypedPart(job: JobContext, part: TypedPart, name: PartName): Promise<void> {
  const heading = { recipe: job.request.recipe, properties: part.properties, ...name };
  await addTable(job, heading, (shape) => readTypedTable(job, shape, () => part.open()));
  addFindings(job, heading, part.findings);
}

/** What the routine says of columns and lines is meant for a part's first table, not for those below it. */
function recipeBelow({ read = {}, table = {} }: Recipe): Recipe {
  const { headerRow: _header, unitsRow: _units, columns: _columns, timestamp: _timestamp, ...spelling } = read;
  return { read: spelling, table: { ...table, index: undefined } };
}

function readTable(
  job: JobContext,
  part: CellPart,
  layout: Layout,
  heading: Heading,
): Promise<CellTable & { stored?: JobTable }> {
  const { source, grid } = part;
  return addTable(job, heading, async (shape) => {
    const proposed = await job.pool.tasks.probePlan(
      source,
      withNamedProperties(layout, grid),
      rulesOf(job, heading, shape, part),
    );
    const table = await readCellTable(job, shape, source, proposed);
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
export async function readCellPart(job: JobContext, part: CellPart, name: PartName): Promise<void> {
  const { tables } = job.result;
  const firstAt = tables.length;
  const first: Heading = {
    recipe: job.request.recipe,
    properties: withPairs(part.grid.properties ?? {}, part.layout.pairs, "title"),
    ...name,
  };
  for (let { layout } = part, heading = first, number = 1; ; number++) {
    const { plan, rest, stored, bookmark } = await readTable(job, part, layout, heading);
    if (stored) stored.properties = { ...part.grid.properties, ...stored.properties };
    if (stored?.data) stored.detected = detectedOptions(plan, part.source.input.encoding);
    if (number === 1 && part.source.input.part === undefined) job.result.bookmark = bookmark;
    if (!rest) break;
    const below = await job.pool.tasks.findLayout(part.source, rest, recipeBelow(first.recipe).read ?? {}, true);
    if (!("start" in below)) {
      if (stored) stored.properties = withPairs(stored.properties, below.pairs, "footer");
      addFindings(job, heading, below.findings);
      break;
    }
    [layout, heading] = [below, headingBelow(first, below, number + 1)];
    const line = below.headerLine ?? below.start.line;
    addFindings(job, heading, [{ message: "Another table starts here, and is stored by itself.", line }]);
  }
  tables.push(...tables.splice(firstAt).sort((a, b) => b.rowCount * b.columns.length - a.rowCount * a.columns.length));
}

function withNamedProperties(layout: Layout, { columnProperties }: GridPart): Layout {
  return columnProperties
    ? { ...layout, columnProperties: layout.names.map((name) => columnProperties[name]) }
    : layout;
}
