import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openService, type Service } from "../../service/service.ts";
import { verifyStore } from "../../service/store/verify.ts";
import { catalogedFiles } from "../../storage/catalog/inventory.ts";
import { sweepOrphans } from "../../storage/upkeep/sweep.ts";
import { Daemon, type RedisServer, startRedis, tabledrop, until } from "../processes.ts";
import { seeded } from "../random.ts";
import { type Entry, Ledger, Tally } from "./ledger.ts";

const ROUTINES = [
  { name: "each" },
  { name: "all", table: { append: true } },
  { name: "keyed", table: { append: true, index: "key" } },
  { name: "moved", after: { moveTo: "done" } },
].map((routine) => ({
  ...routine,
  watch: `inbox/${routine.name}`,
  files: `${routine.name}-*`,
  upload: true,
  settleMs: 0,
}));

/** For the writers, with default settings: one table for each file, and appending tables. */
export const WRITTEN_ROUTINES = [
  { name: "own" },
  { name: "joined", pathFields: "{kind}/*/*", table: { append: true, name: "{kind}" } },
].map((routine) => ({ ...routine, watch: `inbox/${routine.name}` }));

/** Enough for a file to count as large. */
export const LARGE_ROWS = 60_000;
const STALL_MS = 1_500;

export type Counts = Record<string, number>;

export interface Plan {
  /** An empty folder. */
  root: string;
  seed: number;
  withRedis: boolean;
  /** How many times `kills` kills. The other faults repeat in proportion. */
  kills: number;
  /** How long the writers leave each version on the disk, at least. */
  lifeMs: number;
}

/** A store with its processes, a supply of files, and the ledger of those. */
export class Rig {
  readonly root: string;
  readonly ledger: Ledger;
  readonly random: () => number;
  readonly counts: Counts = {};
  /** Goes before the command line of every Tabledrop process. */
  wrapper: string[] = [];
  redis: RedisServer | undefined;
  serve!: Daemon;
  workers: Daemon[] = [];
  /** For reading the store from this process. */
  service!: Service;
  readonly #plan: Plan;
  readonly #daemons: Daemon[] = [];
  readonly #uploads: Promise<unknown>[] = [];
  #isStopped = false;

  constructor(plan: Plan) {
    this.#plan = plan;
    this.root = plan.root;
    this.ledger = new Ledger(plan.seed);
    this.random = seeded(plan.seed);
  }

  async start(workerCount = 2): Promise<void> {
    if (this.#plan.withRedis) this.redis = await startRedis(this.root);
    const config = join(this.root, "tabledrop.yaml");
    const routines = [...ROUTINES, ...WRITTEN_ROUTINES];
    writeFileSync(config, JSON.stringify({ http: { port: 0 }, redisUrl: this.redis?.url, routines }));
    for (const { watch } of routines) mkdirSync(join(this.root, watch), { recursive: true });
    this.service = await openService({ config }, { create: true });
    this.service.store.presence.enter();
    if (this.redis) this.workers = Array.from({ length: workerCount }, () => this.launchWorker());
    this.launchServe();
    await this.serve.says(this.redis ? `"${workerCount} worker` : '"ready"');
  }

  #launch(...args: string[]): Daemon {
    const daemon = new Daemon([...this.wrapper, ...tabledrop(...args)], this.root);
    this.#daemons.push(daemon);
    return daemon;
  }

  launchServe(): void {
    this.serve = this.#launch("serve");
  }

  launchWorker(): Daemon {
    return this.#launch("worker", "--threads", "1", "--stall-ms", String(STALL_MS));
  }

  count(what: string, more = 1): void {
    this.counts[what] = (this.counts[what] ?? 0) + more;
  }

  pick<Each>(choices: readonly Each[]): Each {
    return choices[Math.floor(this.random() * choices.length)];
  }

  /** Rejects while `serve` is down. */
  async fetch(path: string, init?: RequestInit): Promise<Response> {
    const { url } = JSON.parse(this.serve.lines.find((line) => line.includes('"listening"')) ?? "{}");
    return fetch(url + path, init);
  }

  nameOf({ routine, id }: Entry): string {
    return `${routine}-${id}.csv`;
  }

  pathOf(entry: Entry): string {
    return join(this.root, "inbox", entry.routine, this.nameOf(entry));
  }

