import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Database } from "../../../storage/query/database.ts";
import { LargeNumbers } from "../../../storage/query/sql/large-numbers.ts";
import { traceQuery } from "../../../storage/query/sql/lineage.ts";
import { mistakeIn } from "../../../storage/query/sql/mistakes.ts";
import { distinctNames } from "../../../storage/query/sql/names.ts";
import type { SelectedColumn } from "../../../storage/query/sql/select.ts";
import { sqlText } from "../../../storage/query/sql-text.ts";
import { type Batch, gathered, type TableStream } from "../../../table/batch.ts";
import { quote, UserError } from "../../../table/errors.ts";
import { checkRowCount, type DataType, type Field, MAX_ROWS } from "../../../table/schema.ts";
import { BATCH_BYTES } from "../blocks.ts";
import { Spool } from "../spool.ts";
import type { Flow, HeldRows, RunContext, StepContext } from "../step.ts";
import {
  inputViewSql,
  LEAST_MEMORY_BYTES,
  parseQuery,
  type Selection,
  selectionOf,
  settingSql,
  variablesOf,
} from "./input.ts";
import { runOnSmallInput } from "./small-input.ts";
import { type Staged, writeStaged } from "./staged.ts";

/** A query's result, which can be read once, or given up with `close`. */
interface Running {
  selection: Selection;
  batches: AsyncIterable<Batch>;
  close?(): void;
}

// DuckDB holds buffers for every column that it reads, and cannot spill those.
const MEMORY_BYTES_PER_COLUMN = 400_000;
const MOST_ROWS_UNCOUNTED = 1_000_000;

function explained(error: unknown): unknown {
  const mistake = error instanceof UserError ? undefined : mistakeIn(error);
  if (!mistake) return error;
  const fix = mistake.kind === "Permission" ? "A sql step reads only the table named input." : mistake.fix;
  return new UserError({ problem: `The SQL failed: ${mistake.problem}`, fix });
}

/** The input's columns by their names in SQL. */
function bySqlName<Each extends { name: string }>(columns: readonly Each[]): Map<string, Each> {
  return new Map(distinctNames(columns.map(({ name }) => name)).map((name, at) => [name, columns[at]]));
}

export async function flowThrough(query: string, flow: Flow): Promise<Flow> {
  const inputs = bySqlName(flow.columns);
  const columns = traceQuery(await parseQuery(query), [...inputs.keys()]).map(({ name, sources }) => ({
    name: inputs.get(name)?.name ?? name,
    sources: sources.flatMap((source) => (source === null ? [] : (inputs.get(source)?.sources ?? []))),
  }));
  return { ...flow, columns };
}

function noteNumberedNames(inputs: Map<string, Field>, context: StepContext): void {
  for (const [name, { name: column }] of inputs) {
    if (name === column) continue;
    context.finding({
      column,
      message: `SQL ignores the case of names, so the query must call this column ${quote(name)}.`,
    });
  }
}

/** Runs the query over scratch files, with a DuckDB that can reach nothing else. */
async function runOnFiles(
  query: string,
  { schema, ranges }: HeldRows<Staged>,
  names: string[],
  context: StepContext,
): Promise<Running> {
  const files: string[] = [];
  for (const { held } of ranges)
    files.push(held.batches ? (await writeStaged(schema, held.batches, context)).path : held.path);
  const rows = `read_parquet([${files.map(sqlText).join()}], hive_partitioning = false)`;
  const setUp = [...settingSql(await variablesOf(query, context)), inputViewSql(names, rows)].join(";");
  const database = await Database.open({
    scratchDirectory: join(context.scratchDirectory(), `spill-${randomUUID()}`),
    files,
    memoryBytes: Math.max(LEAST_MEMORY_BYTES, schema.length * MEMORY_BYTES_PER_COLUMN),
  });
  const session = await database.session();
  const close = (): void => {
    session.close();
    database.close();
  };

  /** Counting is far quicker than storing, so a join that has gone wrong is refused in seconds. */
  async function checkResultCount(select: string): Promise<void> {
    using counting = await database.session();
    await counting.run(setUp);
    const [count] = await counting.readColumn(`SELECT count(*) FROM (SELECT 1 FROM (${select}) LIMIT ${MAX_ROWS + 1})`);
    checkRowCount(Number(count));
  }

  async function* batchesOf(select: string): AsyncIterable<Batch> {
    let rowsUntilCount = Math.max(
      MOST_ROWS_UNCOUNTED,
      ranges.reduce((sum, { held }) => sum + held.rowCount, 0),
    );
    try {
      // DuckDB's own batches are too small to work on quickly.
      for await (const batch of gathered(session.stream(select), BATCH_BYTES)) {
        rowsUntilCount -= batch.rowCount;
        if (rowsUntilCount < 0) {
          rowsUntilCount = Infinity;
          await checkResultCount(select);
        }
        yield batch;
      }
    } catch (error) {
      throw explained(error);
    } finally {
      close();
    }
  }

  try {
    await session.run(setUp);
    const selection = await selectionOf(session, query, names);
    return { selection, batches: batchesOf(selection.sql), close };
  } catch (error) {
    close();
    throw explained(error);
  }
}

