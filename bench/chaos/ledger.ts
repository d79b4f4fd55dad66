// What was handed in, and whether a store holds exactly that.
import assert from "node:assert/strict";
import { crc32 } from "node:zlib";
import type { Service } from "../../service/service.ts";
import { readRows } from "../../service/tables/query.ts";
import { formatRow } from "../../table/format.ts";

export const COLUMNS = ["key", "file", "value"];
const KEYS_PER_FILE = 1_000_000;

export interface Entry {
  id: number;
  routine: string;
  rowCount: number;
  /** `maybe`: an upload that got no answer, or a file that is being undone. It is there wholly or not at all. */
  state: "in" | "out" | "maybe";
  /** The file is added to, so that its first rows may show alone. */
  grows?: boolean;
  /** A writer makes its files, under names of its own. */
  isWritten?: boolean;
  /** How often each row must be there, where units have measured the same. */
  copies?: number;
}

interface Found {
  count: number;
  checksum: number;
}

/** For each file: how many rows of it were found, and the sum of their checksums. */
export class Tally {
  readonly files = new Map<number, Found>();
  rowCount = 0;

  add(line: string): void {
    const id = Number(line.split(",")[1].slice(1));
    const { count = 0, checksum = 0 } = this.files.get(id) ?? {};
    this.files.set(id, { count: count + 1, checksum: checksum + crc32(line) });
    this.rowCount++;
  }

  /** `pause` is awaited before each batch, to keep the read open while the store changes. */
  async addTable(service: Service, table: string, pause?: () => Promise<unknown>): Promise<void> {
    await readRows(service, table, { columns: COLUMNS }, async ({ batches, rowCount }) => {
      const before = this.rowCount;
      await pause?.();
      for await (const batch of batches) {
        for (let row = 0; row < batch.rowCount; row++) this.add(formatRow(batch, row).join());
      }
      assert.equal(this.rowCount - before, rowCount, `The table ${table} has other rows than it says`);
    });
  }

  static async of(service: Service): Promise<Tally> {
    const tally = new Tally();
    for (const { id } of service.store.listTables()) await tally.addTable(service, id);
    return tally;
  }
}

export class Ledger {
  readonly entries: Entry[] = [];
  readonly #seed: number;

  constructor(seed: number) {
    this.#seed = seed;
  }

  add(entry: Omit<Entry, "id">): Entry {
    return this.entries[this.entries.push({ ...entry, id: this.entries.length }) - 1];
  }

  line(id: number, row: number): string {
    return `${id * KEYS_PER_FILE + row},f${id},v${crc32(`${this.#seed} ${id} ${row}`).toString(36)}`;
  }

  /** The file's text from a row on. */
  text({ id, rowCount }: Entry, from = 0): string {
    const lines = Array.from({ length: rowCount - from }, (_, at) => `${this.line(id, from + at)}\n`);
    return (from === 0 ? `${COLUMNS}\n` : "") + lines.join("");
  }

  isWhole({ id, rowCount, grows, copies = 1 }: Entry, found: Found | undefined): boolean {
    const count = grows ? Math.min(rowCount, found?.count ?? 0) : rowCount;
    let checksum = 0;
    for (let row = 0; row < count; row++) checksum += crc32(this.line(id, row));
    return found?.count === count * copies && found.checksum === checksum * copies;
  }

  /** True at any moment: a file shows with all its rows, once each, or not at all. */
  checkWhole({ files }: Tally): void {
    for (const [id, found] of files) {
      const entry = this.entries[id];
      assert(this.isWhole(entry, found), `File ${id} shows ${found.count} rows of ${entry.rowCount}, or wrong ones`);
    }
  }

  /** True once the work is done. */
  checkExact(tally: Tally): void {
    this.checkWhole(tally);
    for (const { id, routine, rowCount, copies = 1, state } of this.entries) {
      if (state === "maybe") continue;
      const count = tally.files.get(id)?.count ?? 0;
      assert.equal(
        count,
        state === "in" ? rowCount * copies : 0,
        `File ${id} of the routine ${routine} has ${count} rows`,
      );
    }
  }
}