  #entry(state: Entry["state"], routine?: string, rowCount?: number): Entry {
    const size = rowCount ?? (this.random() < 0.01 ? LARGE_ROWS : 1 + Math.floor(this.random() * 200));
    return this.ledger.add({ routine: routine ?? this.pick(ROUTINES).name, rowCount: size, state });
  }

  /** A file that is in a watched folder counts as acknowledged. */
  drop(routine?: string, rowCount?: number, mode?: number): Entry {
    const entry = this.#entry("in", routine, rowCount);
    writeFileSync(`${this.pathOf(entry)}.part`, this.ledger.text(entry), { mode });
    renameSync(`${this.pathOf(entry)}.part`, this.pathOf(entry));
    this.count("files dropped");
    return entry;
  }

  grow(entry: Entry): void {
    const from = entry.rowCount;
    Object.assign(entry, { grows: true, rowCount: from + 1 + Math.floor(this.random() * 20) });
    appendFileSync(this.pathOf(entry), this.ledger.text(entry, from));
    this.count("additions to logs");
  }

  /** Says whether it was acknowledged. */
  upload(routine?: string, rowCount?: number): Promise<boolean> {
    const entry = this.#entry("maybe", routine, rowCount);
    const body = new FormData();
    body.set("file", new Blob([this.ledger.text(entry)]), this.nameOf(entry));
    const uploading = this.fetch("/api/v1/uploads?wait=false", { method: "POST", body })
      .then(
        ({ ok }) => ok,
        () => false,
      )
      .then((isTaken) => {
        if (isTaken) entry.state = "in";
        this.count(isTaken ? "uploads acknowledged" : "uploads not acknowledged");
        return isTaken;
      });
    this.#uploads.push(uploading);
    return uploading;
  }

  feed(count: number): void {
    for (let at = 0; at < count; at++) this.random() < 0.2 ? this.upload() : this.drop();
  }

  #one(sql: string): number {
    return this.service.store.catalog.all<{ n: number }>(sql)[0].n;
  }

  get running(): number {
    return this.#one("SELECT count(*) AS n FROM runs WHERE finished_at IS NULL AND status = 'running'");
  }

  get isIdle(): boolean {
    return this.#one("SELECT count(*) AS n FROM runs WHERE finished_at IS NULL") === 0;
  }

  /** Waits until every acknowledged file has a run that has ended, with all of its rows if it succeeded. */
  async settle(): Promise<void> {
    await Promise.all(this.#uploads.splice(0));
    const { catalog } = this.service.store;
    await until("the runs to end", () => {
      assert(!this.serve.hasEnded, `serve has ended by itself:\n${this.serve.errorLines.join("\n")}`);
      assert.deepEqual(catalog.all("SELECT file, fault FROM runs WHERE status = 'failed' LIMIT 1"), []);
      if (!this.isIdle) return false;
      const stored = catalog.all<{ file: string; n: number }>(
        "SELECT file, max(row_count) AS n FROM runs GROUP BY file",
      );
      const rowCounts = new Map(stored.map(({ file, n }) => [file, n]));
      return this.ledger.entries.every(
        (each) => each.state !== "in" || each.isWritten || rowCounts.get(this.nameOf(each)) === each.rowCount,
      );
    });
  }

  /** Lets the work end, and stops the processes, unless that has been done. */
  async stop(): Promise<void> {
    if (this.#isStopped) return;
    await this.settle();
    const daemons = [this.serve, ...this.workers];
    // One that has only just started has no handler for the signal yet.
    for (const daemon of daemons) await daemon.says("{");
    for (const daemon of daemons) assert.equal(await daemon.stop("SIGTERM"), 0, "A process did not stop cleanly");
    assert.deepEqual(
      this.#daemons.flatMap(({ errorLines }) => errorLines),
      [],
    );
    this.#isStopped = true;
  }

  /** Compares the store with the ledger. */
  async audit(): Promise<Counts> {
    await this.stop();
    const tally = await Tally.of(this.service);
    this.ledger.checkExact(tally);
    assert.deepEqual((await verifyStore(this.service)).damage, []);
    const { store } = this.service;
    await sweepOrphans(store);
    const known = catalogedFiles(store.catalog).length + this.#one("SELECT count(*) AS n FROM garbage");
    const onDisk = readdirSync(store.segmentsDirectory).length + readdirSync(store.filesDirectory).length;
    assert(onDisk <= known, `${onDisk - known} files are left that nothing will delete`);
    return { ...this.counts, "tables checked": store.listTables().length, "rows checked": tally.rowCount };
  }

  async close(): Promise<void> {
    for (const daemon of this.#daemons) await daemon.stop();
    await this.redis?.daemon.stop();
    await this.service?.close();
  }

  /** For a run that has failed. */
  saveLogs(): void {
    for (const [at, { lines, errorLines }] of this.#daemons.entries()) {
      writeFileSync(join(this.root, `process-${at}.log`), [...lines, ...errorLines].join("\n"));
    }
  }
}
