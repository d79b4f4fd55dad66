// Reads many tables at once, for a union of them.
import type { StoredSegment } from "../../table/stored.ts";
import type { Catalog } from "./catalog.ts";
import { SEGMENT_FIELDS, type SegmentRow, segmentOf } from "./segments.ts";
import type { TableRow } from "./tables.ts";

export interface Member
  extends Pick<TableRow, "seq" | "id" | "name" | "workspace" | "row_count" | "created_at" | "rows_modified_at"> {
  properties: string;
  columns: string;
  segments: StoredSegment[];
}

/** The tables of one routine, or of some kinds, up to a place in the order of their making. */
export type Membership = ({ routine: string } | { kindIds: string[] }) & { lastSeq?: number };

export function membersOf(catalog: Catalog, membership: Membership): Member[] {
  const [test, value] =
    "routine" in membership
      ? ["routine = ?", membership.routine]
      : ["kind_id IN (SELECT value FROM json_each(?))", JSON.stringify(membership.kindIds)];
  const chosen = `FROM tables WHERE ${test} AND seq <= ?`;
  const values = [value, membership.lastSeq ?? Number.MAX_SAFE_INTEGER];
  const fields = "seq, id, name, workspace, row_count, created_at, rows_modified_at, properties, columns";
  return catalog.read(() => {
    const members = new Map<string, Member>();
    // Thousands of tables have the same long list of columns, which is held once.
    const lists = new Map<string, string>();
    for (const member of catalog.statement(`SELECT ${fields} ${chosen}`).iterate(...values) as Iterable<Member>) {
      if (!lists.has(member.columns)) lists.set(member.columns, member.columns);
      member.columns = lists.get(member.columns) as string;
      member.segments = [];
      members.set(member.id, member);
    }
    const sql = `SELECT table_id, ${SEGMENT_FIELDS} FROM segments WHERE table_id IN (SELECT id ${chosen}) ORDER BY low`;
    for (const row of catalog.all<SegmentRow & { table_id: string }>(sql, ...values))
      members.get(row.table_id)?.segments.push(segmentOf(row));
    return [...members.values()];
  });
}
