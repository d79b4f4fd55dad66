import { Database } from "../../storage/query/database.ts";
import { describeSelect, parseSelect } from "../../storage/query/select.ts";
import { sqlName } from "../../storage/query/sql-text.ts";
import { type Batch, type TableStream, valueAt } from "../../table/batch.ts";
import { quote, UserError } from "../../table/errors.ts";
import { checkRowCount, type DataType, type Field, MAX_ROWS } from "../../table/schema.ts";
import { narrowNumbers } from "./large-numbers.ts";
import { passedColumns } from "./sql-lineage.ts";
import { resultOf, type Staged, stage } from "./staged.ts";
import type { StepContext } from "./step.ts";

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

export async function checkQuery(query: string): Promise<void> {
  const database = await Database.open({ scratchDirectory: "" });
  const session = await database.session();
  try {
    await parseSelect(session, query);
  } finally {
    session.close();
    database.close();
  }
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
async function checkResultCount({ database }: Staged, select: string): Promise<void> {
  const session = await database.session();
  try {
    const { vectors } = await session.read(`SELECT count(*) FROM (SELECT 1 FROM (${select}) LIMIT ${MAX_ROWS + 1})`);
    checkRowCount(Number(valueAt(vectors[0], 0)));
  } finally {
    session.close();
  }
}

async function* queryBatches(staged: Staged, select: string): AsyncIterable<Batch> {
  let rowsUntilCount = Math.max(MOST_ROWS_UNCOUNTED, staged.rowCount);
  try {
    for await (const batch of resultOf(staged.session, select)) {
      rowsUntilCount -= batch.rowCount;
      if (rowsUntilCount < 0) {
        rowsUntilCount = Infinity;
        await checkResultCount(staged, select);
      }
      yield batch;
    }
  } catch (error) {
    throw explained(error);
  } finally {
    await staged.close();
  }
}

interface Described {
  schema: Field[];
  sql: string;
  /** The types that the columns have if their values are small enough. */
  narrowTypes: DataType[];
}

async function describe({ session, rows }: Staged, inputs: Map<string, Field>, query: string): Promise<Described> {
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

export async function runQuery(input: TableStream, query: string, context: StepContext): Promise<TableStream> {
  const dataTypes = input.schema.map(({ dataType }) => dataType);
  const staged = await stage(dataTypes, input.batches, context);
  const { schema, sql, narrowTypes } = await describe(staged, sqlColumns(input.schema, context), query).catch(
    async (error) => {
      await staged.close();
      throw explained(error);
    },
  );
  return narrowNumbers({ schema, batches: queryBatches(staged, sql) }, narrowTypes, context);
}
