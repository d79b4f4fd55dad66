import { type Batch, batchBytes, sliceBatch } from "../../../table/batch.ts";
import { UserError } from "../../../table/errors.ts";
import type { Rows } from "../../../table/query.ts";
import type { Session } from "../database.ts";
import { LargeNumbers } from "./large-numbers.ts";
import type { Tables } from "./lineage.ts";
import { SQL_LIMITS, type SqlReply, type SqlTask } from "./protocol.ts";
import { propertiesOfOutputs } from "./relations.ts";
import { describeSelect } from "./select.ts";

function tooLarge(limit: string): UserError {
  return new UserError({
    kind: "too-large",
    problem: `The result is larger than ${limit}`,
    fix: "Take fewer rows, or aggregate them. `tabledrop export` writes a table of any size.",
  });
}

/** Runs the task's SELECT and sends its result, within the limits on rows and bytes. */
export async function sendRows(
  session: Session,
  { sql: written, take }: SqlTask,
  tables: Tables,
  reply: (message: SqlReply) => Promise<unknown>,
): Promise<Omit<Rows, "batches">> {
  const { columns: selected, sql, tree } = await describeSelect(session, written);
  const numbers = new LargeNumbers(selected);
  const canStream = numbers.isSettled;
  const held: Batch[] = [];
  const most = Math.min(take, SQL_LIMITS.rows);
  let seen = 0;
  let bytes = 0;
  for await (const batch of session.stream(`${sql} LIMIT ${most + 1}`)) {
    const wanted = sliceBatch(batch, 0, Math.min(batch.rowCount, most - seen));
    seen += batch.rowCount;
    bytes += batchBytes(wanted);
    if (bytes > SQL_LIMITS.resultBytes) throw tooLarge(`${SQL_LIMITS.resultBytes >> 20} MB`);
    numbers.inspect(wanted);
    if (canStream) await reply({ kind: "batch", batch: wanted });
    else held.push(wanted);
  }
  if (seen > most && take > most) throw tooLarge(`${SQL_LIMITS.rows.toLocaleString("en-US")} rows`);
  for (const batch of held) await reply({ kind: "batch", batch: numbers.convert(batch) });
  const properties = propertiesOfOutputs(
    tree,
    tables,
    selected.map(({ name }) => name),
  );
  const columns = selected.map(({ name, timeZone }, at) => ({
    name,
    dataType: numbers.dataTypes[at],
    properties: properties[at],
    timeZone,
  }));
  const [count] = seen > most ? await session.readColumn(`SELECT count(*) FROM (${sql})`) : [seen];
  return { columns, rowCount: Math.min(seen, most), totalRowCount: Number(count) };
}
