// Keeps the tables of the kinds that are being queried in memory. Reading 20,000 from the catalog takes longer than a
// query of all their rows, and between two queries only a few change.
import { setImmediate } from "node:timers/promises";
import { groupBy } from "../../table/group-by.ts";
import type { Catalog } from "./catalog.ts";
import { changeMark, changesAfter } from "./changes.ts";
import { garbageMark } from "./garbage.ts";
import { byOrder, type Member, MemberReader } from "./members.ts";

const TABLES_AT_ONCE = 1_000;
const MOST_CHANGES = 5_000;

/** How far the catalog had come. */
interface Marks {
  change: number;
  garbage: number;
  bundle: number;
}

interface Listing {
  members: Member[];
  /** The last table that was read, while there may be more. */
  readUpTo?: number;
}

export class Roster {
  readonly #catalog: Catalog;
  readonly #reader: MemberReader;
  readonly #kinds = new Map<string, Listing>();
  #marks: Marks | undefined;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    this.#reader = new MemberReader(catalog);
  }

  /** Each kind's tables as they are now, in the order of their files. A list that is unchanged is the same array. */
  membersOf(kindIds: readonly string[]): Member[][] {
    return this.#catalog.read(() => {
      this.#catchUp();
      for (const id of kindIds) while (this.#readMore(id));
      return kindIds.map((id) => this.#kinds.get(id)?.members ?? []);
    });
  }

  /** Does most of the work of a first `membersOf`, and lets other work run meanwhile. */
  async prepare(kindIds: readonly string[]): Promise<void> {
    const step = (id: string): boolean => {
      this.#catchUp();
      return this.#readMore(id);
    };
    for (const id of kindIds) while (this.#catalog.read(() => step(id))) await setImmediate();
  }

  /** Says whether there may be more still. */
  #readMore(kindId: string): boolean {
    const listing = this.#kinds.get(kindId) ?? { members: [], readUpTo: 0 };
    this.#kinds.set(kindId, listing);
    if (listing.readUpTo === undefined) return false;
    const read = this.#reader.read(
      `SELECT seq FROM tables WHERE kind_id = @kindId AND routine = (SELECT routine FROM kinds WHERE id = @kindId)
         AND seq > @after ORDER BY seq LIMIT ${TABLES_AT_ONCE}`,
      { kindId, after: listing.readUpTo },
    );
    listing.members.push(...read);
    listing.readUpTo = read[TABLES_AT_ONCE - 1]?.seq;
    if (listing.readUpTo === undefined) listing.members.sort(byOrder);
    return listing.readUpTo !== undefined;
  }

  /** The tables that may differ from what was read at these marks. Undefined if the catalog no longer knows. */
  #changedSince(marks: Marks, now: Marks): Set<string> | undefined {
    const changes = changesAfter(this.#catalog, marks.change, MOST_CHANGES);
    const sql = `SELECT table_id FROM segments WHERE bundle_id > ? LIMIT ${MOST_CHANGES}`;
    const bundled = this.#catalog.all<{ table_id: string }>(sql, marks.bundle).map(({ table_id }) => table_id);
    if (!changes || bundled.length === MOST_CHANGES) return undefined;
    const ids = new Set([...bundled, ...changes.flatMap(({ kind, id }) => (kind === "table" ? id : []))]);
    // Bundling and merging change a table's segments, and not the table. A merge retires several of them.
    for (const { members } of now.garbage === marks.garbage ? [] : this.#kinds.values())
      for (const { id, segments } of members) if (segments.length > 1) ids.add(id);
    return ids;
  }

  #catchUp(): void {
    const catalog = this.#catalog;
    const bundle = catalog.get<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'bundles'")?.seq ?? 0;
    const now = { change: changeMark(catalog), garbage: garbageMark(catalog), bundle };
    const changed = this.#marks && this.#changedSince(this.#marks, now);
    if (!changed) this.#kinds.clear();
    else if (changed.size > 0) this.#reread(changed);
    this.#marks = now;
  }

  #reread(ids: ReadonlySet<string>): void {
    const seqs = "SELECT seq FROM tables WHERE id IN (SELECT value FROM json_each(?)) AND kind_id NOT NULL";
    const fresh = groupBy(this.#reader.read(seqs, JSON.stringify([...ids])), ({ kindId }) => kindId);
    for (const [kindId, listing] of this.#kinds) {
      const { members, readUpTo = Number.POSITIVE_INFINITY } = listing;
      const kept = members.filter(({ id }) => !ids.has(id));
      const added = fresh.get(kindId)?.filter(({ seq }) => seq <= readUpTo) ?? [];
      if (kept.length < members.length || added.length > 0) listing.members = kept.concat(added).sort(byOrder);
    }
  }
}
