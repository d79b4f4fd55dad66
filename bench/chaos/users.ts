// What people do to a store while it is being written, merged and swept.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { undoRun } from "../../service/runs/undo.ts";
import { serviceFor } from "../../service/service.ts";
import { backUpStore } from "../../service/store/backup.ts";
import { verifyStore } from "../../service/store/verify.ts";
import { exportTable } from "../../service/tables/export.ts";
import { seeded } from "../random.ts";
import { COLUMNS, Tally } from "./ledger.ts";
import type { Rig } from "./rig.ts";

const TABLES = ["all", "keyed"];
/** `serve` merges and sweeps every second. */
const LONGEST_HOLD_MS = 2_000;
const ROUNDS_PER_BACKUP = 15;

export class Users {
  readonly #rig: Rig;
  readonly #random: () => number;
  /** What has shown once must show from then on, unless it is undone. */
  readonly #seen = new Set<number>();

  constructor(rig: Rig, seed: number) {
    this.#rig = rig;
    this.#random = seeded(seed + 1);
  }

  /** Does at least one round of everything, and then more until `signal` aborts. */
  async keepBusy(signal: AbortSignal): Promise<void> {
    for (let round = 0; round === 0 || !signal.aborted; round++) {
      const table = TABLES[round % TABLES.length];
      await Promise.all([this.#read(table), this.#export(table), this.#undo(table)]);
      if (round % ROUNDS_PER_BACKUP === 0) await this.#backUp();
    }
  }

  async #check(routines: string[], read: () => Promise<Tally>): Promise<void> {
    const { ledger } = this.#rig;
    const before = [...this.#seen];
    const tally = await read();
    ledger.checkWhole(tally);
    for (const id of before) {
      const { routine, state } = ledger.entries[id];
      if (state === "in" && routines.includes(routine)) assert(tally.files.has(id), `File ${id} has vanished`);
    }
    for (const id of tally.files.keys()) this.#seen.add(id);
  }

  async #read(table: string): Promise<void> {
    const { service } = this.#rig;
    const segmentsNow = (): string[] => service.store.unleasedSnapshot(table).segments.map(({ name }) => name);
    const hold = async (): Promise<void> => {
      const before = segmentsNow();
      await delay(this.#random() * LONGEST_HOLD_MS);
      const after = new Set(segmentsNow());
      this.#rig.count("reads whose segments were replaced meanwhile", Number(before.some((name) => !after.has(name))));
    };
    await this.#check([table], async () => {
      const tally = new Tally();
      await tally.addTable(service, table, hold);
      return tally;
    });
    this.#rig.count("reads");
  }

  async #export(table: string): Promise<void> {
    const path = join(this.#rig.root, "export.csv");
    await this.#check([table], async () => {
      const rowCount = await exportTable(this.#rig.service, table, path, { columns: COLUMNS });
      const tally = new Tally();
      for (const line of readFileSync(path, "utf8").trim().split(/\r?\n/).slice(1)) tally.add(line);
      assert.equal(tally.rowCount, rowCount);
      return tally;
    });
    this.#rig.count("exports");
  }

  async #undo(routine: string): Promise<void> {
    const { service, ledger } = this.#rig;
    const candidates = [...this.#seen]
      .map((id) => ledger.entries[id])
      .filter((each) => each.routine === routine && each.state === "in" && !each.grows);
    const entry = candidates[Math.floor(this.#random() * candidates.length)];
    if (!entry) return;
    const run = service.store.catalog.get<{ id: number }>(
      "SELECT id FROM runs WHERE file = ?",
      this.#rig.nameOf(entry),
    );
    entry.state = "maybe";
    assert.equal((await undoRun(service, String(run?.id))).rowCount, entry.rowCount);
    entry.state = "out";
    this.#rig.count("undos");
  }

  async #backUp(): Promise<void> {
    const { service, root } = this.#rig;
    const dataDir = join(root, "backup");
    await this.#check(TABLES, async () => {
      assert.deepEqual((await backUpStore(service, dataDir)).damage, []);
      const copy = serviceFor({ ...service.config, dataDir });
      const tally = new Tally();
      for (const table of TABLES) await tally.addTable(copy, table);
      assert.deepEqual((await verifyStore(copy)).damage, []);
      await copy.close();
      return tally;
    });
    rmSync(dataDir, { recursive: true });
    this.#rig.count("backups opened");
  }
}
