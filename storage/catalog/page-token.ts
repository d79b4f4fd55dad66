import { UserError } from "../../table/errors.ts";
import { checkWhole } from "../../table/query.ts";

const DEFAULT_PAGE_ROWS = 1_000;
const MAX_PAGE_ROWS = 10_000;

/** A row's place in an order. `seq` breaks ties. */
type Place = { key: string | number; seq: number };

/** Runs a SELECT, with `values` bound by name. */
export type Scan = <Row>(sql: string, values: Record<string, unknown>) => Row[] | Promise<Row[]>;

export interface Paging {
  /** The name of the order, which its tokens hold. */
  orderBy?: string;
  descending?: boolean;
  take?: number;
  continuationToken?: string | null;
}

/** Rows that have a `seq`. `matches` is `FROM … WHERE …`, and `key` is the SQL that they are sorted by. */
interface Listing {
  columns: string;
  matches: string;
  values: Record<string, unknown>;
  key: string;
  collation?: string;
}

function tokenOf({ key, seq }: Place, order: string): string {
  return Buffer.from(JSON.stringify([order, key, seq])).toString("base64url");
}

function placeOf(token: string, order: string): Place {
  try {
    const [given, key, seq] = JSON.parse(Buffer.from(token, "base64url").toString());
    if (given === order && ["string", "number"].includes(typeof key) && Number.isInteger(seq)) return { key, seq };
  } catch {
    // However it is broken, the answer is the same.
  }
  throw new UserError({
    problem: "The continuation token does not belong to this query",
    fix: "Pass the token of the page before unchanged, with the same order.",
  });
}

/** One page of rows. Its token holds the last row's place, so rows that come or go meanwhile shift nothing. */
export async function readListPage<Row>(
  scan: Scan,
  { columns, matches, values, key, collation = "" }: Listing,
  { orderBy, descending, take = DEFAULT_PAGE_ROWS, continuationToken: token }: Paging,
): Promise<{ rows: Row[]; continuationToken: string | null }> {
  checkWhole("take", take, MAX_PAGE_ROWS);
  const [direction, beyond] = descending ? ["DESC", "<"] : ["ASC", ">"];
  const order = `${orderBy} ${direction}`;
  // In the comparison the collation goes with the value: on the column, SQLite would not seek in the index.
  const isLater = key === "seq" ? `seq ${beyond} @seq` : `(${key}, seq) ${beyond} (@key ${collation}, @seq)`;
  // One row more shows whether another page follows.
  const rows = await scan<Row & Place>(
    `SELECT ${columns}, ${key} AS key ${matches} ${token ? `AND ${isLater}` : ""}
     ORDER BY ${key} ${collation} ${direction}, seq ${direction} LIMIT @take + 1`,
    { ...values, ...(token && placeOf(token, order)), take },
  );
  if (rows.length <= take) return { rows, continuationToken: null };
  return { rows: rows.slice(0, take), continuationToken: take === 0 ? token || null : tokenOf(rows[take - 1], order) };
}
