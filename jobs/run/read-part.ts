import { UserError } from "../../table/errors.ts";
import type { TypedPart } from "../formats/format.ts";
import type { Recipe } from "../job.ts";
import type { Layout } from "../layout/layout.ts";
import { withPairs } from "../layout/notes.ts";
import { MAX_TABLES_IN_PART } from "../limits.ts";
import type { ReadOptions } from "../options.ts";
import type { Plan } from "../values/plan.ts";
import { addFindings, addTable, type Heading } from "./add-table.ts";
import type { JobContext } from "./context.ts";
import type { CellPart } from "./read-table.ts";

/** How a part's tables are told from the file's others. */
export type PartName = Pick<Heading, "part" | "suffix">;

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
  await addTable(job, heading, part);
  addFindings(job, heading, part.findings);
}

/** What the routine says of columns and lines is meant for a part's first table, not for those below it. */
function recipeBelow({ read = {}, table = {} }: Recipe): Recipe {
  const { headerRow: _header, unitsRow: _units, columns: _columns, timestamp: _timestamp, ...spelling } = read;
  return { read: spelling, table: { ...table, index: undefined } };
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
    const { plan, rest, stored, bookmark } = await addTable(job, heading, { ...part, layout });
    if (stored) stored.properties = { ...part.grid.properties, ...stored.properties };
    if (stored?.data && plan) stored.detected = detectedOptions(plan, part.source.input.encoding);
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
