import { type Finding, quote, UserError } from "../../table/errors.ts";
import { fieldOf, indexPosition, isRowNumber, type Properties, SOURCE_COLUMN } from "../../table/schema.ts";
import { emptyColumnsOf } from "../../table/stored.ts";
import { declaredFields } from "../declared.ts";
import type { TypedPart } from "../formats/format.ts";
import type { JobTable, Recipe, StepConfig, Target } from "../job.ts";
import type { ReadOptions } from "../options.ts";
import { fileValues, fillTemplate, propertyOf } from "../output/naming.ts";
import type { Shape } from "../output/shape.ts";
import { findingsOf } from "../values/findings.ts";
import { typeProperty } from "../values/property.ts";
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
type Into = Partial<Pick<Target, "tableId">> & Pick<Target, "columns" | "emptyColumns">;

/** The properties, typed, if a `sql` step asks for any. */
function variablesOf(properties: Properties, steps: readonly StepConfig[], read: ReadOptions): Shape["variables"] {
  const queries = JSON.stringify(steps.filter((step) => "sql" in step)).toLowerCase();
  if (!queries.includes("getvariable")) return undefined;
  return Object.entries(properties).map(([name, text]) => {
    const { dataType, values } = typeProperty(name, [text], { read, shown: {} });
    return { name, dataType, text: values[0] };
  });
}

function shapeOf(job: JobContext, { recipe, properties, part }: Heading, into: Into | undefined): Shape {
  const { file, pathFields = {} } = job.request;
  const { read = {}, steps = [], table = {} } = recipe;
  const fromPreamble = (table.propertyColumns ?? []).map((key): Shape["constants"][number] => [
    key,
    propertyOf(properties, key) ?? null,
  ]);
  if (table.partColumn !== undefined) fromPreamble.push([table.partColumn, part ?? null]);
  const target = into?.columns;
  const empty = new Set(into?.emptyColumns);
  const targetIndex = target?.[indexPosition(target)];
  const rowNumbers = targetIndex && isRowNumber(targetIndex) ? targetIndex : undefined;
  return {
    declared: declaredFields(read.columns ?? {}),
    edits: read.columnEdits,
    steps,
    constants: table.append
      ? [...Object.entries(pathFields), ...fromPreamble, [SOURCE_COLUMN, file.name]]
      : fromPreamble,
    target: target && {
      fields: target
        .filter((column) => column !== rowNumbers)
        .map((column) => (empty.has(column.name) ? { ...fieldOf(column), isEmpty: true } : fieldOf(column))),
      aliases: table.aliases ?? {},
      gains: table.onNewColumns === "add",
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

/** Reads a table with the columns of an appending table of that name, if there is one. Those may gain some. */
async function readIntoTarget(
  job: JobContext,
  heading: Heading,
  source: CellPart | TypedPart,
  name: string,
): Promise<Placed> {
  const { append, onNewColumns } = heading.recipe.table ?? {};
  const read = (target?: Into): Promise<ReadTable> =>
    readTable(job, heading.recipe, shapeOf(job, heading, target), source);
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

/** Names a table, reads it into its target if it has one, and adds it to the job's result. */
export async function addTable(
  job: JobContext,
  heading: Heading,
  source: CellPart | TypedPart,
): Promise<ReadTable & { stored?: JobTable }> {
  const { request, result } = job;
  const { table: options = {} } = heading.recipe;
  const { part, suffix } = heading;
  const values = { ...heading.properties, ...request.pathFields, ...fileValues(request.file.name), part: part ?? "" };
  const template = options.name ?? "{stem}";
  const name =
    fillTemplate(template, values, "table.name") +
    (suffix && !template.includes("{part}") && !(options.append && options.partColumn) ? `_${suffix}` : "");
  const { table, columns, targetId, succeeds } = await readIntoTarget(job, heading, source, name);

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
  const stored: JobTable = {
    name,
    part,
    columns,
    properties: { ...heading.properties, ...request.pathFields, ...Object.fromEntries(own) },
    rowCount: table.rowCount,
    segments: table.segments,
    targetId,
    succeeds,
    keptRows: table.keptRows,
    spelling: table.plan && spellingOf(table.plan),
    data: output.kind === "preview" ? table.data.slice(0, output.rows) : undefined,
  };
  result.tables.push(stored);
  return { stored, ...table };
}

export function addFindings(job: JobContext, { suffix }: Heading, findings: readonly Finding[]): void {
  for (const finding of findings)
    job.result.findings.push(suffix ? { ...finding, message: `${suffix}: ${finding.message}` } : finding);
}
