// Reduces two versions of a table to a number for each row, so that they can be compared whatever their width.
import { type Column, isGenerated, NUMERIC_TYPES } from "../../table/schema.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import type { Session } from "../query/database.ts";
import { slicesOf } from "../query/fetch.ts";
import { SQL_TYPES } from "../query/sql-text.ts";
import { columnAt, type RowRange, tableView } from "../query/view.ts";

/** Hashes are cut to 47 bits, so that the sum of those of a row's slices is still an exact double. */
const DROPPED_BITS = 17;

/** Some rows of some segments, in stored order. */
export interface RowSet {
  snapshot: TableSnapshot;
  ranges: RowRange[];
}

export interface Fingerprints {
  /** Equal for rows that have the same values. */
  rows: Float64Array;
  /** The values of the first column of times or, failing that, of numbers. A null is NaN. */
  keys?: Float64Array;
}

export interface Comparison {
  earlier: Fingerprints;
  later: Fingerprints;
  keysAreTimes: boolean;
  /** Whether the later table has every column of the earlier one. Only those that both have are compared. */
  keepsColumns: boolean;
  /** Whether each earlier row has the values of the later row in its place, apart from its empty cells. */
  fillsGaps(): Promise<boolean>;
}

/** A column's position in the earlier and in the later table. */
type Pair = [earlier: number, later: number];

/** Generated columns repeat the file's own or number its rows. A generated time is kept, since it can serve as a key. */
function ownPositions(columns: readonly Column[]): number[] {
  return [...columns.keys()].filter((at) => !isGenerated(columns[at]));
}

/** Columns are paired by name or, where a name was corrected, by place. */
function pairsOf(earlier: readonly Column[], later: readonly Column[]): { pairs: Pair[]; keepsColumns: boolean } {
  const positions = new Map(later.map(({ name }, at) => [name, at]));
  const [ownEarlier, ownLater] = [ownPositions(earlier), ownPositions(later)];
  const byName = [...earlier.entries()].flatMap(([at, column]): Pair[] => {
    const other = positions.get(column.name);
    return other !== undefined && (!isGenerated(column) || column.dataType === "TIMESTAMP") ? [[at, other]] : [];
  });
  const keepsNames = ownEarlier.every((at) => positions.has(earlier[at].name));
  if (keepsNames || ownEarlier.length !== ownLater.length) return { pairs: byName, keepsColumns: keepsNames };
  return { pairs: ownEarlier.map((at, nth) => [at, ownLater[nth]]), keepsColumns: true };
}

/** A later row may have changed a column's type, so each side is brought to one that holds both. */
function comparable(cell: string, { dataType: own }: Column, { dataType: other }: Column): string {
  if (own === other) return cell;
  const typed = own === "STRING" ? other : own;
  const type = NUMERIC_TYPES.includes(typed) ? "DOUBLE" : SQL_TYPES[typed];
  return `coalesce(TRY_CAST(${cell} AS ${type})::VARCHAR, ${cell}::VARCHAR)`;
}

function rowsSql({ snapshot, ranges }: RowSet, positions: number[]): string {
  return `(${ranges.map((range) => `FROM ${tableView(snapshot, positions, range)}`).join(" UNION ALL ")})`;
}

/** Undefined if the two have no column in common. */
export async function compareRows(session: Session, earlier: RowSet, later: RowSet): Promise<Comparison | undefined> {
  const sets = [earlier, later];
  const columns = sets.map(({ snapshot }) => snapshot.table.columns);
  const { pairs, keepsColumns } = pairsOf(columns[0], columns[1]);
  if (pairs.length === 0) return undefined;
  const typesOf = (pair: Pair): Column["dataType"][] => pair.map((at, side) => columns[side][at].dataType);
  const timePair = pairs.find((pair) => typesOf(pair).every((type) => type === "TIMESTAMP"));
  const keyPair = timePair ?? pairs.find((pair) => typesOf(pair).every((type) => NUMERIC_TYPES.includes(type)));

  const cellSql = (pair: Pair, side: number): string =>
    comparable(`side${side}.${columnAt(pair[side])}`, columns[side][pair[side]], columns[1 - side][pair[1 - side]]);
  const fromSql = (slice: Pair[], side: number): string =>
    `${rowsSql(
      sets[side],
      slice.map((pair) => pair[side]),
    )} side${side}`;
  const doubles = async (sql: string): Promise<Float64Array> => {
    const [vector] = (await session.read(sql)).vectors;
    return (vector as { values: Float64Array }).values;
  };

  async function fingerprintsOf(side: number): Promise<Fingerprints> {
    let rows: Float64Array | undefined;
    for (const [number, slice] of slicesOf(pairs).entries()) {
      const hash = `hash(${number}, ${slice.map((pair) => cellSql(pair, side)).join()})`;
      const hashes = await doubles(`SELECT (${hash} >> ${DROPPED_BITS})::DOUBLE FROM ${fromSql(slice, side)}`);
      rows = rows?.map((sum, row) => sum + hashes[row]) ?? hashes;
    }
    if (!keyPair) return { rows: rows as Float64Array };
    const key = timePair ? `epoch_ms(${columnAt(keyPair[side])})` : columnAt(keyPair[side]);
    const keys = await doubles(`SELECT coalesce(${key}::DOUBLE, 'NaN') FROM ${fromSql([keyPair], side)}`);
    return { rows: rows as Float64Array, keys };
  }

  async function fillsGaps(): Promise<boolean> {
    for (const slice of slicesOf(pairs)) {
      const differs = slice.map((pair) => {
        const [before, after] = [cellSql(pair, 0), cellSql(pair, 1)];
        return `(${before} IS NOT NULL AND ${before} IS DISTINCT FROM ${after})`;
      });
      const sql = `SELECT 1 FROM ${fromSql(slice, 0)} POSITIONAL JOIN ${fromSql(slice, 1)} WHERE ${differs.join(" OR ")} LIMIT 1`;
      if ((await session.read(sql)).rowCount > 0) return false;
    }
    return true;
  }

  const keysAreTimes = timePair !== undefined;
  return { earlier: await fingerprintsOf(0), later: await fingerprintsOf(1), keysAreTimes, keepsColumns, fillsGaps };
}
