// Compares rows that are about to be added to a table with those that are there.
import { valueAt } from "../../table/batch.ts";
import { quote, UserError } from "../../table/errors.ts";
import { formatCell } from "../../table/format.ts";
import { type Column, indexPosition, isGenerated, isRowNumber, SOURCE_COLUMN } from "../../table/schema.ts";
import type { Segment, TableSnapshot } from "../../table/stored.ts";
import { rowsIn } from "../catalog/segments.ts";
import type { Staging } from "../processes/presence.ts";
import type { Session } from "../query/database.ts";
import { slicesOf } from "../query/fetch.ts";
import { columnAt, ROW_NUMBER, tableView } from "../query/view.ts";
import { copyRows } from "./rewrite.ts";

interface Comparison {
  session: Session;
  stored: TableSnapshot;
  incoming: TableSnapshot;
}

/** The generated column that names each appended row's file, or -1. */
function sourcePosition(columns: readonly Column[]): number {
  return columns.findLastIndex((column) => isGenerated(column) && column.name.replace(/_\d+$/, "") === SOURCE_COLUMN);
}

/** The columns in which two rows must agree to be the same row. */
function valuePositions(columns: readonly Column[]): number[] {
  const ignored = [indexPosition(columns), sourcePosition(columns)];
  return [...columns.keys()].filter((position) => !ignored.includes(position));
}

function sameIn(positions: readonly number[]): string {
  const same = positions.map((at) => `new.${columnAt(at)} IS NOT DISTINCT FROM old.${columnAt(at)}`);
  return same.join(" AND ") || "true";
}

/** Throws for the first incoming row whose INDEX value is taken by a row that differs in `compared`, or by any row. */
async function refuseClash({ session, stored, incoming }: Comparison, compared?: number[]): Promise<void> {
  const { columns } = stored.table;
  const index = indexPosition(columns);
  const source = sourcePosition(columns);
  const read = [index, ...(compared ?? [])];
  const pairs = (compared ?? []).flatMap((at) => [`new.${columnAt(at)}`, `old.${columnAt(at)}`]);
  const clash = await session.read(
    `SELECT ${[`new.${columnAt(index)}`, source < 0 ? "NULL::VARCHAR" : `old.${columnAt(source)}`, ...pairs].join()}
     FROM ${tableView(incoming, read)} new JOIN ${tableView(stored, source < 0 ? read : [...read, source])} old
       ON new.${columnAt(index)} = old.${columnAt(index)}
     ${compared ? `WHERE NOT (${sameIn(compared)})` : ""} ORDER BY 1 LIMIT 1`,
  );
  if (clash.rowCount === 0) return;
  const [value, file, ...cells] = clash.vectors.map((vector) => formatCell(vector, 0));
  const problem = `is already in the table's INDEX${file === null ? "" : `, from ${quote(file)}`}`;
  const fault = { kind: "conflict", column: columns[index].name, value: value as string, problem } as const;
  if (!compared) {
    const fix = "If files overlap, set table.onDuplicate to skip. If values may repeat, leave table.index out.";
    throw new UserError({ ...fault, ...(source >= 0 && { fix }) });
  }
  const at = compared.findIndex((_, at) => cells[at * 2] !== cells[at * 2 + 1]);
  const [now, before] = [cells[at * 2], cells[at * 2 + 1]].map((cell) => (cell === null ? "empty" : quote(cell)));
  throw new UserError({
    ...fault,
    problem: `${problem}, where ${quote(columns[compared[at]].name)} is ${before}, not ${now}`,
    fix: "Only rows with the same values are skipped. Undo the file that is wrong, or leave table.index out to keep both.",
  });
}

async function sameIndexSql(comparison: Comparison): Promise<string> {
  const { stored, incoming } = comparison;
  const { columns } = stored.table;
  const index = indexPosition(columns);
  for (const slice of slicesOf(valuePositions(columns))) await refuseClash(comparison, slice);
  return `SELECT ${columnAt(ROW_NUMBER)} FROM ${tableView(incoming, [index, ROW_NUMBER])} new
    SEMI JOIN ${tableView(stored, [index])} old USING (${columnAt(index)})`;
}

/** A row that is there twice and comes three times is new once. */
function sameValuesSql({ stored, incoming }: Comparison): string {
  const positions = valuePositions(stored.table.columns);
  const names = positions.map(columnAt).join();
  const number = columnAt(ROW_NUMBER);
  const view = tableView(incoming, [...positions, ROW_NUMBER]);
  return `SELECT ${number}
    FROM (SELECT *, row_number() OVER (PARTITION BY ${names} ORDER BY ${number}) AS copy FROM ${view}) new
    JOIN (SELECT ${names}, count(*) AS copies FROM ${tableView(stored, positions)} old
          SEMI JOIN ${view} new ON ${sameIn(positions)} GROUP BY ${names}) old ON ${sameIn(positions)}
    WHERE copy <= copies`;
}

/** A byte for each incoming row: 1 if it is there already. The same INDEX value with other values is refused. */
async function findRepeatedRows(comparison: Comparison): Promise<Uint8Array> {
  const { columns } = comparison.stored.table;
  const sql = isRowNumber(columns[indexPosition(columns)]) ? sameValuesSql(comparison) : await sameIndexSql(comparison);
  const repeated = new Uint8Array(rowsIn(comparison.incoming.segments));
  for await (const { rowCount, vectors } of comparison.session.stream(sql)) {
    for (let row = 0; row < rowCount; row++) repeated[Number(valueAt(vectors[0], row))] = 1;
  }
  return repeated;
}

/** The incoming segments without the rows that are there already. Under `fail`, such a row is a `UserError`. */
export async function newRowsOf(
  comparison: Comparison,
  onDuplicate: "fail" | "skip",
  staging: Staging,
): Promise<Segment[]> {
  const { session, incoming } = comparison;
  if (onDuplicate === "fail") {
    await refuseClash(comparison);
    return incoming.segments;
  }
  const repeated = await findRepeatedRows(comparison);
  const segments: Segment[] = [];
  let start = 0;
  for (const segment of incoming.segments) {
    const dropped = repeated.subarray(start, start + segment.rowCount);
    const one = { ...incoming, segments: [segment] };
    const left = dropped.includes(1) ? await copyRows(session, one, staging.segmentName(), dropped) : segment;
    if (left) segments.push(left);
    start += segment.rowCount;
  }
  return segments;
}
