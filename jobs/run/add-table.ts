import { type Finding, quote, UserError } from "../../table/errors.ts";
import {
  type Column,
  fieldOf,
  indexPosition,
  isGenerated,
  isRowNumber,
  lackOfColumn,
  merged,
  type Properties,
  SOURCE_COLUMN,
} from "../../table/schema.ts";
import { emptyColumnsOf } from "../../table/stored.ts";
import type { Aliases } from "../../table/union/identity.ts";
import { shownByAll } from "../../table/union/kind.ts";
import { declaredFields } from "../declared.ts";
import type { TypedPart } from "../formats/format.ts";
import type { Input } from "../input/prepare.ts";
import type { JobTable, Recipe, StepConfig, Target } from "../job.ts";
import type { ReadOptions } from "../options.ts";
import { type Constant, typedConstant } from "../output/constants.ts";
import { fileValues, fillTemplate, propertyOf } from "../output/naming.ts";
import type { Shape } from "../output/shape.ts";
import { namesakesOf } from "../output/target.ts";
import { findingsOf } from "../values/findings.ts";
import { unboundPlan } from "../values/outgrown.ts";
import { typeOneProperty } from "../values/property.ts";
import { spellingOf } from "../values/spelling.ts";
import type { JobContext } from "./context.ts";
import { type CellPart, type ReadTable, readTable } from "./read-table.ts";

/** One of a file's tables, before it is read. */
export interface Heading {
  recipe: Recipe;
  part?: string;
  /** What its name adds to the file's, where the file has several tables. */
  suffix?: string;
  properties: Properties;
}

/** An appending table, which has no id if an earlier sheet of this file begins it. */
type Into = Partial<Pick<Target, "tableId">> & Pick<Target, "columns" | "emptyColumns" | "isRestarted">;

/** The properties, typed, if a `sql` step asks for any. */
function variablesOf(properties: Properties, steps: readonly StepConfig[], read: ReadOptions): Shape["variables"] {
  const queries = JSON.stringify(steps.filter((step) => "sql" in step)).toLowerCase();
  if (!queries.includes("getvariable")) return undefined;
  return Object.entries(properties).map(([name, text]) => {
    const { dataType, values } = typeOneProperty(name, text, read);
    return { name, dataType, text: values[0] };
  });
}

/** The columns that have one value for the whole file. An appending table's are typed, as a dataset's are. */
function constantsOf({ request }: JobContext, { recipe, properties, part }: Heading): Constant[] {
  const { read = {}, table = {} } = recipe;
  const texts = (table.propertyColumns ?? []).map((key) => [key, propertyOf(properties, key) ?? null] as const);
  const partColumn = table.partColumn === undefined ? [] : [{ name: table.partColumn, text: part ?? null }];
  if (!table.append) return [...texts.map(([name, text]) => ({ name, text })), ...partColumn];
  const typed = [...Object.entries(request.pathFields ?? {}), ...texts].map(([name, text]) =>
    typedConstant(name, text, read),
  );
  return [...typed, ...partColumn, { name: SOURCE_COLUMN, text: request.file.name }];
}

function shapeOf(
  job: JobContext,
  { recipe, properties }: Heading,
  constants: Constant[],
  into: Into | undefined,
): Shape {
  const { pathFields = {} } = job.request;
  const { read = {}, steps = [], table = {} } = recipe;
  const target = into?.columns;
  const empty = new Set(into?.emptyColumns);
  const targetIndex = target?.[indexPosition(target)];
  const rowNumbers = targetIndex && isRowNumber(targetIndex) ? targetIndex : undefined;
  return {
    declared: declaredFields(read.columns ?? {}),
    edits: read.columnEdits,
    steps,
    constants,
    target: target && {
      fields: target
        .filter((column) => column !== rowNumbers)
        .map((column) => (empty.has(column.name) ? { ...fieldOf(column), isEmpty: true } : fieldOf(column))),
      aliases: table.aliases ?? {},
      gains: table.onNewColumns === "add",
      gainsDerived: into?.isRestarted,
    },
    aliases: table.append ? table.aliases : undefined,
    index: target ? (rowNumbers ? undefined : targetIndex?.name) : table.index,
    variables: variablesOf({ ...properties, ...pathFields }, steps, read),
    isNumbered: table.append ?? false,
    rejects: read.onBadRow === "reject",
    skipsCopies: table.onDuplicate === "skip",
  };
}

