// Reads many tables at once, for a union of them.
import type { RowsFile, StoredSegment } from "../../table/stored.ts";
import { SOURCE_FILE } from "../../table/union/kind.ts";
import { listBundles } from "./bundles.ts";
import type { Catalog } from "./catalog.ts";
import type { TableRow } from "./tables.ts";

/** Equal lists and texts of different members are one object, so that a hundred thousand take little memory. */
export interface Member
  extends Pick<TableRow, "seq" | "id" | "name" | "workspace" | "row_count" | "created_at" | "rows_modified_at"> {
  kindId: string;
  /** As JSON. */
  columns: string;
  /** Its properties' keys, and their texts. */
  keys: string[];
  texts: string[];
  /** Sorts by the names of the files, `run-9` before `run-10`. */
  order: string;
  segments: Omit<StoredSegment, "index">[];
}

export function byOrder(a: Member, b: Member): number {
  return a.order === b.order ? a.seq - b.seq : a.order < b.order ? -1 : 1;
}

/** Leads each number with its length, and leaves out its zeros in front. */
function sortable(label: string): string {
  return label.replace(/0*(\d+)/g, (_, digits) => `0${String.fromCharCode(digits.length)}${digits}`);
}

/** A table's fields, and then those of one of its segments. */
type Row = [
  ...[seq: number, id: string, name: string, workspace: string, kindId: string, rows: number],
  ...[createdAt: number, modifiedAt: number, properties: string, columns: string],
  ...[segment: string | null, rows: number, columnCount: number, bytes: number, checksum: string, base: number],
  ...[emptyColumns: string | null, bundleId: number | null, firstRow: number | null],
];

// A bundled segment is read through its bundle, and needs no name or checksum of its own.
const FIELDS = `seq, id, t.name, workspace, kind_id, t.row_count, created_at, rows_modified_at, properties, columns,
  iif(bundle_id IS NULL, s.name, ''), s.row_count, column_count, bytes, iif(bundle_id IS NULL, checksum, ''), base,
  empty_columns, bundle_id, first_row`;

function sharing<Value>(make: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  let last: [string, Value] | undefined;
  return (text) => {
    if (last?.[0] === text) return last[1];
    if (!known.has(text)) known.set(text, make(text));
    last = [text, known.get(text) as Value];
    return last[1];
  };
}

export class MemberReader {
  readonly #catalog: Catalog;
  readonly #bundles = new Map<number, RowsFile>();
  readonly #columns = sharing(String);
  readonly #workspace = sharing(String);
  readonly #kindId = sharing(String);
  readonly #keys = sharing<string[]>(JSON.parse);
  readonly #emptyColumns = sharing<string[]>(JSON.parse);

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  #bundle(id: number): RowsFile {
    if (!this.#bundles.has(id)) for (const bundle of listBundles(this.#catalog)) this.#bundles.set(bundle.id, bundle);
    return this.#bundles.get(id) as RowsFile;
  }

  #member([seq, id, name, workspace, kindId, row_count, created_at, rows_modified_at, json, columns]: Row): Member {
    const properties = JSON.parse(json);
    const label = `${properties[SOURCE_FILE] ?? ""}\0${name}`;
    return {
      seq,
      id,
      name,
      workspace: this.#workspace(workspace),
      kindId: this.#kindId(kindId),
      row_count,
      created_at,
      rows_modified_at,
      columns: this.#columns(columns),
      keys: this.#keys(JSON.stringify(Object.keys(properties))),
      texts: Object.values(properties),
      order: [sortable(label), label].join(""),
      segments: [],
    };
  }

  #segment(row: Row): Member["segments"][number] {
    const [, , , , , , , , , , name, rowCount, columnCount, bytes, checksum, base, empty, bundleId, firstRow] = row;
    return {
      name: name as string,
      rowCount,
      columnCount,
      bytes,
      checksum,
      base,
      emptyColumns: empty === null ? undefined : this.#emptyColumns(empty),
      bundle: bundleId === null ? undefined : this.#bundle(bundleId),
      firstRow: firstRow ?? undefined,
    };
  }

  /** The tables whose `seq` a subquery gives, the oldest first. */
  read(seqs: string, ...values: unknown[]): Member[] {
    const sql = `SELECT ${FIELDS} FROM tables t LEFT JOIN segments s ON table_id = id
      WHERE seq IN (${seqs}) ORDER BY seq, low`;
    return this.#catalog.read(() => {
      const members: Member[] = [];
      const statement = this.#catalog.statement(sql).raw();
      for (const row of statement.all(...values) as Row[]) {
        if (members.at(-1)?.seq !== row[0]) members.push(this.#member(row));
        const member = members[members.length - 1];
        // An array that is pushed to reserves room for 16 more.
        if (row[10] !== null && member.segments.length === 0) member.segments = [this.#segment(row)];
        else if (row[10] !== null) member.segments.push(this.#segment(row));
      }
      return members;
    });
  }
}
