// Opening a DuckDB and binding a query take ten times as long as running it on a small file. So small inputs share
// one DuckDB, and files with the same columns share a connection that has its table, its view and its output types.
import { Gate } from "../../../runtime/gate.ts";
import { appenderOf } from "../../../storage/query/appending.ts";
import type { Session } from "../../../storage/query/database.ts";
import { SQL_TYPES } from "../../../storage/query/sql-text.ts";
import type { Batch } from "../../../table/batch.ts";
import type { DataType } from "../../../table/schema.ts";
import type { StepContext } from "../step.ts";
import { inputViewSql, type Selection, selectionOf, settingSql, sharedSession, variablesOf } from "./input.ts";

/** A table takes memory for each column, however few its rows are. */
const MOST_COLUMNS = 256;
const MOST_RESULT_ROWS = 50_000;
const MOST_IDLE = 16;
const TABLE = "staged_rows";

interface Ready {
  session: Session;
  append?: (batch: Batch) => void;
  selection?: Selection;
  /** The statements that set the variables which `selection` was made with, and its types may depend on. */
  settings?: string;
}

/** By query and kind of input. The one that was used longest ago comes first. */
const idle = new Map<string, Ready>();

function keep(kind: string, ready: Ready): void {
  idle.set(kind, ready);
  if (idle.size <= MOST_IDLE) return;
  const [[oldest, { session }]] = idle;
  session.close();
  idle.delete(oldest);
}

/** Files that are read side by side take turns, so that one connection serves them all. */
const turns = new Gate(1);

/**
 * Runs the query on rows that are in memory, and gives its whole result. It gives nothing if the query fails or has a
 * large result: the general way then runs it again, with a DuckDB that can spill, and explains the failure.
 */
export const runOnSmallInput: typeof runInTurn = (...given) => turns.pass(() => runInTurn(...given));

async function runInTurn(
  query: string,
  input: { names: string[]; dataTypes: DataType[]; batches: Batch[] },
  context: StepContext,
): Promise<{ selection: Selection; result: Batch } | undefined> {
  const { names, dataTypes, batches } = input;
  if (names.length > MOST_COLUMNS) return undefined;
  const variables = await variablesOf(query, context);
  // A connection keeps its variables, so a file that lacks one must not follow a file that had it.
  const kind = JSON.stringify([query, names, dataTypes, variables.map(({ name }) => name)]);
  const known = idle.get(kind);
  idle.delete(kind);
  const ready = known ?? { session: await sharedSession() };
  const { session } = ready;
  try {
    const columns = dataTypes.map((dataType, at) => `c${at} ${SQL_TYPES[dataType]}`);
    // Rows are never committed, so a rollback takes the last file's away.
    const start = known ? "ROLLBACK" : `CREATE TEMP TABLE ${TABLE} (${columns.join()}); ${inputViewSql(names, TABLE)}`;
    const settings = settingSql(variables).join(";");
    await session.run(`${start}; BEGIN; ${settings}`);
    const selection = (ready.settings === settings && ready.selection) || (await selectionOf(session, query, names));
    const append = ready.append ?? (await appenderOf(session, TABLE));
    for (const batch of batches) append(batch);
    const result = await session.read(`${selection.sql} LIMIT ${MOST_RESULT_ROWS + 1}`);
    keep(kind, { session, append, selection, settings });
    return result.rowCount > MOST_RESULT_ROWS ? undefined : { selection, result };
  } catch {
    session.close();
    return undefined;
  }
}