type Placed = Pick<JobTable, "columns" | "targetId" | "succeeds"> & { table: ReadTable };

/** The appending tables of this name, the likeliest first, as the file's earlier sheets have left them. */
function targetsNamed({ request, result }: JobContext, name: string): Into[] {
  const earlier = result.tables.filter((table) => table.name === name);
  const stored = (request.targets ?? []).filter((target) => target.name === name).reverse();
  const begun: Into[] = earlier.some(({ targetId }) => targetId === undefined) ? [{ columns: [] }] : [];
  return [...stored, ...begun].map((target) => {
    const own = earlier.filter(({ targetId }) => targetId === target.tableId);
    const { columns } = own.at(-1) ?? target;
    if (own.length === 0) return target;
    const wasEmpty = (empty: string): boolean =>
      target.emptyColumns?.includes(empty) || !target.columns.some((column) => column.name === empty);
    const segments = own.flatMap((table) => table.segments);
    return { tableId: target.tableId, columns, emptyColumns: emptyColumnsOf(columns, segments).filter(wasEmpty) };
  });
}

/** Where a step names a column that the file lacks, a property or a path field of that name becomes one. */
async function readWithProperties(
  job: JobContext,
  heading: Heading,
  shape: Shape,
  source: CellPart | TypedPart,
): Promise<ReadTable> {
  try {
    return await readTable(job, heading.recipe, shape, source);
  } catch (error) {
    if (!(error instanceof UserError) || shape.steps.length === 0) throw error;
    const { forSteps = [] } = shape;
    const [name, text] =
      Object.entries({ ...heading.properties, ...job.request.pathFields }).find(
        ([key]) => error.fault.problem.startsWith(lackOfColumn(key)) && !forSteps.some((each) => each.name === key),
      ) ?? [];
    if (name === undefined || text === undefined) throw error;
    const constant = typedConstant(name, text, heading.recipe.read ?? {});
    return readWithProperties(job, heading, { ...shape, forSteps: [...forSteps, constant] }, source);
  }
}

/** Reads a table with the columns of an appending table of that name, if there is one. Those may gain some. */
async function readIntoTarget(
  job: JobContext,
  heading: Heading,
  source: CellPart | TypedPart,
  { name, constants }: { name: string; constants: Constant[] },
): Promise<Placed> {
  const { append, onNewColumns } = heading.recipe.table ?? {};
  const read = (target?: Into): Promise<ReadTable> =>
    readWithProperties(job, heading, shapeOf(job, heading, constants, target), source);
  const targets = append ? targetsNamed(job, name) : [];
  for (const target of targets) {
    try {
      const table = await read(target);
      const columns = table.columns.map((column, at) => {
        const known = target.columns[at];
        const isSame = known?.dataType === column.dataType && known.properties.unit === column.properties.unit;
        return isSame ? known : { ...column, columnType: known?.columnType ?? column.columnType };
      });
      return { table, targetId: target.tableId, columns };
    } catch (error) {
      // If it reads with no target, the fault was only that its columns differ from the table's.
      if (!(error instanceof UserError) || (target.tableId !== undefined && onNewColumns !== "new-table")) throw error;
    }
  }
  const table = await read();
  return { table, columns: table.columns, succeeds: targets[0]?.tableId };
}

