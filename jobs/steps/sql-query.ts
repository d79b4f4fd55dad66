import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Database, type Session } from "../../storage/query/database.ts";
import { describeSelect, parseSelect } from "../../storage/query/select.ts";
import { sqlName, sqlText } from "../../storage/query/sql-text.ts";
import { type Batch, batchBytes, type TableStream, valueAt } from "../../table/batch.ts";
import { quote, UserError } from "../../table/errors.ts";
import { checkRowCount, type DataType, type Field, MAX_ROWS } from "../../table/schema.ts";
import { BATCH_BYTES } from "./cells.ts";
import { narrowNumbers } from "./large-numbers.ts";
import { joinBatches } from "./runs.ts";
import { passedColumns } from "./sql-lineage.ts";
import type { Staged } from "./staged.ts";
import type { HeldRows, StepContext } from "./step.ts";

/** The staged input, with a DuckDB that can reach nothing else. */
interface Opened {
  database: Database;
  session: Session;
  /** SQL that reads the rows. */
  rows: string;
  rowCount: number;
  close(): void;
}

const LEAST_MEMORY_BYTES = 128_000_000;
// DuckDB holds buffers for every column that it reads, and cannot spill those.
const MEMORY_BYTES_PER_COLUMN = 400_000;
const MOST_ROWS_UNCOUNTED = 1_000_000;
/** DuckDB's errors begin with their kind. These kinds are the machine's doing, not the query's. */
const PASSING_KINDS = ["IO", "INTERNAL", "FATAL", "INTERRUPT"];

function explained(error: unknown): unknown {
  const match = error instanceof UserError ? null : /^([\w ]+) Error: (.*)([\s\S]*)/.exec((error as Error).message);
  if (!match || PASSING_KINDS.includes(match[1])) return error;
  const problem = `The SQL failed: ${match[2].replace(/[.!]$/, "")}`;
  if (match[1] === "Permission") return new UserError({ problem, fix: "A sql step reads only the table named input." });
  return new UserError({ problem, fix: match[3].replace(/\nLINE \d+:[\s\S]*/, "").trim() || undefined });
}

export async function parseQuery(query: string): Promise<unknown> {
  const database = await Database.open({ scratchDirectory: "" });
  const session = await database.session();
  try {
    return await parseSelect(session, query);
  } finally {
    session.close();
    database.close();
  }
}

export async function sourcesIn(query: string, outputs: string[]): Promise<string[]> {
  const passed = passedColumns(await parseQuery(query), outputs);
  return outputs.flatMap((name) => passed.get(name) ?? []);
}

/** The input's columns by their names in SQL, where names ignore case: after `V`, the column `v` is `v_1`. */
function sqlColumns(schema: Field[], context: StepContext): Map<string, Field> {
  const fold = (name: string): string => name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  const taken = new Set(schema.map(({ name }) => fold(name)));
  const used = new Set<string>();
  return new Map(
    schema.map((field) => {
      let { name } = field;
      if (used.has(fold(name))) {
        for (let copy = 1; taken.has(fold(name)); copy++) name = `${field.name}_${copy}`;
        const message = `SQL ignores the case of names, so the query must call this column ${quote(name)}.`;
        context.finding({ column: field.name, message });
      }
      taken.add(fold(name));
      used.add(fold(name));
      return [name, field];
    }),
  );
}

/** Counting is far quicker than storing, so a join that has gone wrong is refused in seconds. */
async function checkResultCount({ database }: Opened, select: string): Promise<void> {
  const session = await database.session();
  try {
    const { vectors } = await session.read(`SELECT count(*) FROM (SELECT 1 FROM (${select}) LIMIT ${MAX_ROWS + 1})`);
    checkRowCount(Number(valueAt(vectors[0], 0)));
  } finally {
    session.close();
  }
}

async function open({ schema, ranges }: HeldRows<Staged>, context: StepContext): Promise<Opened> {
  const files = ranges.map(({ held }) => held.path);
  const database = await Database.open({
    scratchDirectory: join(context.scratchDirectory(), `spill-${randomUUID()}`),
    files,
    memoryBytes: Math.max(LEAST_MEMORY_BYTES, schema.length * MEMORY_BYTES_PER_COLUMN),
  });
  const session = await database.session();
  return {
    database,
    session,
    rows: `read_parquet([${files.map(sqlText).join()}], hive_partitioning = false)`,
    rowCount: ranges.reduce((sum, { held }) => sum + held.rowCount, 0),
    close() {
      session.close();
      database.close();
    },
  };
}

/** A query's result in batches of the usual size. DuckDB's own are too small to work on quickly. */
async function* resultOf(session: Session, sql: string): AsyncIterable<Batch> {
  const pieces: Batch[] = [];
  let bytes = 0;
  for await (const piece of session.stream(sql)) {
    pieces.push(piece);
    bytes += batchBytes(piece);
    if (bytes < BATCH_BYTES) continue;
    bytes = 0;
    yield joinBatches(pieces.splice(0));
  }
  if (pieces.length > 0) yield joinBatches(pieces);
}

async function* queryBatches(opened: Opened, select: string): AsyncIterable<Batch> {
  let rowsUntilCount = Math.max(MOST_ROWS_UNCOUNTED, opened.rowCount);
  try {
    for await (const batch of resultOf(opened.session, select)) {
      rowsUntilCount -= batch.rowCount;
      if (rowsUntilCount < 0) {
        rowsUntilCount = Infinity;
        await checkResultCount(opened, select);
      }
      yield batch;
    }
  } catch (error) {
    throw explained(error);
  } finally {
    opened.close();
  }
}

interface Described {
  schema: Field[];
  sql: string;
  /** The types that the columns have if their values are small enough. */
  narrowTypes: DataType[];
}

async function describe({ session, rows }: Opened, inputs: Map<string, Field>, query: string): Promise<Described> {
  const names = [...inputs.keys()].map((name, at) => `c${at} AS ${sqlName(name)}`);
  await session.run(`CREATE VIEW input AS SELECT ${names.join()} FROM ${rows}`);
  const { columns, sql } = await describeSelect(session, query, "text");
  const hasText = columns.some(({ dataType }) => dataType === "STRING");
  const narrowed = hasText ? (await describeSelect(session, query, "number")).columns : columns;
  const passed = passedColumns(await parseSelect(session, query), [...inputs.keys()]);
  const schema = columns.map(({ name, dataType }): Field => {
    const source = inputs.get(passed.get(name) ?? "");
    const field = { name: inputs.get(name)?.name ?? name, dataType, properties: source?.properties ?? {} };
    return source?.nullable ? { ...field, nullable: true } : field;
  });
  return { schema, sql, narrowTypes: narrowed.map(({ dataType }) => dataType) };
}

export async function runQuery(input: HeldRows<Staged>, query: string, context: StepContext): Promise<TableStream> {
  const opened = await open(input, context);
  const { schema, sql, narrowTypes } = await describe(opened, sqlColumns(input.schema, context), query).catch(
    (error) => {
      opened.close();
      throw explained(error);
    },
  );
  return narrowNumbers({ schema, batches: queryBatches(opened, sql) }, narrowTypes, context);
}
