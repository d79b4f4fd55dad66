// Bundles: Parquet files that hold the segments of many small tables, so that a dataset's query opens few files.
import type { RowsFile } from "../../table/stored.ts";
import type { Catalog } from "./catalog.ts";
import { retire } from "./garbage.ts";

export interface Bundle extends RowsFile {
  id: number;
  /** Equal for the files that may go into one bundle. */
  shape: string;
  /** How many of its rows still belong to a table. */
  liveCount: number;
}

/** Where a segment's rows lie. */
export interface Placement {
  name: string;
  rowCount: number;
  firstRow: number;
  /** Null while the segment is a file of its own. */
  bundleId: number | null;
}

export function listBundles(catalog: Catalog): Bundle[] {
  return catalog.all(
    "SELECT id, name, shape, row_count AS rowCount, live_count AS liveCount, bytes, checksum FROM bundles ORDER BY id",
  );
}

/** The segments that are left in a bundle, in the order of its rows. */
export function placementsIn(catalog: Catalog, bundleId: number): Placement[] {
  const sql = `SELECT name, row_count AS rowCount, first_row AS firstRow, bundle_id AS bundleId
    FROM segments WHERE bundle_id = ? ORDER BY first_row`;
  return catalog.all(sql, bundleId);
}

/** A bundle goes with the last of its rows. */
export function leaveBundle(catalog: Catalog, id: number, rowCount: number): void {
  catalog.run("UPDATE bundles SET live_count = live_count - ? WHERE id = ?", rowCount, id);
  const gone = catalog.get<{ name: string }>("DELETE FROM bundles WHERE id = ? AND live_count = 0 RETURNING name", id);
  if (gone) retire(catalog, "segments", gone.name);
}

/**
 * Records a file that has these segments' rows, one after the other. A segment that has gone or moved since is passed
 * over, and its rows in the file belong to no table. Says whether any was left.
 */
export function addBundle(catalog: Catalog, file: RowsFile, shape: string, segments: readonly Placement[]): boolean {
  const id = catalog.insert(
    "INSERT INTO bundles (name, shape, row_count, live_count, bytes, checksum) VALUES (?, ?, ?, 0, ?, ?)",
    ...[file.name, shape, file.rowCount, file.bytes, file.checksum],
  );
  const move = "UPDATE segments SET bundle_id = ?, first_row = ? WHERE name = ? AND bundle_id IS ?";
  let [firstRow, liveCount] = [0, 0];
  for (const { name, rowCount, bundleId } of segments) {
    if (catalog.run(move, id, firstRow, name, bundleId) > 0) {
      liveCount += rowCount;
      if (bundleId === null) retire(catalog, "segments", name);
      else leaveBundle(catalog, bundleId, rowCount);
    }
    firstRow += rowCount;
  }
  if (liveCount > 0) catalog.run("UPDATE bundles SET live_count = ? WHERE id = ?", liveCount, id);
  else catalog.run("DELETE FROM bundles WHERE id = ?", id);
  return liveCount > 0;
}

/** A small table's one segment, which is still a file of its own. */
export interface LooseSegment extends RowsFile {
  /** Its table's place in the order of their making. */
  seq: number;
  routine: string;
  columns: string;
}

/** In no order. Tables that are appended to merge their own segments instead. */
export function looseSegments(catalog: Catalog, mostBytes: number): Iterable<LooseSegment> {
  const sql = `SELECT s.name, s.row_count AS rowCount, bytes, checksum, seq, routine, columns
    FROM segments s INDEXED BY segments_loose JOIN tables t ON t.id = table_id
    WHERE bundle_id IS NULL AND bytes <= ? AND s.row_count = t.row_count AND routine IS NOT NULL
      AND target_name IS NULL AND column_count = json_array_length(columns)`;
  return catalog.statement(sql).iterate(mostBytes) as Iterable<LooseSegment>;
}

/** The columns of the table that has this segment, as JSON. */
export function columnsOfSegment(catalog: Catalog, name: string): string | undefined {
  const sql = "SELECT columns FROM tables WHERE id = (SELECT table_id FROM segments WHERE name = ?)";
  return catalog.get<{ columns: string }>(sql, name)?.columns;
}