/** What a file shows that the table which it is appended to may have lacked so far. */
function evidenceOfAppended(
  table: ReadTable,
  input: Input | undefined,
  constants: readonly Constant[],
  columns: readonly Column[],
  aliases: Aliases = {},
): Pick<JobTable, "spelling" | "outgrown"> {
  const { plan, outgrown: ownOutgrown = [] } = table.plan ? unboundPlan(table.plan) : {};
  const spelling = plan && spellingOf(plan, input);
  const nameInTable = (name: string): string => {
    const names = plan?.columns.map((column) => column.name) ?? [];
    return namesakesOf(names, { fields: columns.map(fieldOf), aliases })[names.indexOf(name)][0]?.name ?? name;
  };
  const outgrown = ownOutgrown.map((column) => ({ ...column, name: nameInTable(column.name) }));
  const doubted = plan?.columns.flatMap(({ name, conversion }) => (conversion.doubt ? nameInTable(name) : [])) ?? [];
  const added = new Map(columns.filter(isGenerated).map((column) => [column.name, column]));
  for (const { name, typed } of constants) {
    if (typed?.doubt) doubted.push(name);
    if (typed?.dataType === "TIMESTAMP" && added.get(name)?.dataType === "STRING")
      outgrown.push({ name, dataType: typed.dataType, isMeasured: false });
  }
  const shown = shownByAll([spelling ?? {}, ...constants.map(({ typed }) => ({ shown: typed?.shown }))]);
  return { spelling: { ...spelling, shown, doubted: doubted.length > 0 ? doubted : undefined }, outgrown };
}

/** Names a table, reads it into its target if it has one, and adds it to the job's result. */
export async function addTable(
  job: JobContext,
  heading: Heading,
  source: CellPart | TypedPart,
): Promise<ReadTable & { stored?: JobTable }> {
  const { request, result } = job;
  const { table: options = {} } = heading.recipe;
  const { part, suffix } = heading;
  const values = merged(heading.properties, request.pathFields, fileValues(request.file.name), { part: part ?? "" });
  const template = options.name ?? "{stem}";
  const name =
    fillTemplate(template, values, "table.name") +
    (suffix && !template.includes("{part}") && !(options.append && options.partColumn) ? `_${suffix}` : "");
  const constants = constantsOf(job, heading);
  const { table, columns, targetId, succeeds } = await readIntoTarget(job, heading, source, { name, constants });

  const missing = (options.propertyColumns ?? []).filter((key) => propertyOf(heading.properties, key) === undefined);
  addFindings(job, heading, [
    ...(table.plan ? findingsOf(table.plan, Object.entries(heading.properties)) : []),
    ...table.findings,
    ...missing.map((key) => ({ message: `The file has no property ${quote(key)}, so that column is null.` })),
  ]);
  for (const reject of table.rejects) result.rejects.push({ ...reject, part });
  if (options.append && targetId === undefined && table.rowCount === 0) {
    addFindings(job, heading, [
      { message: "The file has no rows to take the columns' types from, so it starts no table." },
    ]);
    return table;
  }
  const own = Object.entries(options.properties ?? {}).map(([key, value]) => [
    key,
    fillTemplate(value, values, `table.properties.${key}`),
  ]);
  const { output } = request;
  const input = source.kind === "cells" ? source.source.input : undefined;
  const stored: JobTable = {
    name,
    part,
    columns,
    properties: merged(heading.properties, request.pathFields, Object.fromEntries(own)),
    rowCount: table.rowCount,
    segments: table.segments,
    targetId,
    succeeds,
    keptRows: table.keptRows,
    ...(options.append
      ? evidenceOfAppended(table, input, constants, columns, options.aliases)
      : { spelling: table.plan && spellingOf(table.plan, input) }),
    data: output.kind === "preview" ? table.data.slice(0, output.rows) : undefined,
  };
  result.tables.push(stored);
  return { stored, ...table };
}

export function addFindings(job: JobContext, { suffix }: Heading, findings: readonly Finding[]): void {
  for (const finding of findings)
    job.result.findings.push(suffix ? { ...finding, message: `${suffix}: ${finding.message}` } : finding);
}
