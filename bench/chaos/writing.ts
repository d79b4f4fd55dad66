// Writers of every kind at work together, beside restarts and backlogs. The store must end up with each row once.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { until } from "../processes.ts";
import { seeded } from "../random.ts";
import { COLUMNS, type Entry, Tally } from "./ledger.ts";
import { type Plan, type Rig, WRITTEN_ROUTINES } from "./rig.ts";
import { type Desk, WRITERS, type Written } from "./writers.ts";

const KILLS_PER_ROUND = 10;
const BACKLOG_FILES = 100;
/** A capture that has been overwritten is recorded well within this, and until then a kill would lose it. */
const RECORDING_MS = 2_000;
const SETTLING_MS = 90_000;
/** The stations and loggers have the most ways to differ. */
const KINDS = ["station", "station", "logger", "logger", "logger", "slidingWindow", "filler", "traveller"] as const;

/** Keeps writers from destroying a version that `serve` has had no chance to see. */
class Uptime {
  #since: number | undefined = performance.now();
  readonly #lifeMs: number;

  constructor(lifeMs: number) {
    this.#lifeMs = lifeMs;
  }

  async outlive(): Promise<void> {
    const writtenAt = performance.now();
    const left = (): number => Math.max(writtenAt, this.#since ?? performance.now()) + this.#lifeMs - performance.now();
    while (left() > 0) await delay(left());
  }

  async restart(rig: Rig, signal: "SIGTERM" | "SIGKILL"): Promise<void> {
    this.#since = undefined;
    if (signal === "SIGKILL") await delay(RECORDING_MS);
    await rig.serve.stop(signal);
    rig.launchServe();
    await rig.serve.says('"ready"');
    this.#since = performance.now();
    rig.count(`restarts by ${signal}`);
  }
}

async function write(rig: Rig, uptime: Uptime, routine: string, kind: keyof typeof WRITERS): Promise<[Entry, Written]> {
  const entry = rig.ledger.add({ routine, rowCount: 0, state: "maybe", isWritten: true });
  const random = seeded(rig.random() * 2 ** 31);
  const isTimed = random() < 0.5;
  const timeOf = (row: number): string =>
    isTimed ? `${new Date(Date.UTC(2026, 2, 14, 9, 0, row)).toISOString()},` : "";
  const desk: Desk = {
    folder: join(rig.root, "inbox", routine, isTimed ? "timed" : "untimed", `w${entry.id}`),
    aside: join(rig.root, "aside", String(entry.id)),
    header: `${isTimed ? "time," : ""}${COLUMNS}\n`,
    line: (row) => `${timeOf(row)}${rig.ledger.line(entry.id, row)}\n`,
    random,
    outlive: () => uptime.outlive(),
  };
  for (const folder of [desk.folder, desk.aside]) mkdirSync(folder, { recursive: true });
  await desk.outlive();
  const written = await WRITERS[kind](desk);
  Object.assign(entry, { rowCount: written.rowCount, copies: written.copies, state: "in" });
  rig.count(`writers of the kind ${kind}`);
  return [entry, { ...written, how: `${kind} w${entry.id} in ${routine}: ${written.how}` }];
}

/** The writers whose rows or tables are not as they should be. */
async function faultsOf(rig: Rig, writers: [Entry, Written][]): Promise<string[]> {
  const { store } = rig.service;
  const tally = new Tally();
  const own = store.listTables({ routine: WRITTEN_ROUTINES[0].name });
  const isOf = (id: number, file = ""): boolean => new RegExp(`/w${id}\\b`).test(file);
  const tables = own.filter(({ properties }) => writers.some(([{ id }]) => isOf(id, properties.sourceFile)));
  for (const { id } of [...tables, ...store.listTables({ routine: WRITTEN_ROUTINES[1].name })])
    await tally.addTable(rig.service, id);
  return writers.flatMap(([entry, { rowCount, copies = 1, tableCount, how }]) => {
    const found = tally.files.get(entry.id);
    const foundTables = tables.filter(({ properties }) => isOf(entry.id, properties.sourceFile)).length;
    const hasTables = entry.routine !== WRITTEN_ROUTINES[0].name || foundTables === tableCount;
    if (hasTables && rig.ledger.isWhole(entry, found)) return [];
    return `${how}: ${found?.count ?? 0} of ${rowCount * copies} rows, in ${foundTables} of ${tableCount} tables`;
  });
}

export async function writers(rig: Rig, { kills, lifeMs }: Plan): Promise<void> {
  await rig.start();
  await rig.serve.says('"ready"');
  const uptime = new Uptime(lifeMs);
  for (let round = 0; round < kills / KILLS_PER_ROUND; round++) {
    const writing = WRITTEN_ROUTINES.flatMap(({ name }) => KINDS.map((kind) => write(rig, uptime, name, kind)));
    await delay(rig.random() * 2_000);
    if (rig.random() < 0.5) for (let file = 0; file < BACKLOG_FILES; file++) rig.drop("all", 5);
    if (round === 0 || rig.random() < 0.5) await uptime.restart(rig, round % 2 === 0 ? "SIGTERM" : "SIGKILL");
    const written = await Promise.all(writing);
    let faults: string[] = [];
    const isRight = async (): Promise<boolean> => {
      await delay(500);
      if (!rig.isIdle) return false;
      faults = await faultsOf(rig, written).catch((error) => [String(error)]);
      return faults.length === 0 && rig.isIdle;
    };
    await until("the writers' rows", isRight, SETTLING_MS).catch(() =>
      assert.fail(faults.join("\n") || "Runs are still open"),
    );
  }
}