async function start(query: string, input: HeldRows<Staged>, names: string[], context: StepContext): Promise<Running> {
  const [{ held }, ...others] = input.ranges;
  const dataTypes = input.schema.map(({ dataType }) => dataType);
  const small =
    held.batches &&
    others.length === 0 &&
    (await runOnSmallInput(query, { names, dataTypes, batches: held.batches }, context));
  if (!small) return runOnFiles(query, input, names, context);
  return { selection: small.selection, batches: gathered([small.result], 0) };
}

/** Only values that are one column's, unchanged, keep its unit: `volts * 1000 AS volts` must lose it. */
function fieldOf(
  { name, dataType }: SelectedColumn,
  sources: (Field | undefined)[],
  inputs: Map<string, Field>,
): Field {
  const source = sources.length === 1 ? sources[0] : undefined;
  const field = { name: inputs.get(name)?.name ?? name, dataType, properties: source?.properties ?? {} };
  return source?.nullable ? { ...field, nullable: true } : field;
}

/**
 * A column that ends in a text column of the table is read as text, to keep its spelling. If the query gives a number
 * or a time there, `traceQuery` could not tell which column it came from, and the spelling is lost.
 */
function refuseRespelling({ name, dataType }: Field): never {
  throw new UserError({
    column: name,
    problem: `The table has text here, but the query gives ${dataType}, which has lost the file's spelling`,
    fix: "Declare the column that it comes from STRING under read.columns, or cast it to VARCHAR in the query.",
  });
}

interface Described {
  schema: Field[];
  /** For each column: the type that its text becomes if its numbers are small enough. */
  narrowTypes: (DataType | undefined)[];
}

async function describe(selection: Selection, inputs: Map<string, Field>, context: RunContext): Promise<Described> {
  const { columns } = selection;
  const sources = selection.sources.map((names) => names.map((name) => (name === null ? undefined : inputs.get(name))));
  const schema = columns.map((column, at) => fieldOf(column, sources[at], inputs));
  const asText = await context.appendedAs(
    "text",
    schema.map(({ name }) => name),
  );
  const narrowTypes = schema.map((field, at) => {
    if (!asText.has(field.name)) return columns[at].narrowType;
    return field.dataType === "STRING" || sources[at].some(Boolean) ? undefined : refuseRespelling(field);
  });
  return { schema, narrowTypes };
}

export async function runQuery(input: HeldRows<Staged>, query: string, context: RunContext): Promise<TableStream> {
  const inputs = bySqlName(input.schema);
  noteNumberedNames(inputs, context);
  const { selection, batches, close } = await start(query, input, [...inputs.keys()], context);
  const { schema, narrowTypes } = await describe(selection, inputs, context).catch((error) => {
    close?.();
    throw error;
  });
  const numbers = new LargeNumbers(schema.map(({ dataType }, at) => ({ dataType, narrowType: narrowTypes[at] })));
  if (numbers.isSettled) return { schema, batches };
  const spool = new Spool(context);
  for await (const batch of batches) {
    spool.add(batch);
    for (const at of numbers.inspect(batch)) {
      const column = schema[at].name;
      const message = `${quote(column)} has more digits than ${narrowTypes[at]} holds, so it is text.`;
      context.finding({ column, message });
    }
  }
  async function* converted(): AsyncIterable<Batch> {
    for (let number = 0; number < spool.length; spool.release(++number)) yield numbers.convert(spool.get(number));
  }
  return { schema: schema.map((field, at) => ({ ...field, dataType: numbers.dataTypes[at] })), batches: converted() };
}
