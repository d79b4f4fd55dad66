import type { Routine } from "../../config/config.ts";
import type { Line } from "../../storage/catalog/queue.ts";
import type { RunRow } from "../../storage/catalog/runs.ts";
import { type Capacity, POOLS, type Pool, poolOf } from "./dispatcher.ts";

/** What one routine has in one pool. */
interface Share {
  jobs: number;
  /** Also those that are past their job. */
  runs: number;
  /** Those on large files, or by the routine's `run`. Only a few go at a time, since each may fill the machine. */
  heavyJobs: number;
  lastTurn: number;
}

/** A run's hold on its pool. */
export interface Turn {
  /** May be called more than once. */
  endJob(): void;
  end(): void;
}

/** Small files that go in batches are in no pool. Each routine has its own room for them, so none can fill another's. */
type Room = Pool | "batch";
type Routines = ReadonlyMap<string, Routine>;
/** Gives up to `most` of a line's runs that may start, in their order. */
type Ready = (line: Line, most: number) => RunRow[];

function isHeavy(routine: Routine | undefined, { large }: Line): boolean {
  return large === 1 || routine?.run !== undefined;
}

/** Shares the dispatcher among routines, so that one's backlog does not delay another's files. */
export class Turns {
  readonly #shares = new Map<string, Share>();
  readonly #jobs: Record<Room, number> = { small: 0, large: 0, slow: 0, batch: 0 };
  readonly #runs: Record<Room, number> = { small: 0, large: 0, slow: 0, batch: 0 };
  #count = 0;
  readonly #batchRoom: (routine: Routine) => number;

  /** `batchRoom` is the dispatcher's. */
  constructor(batchRoom: (routine: Routine) => number = () => 0) {
    this.#batchRoom = batchRoom;
  }

  get hasLargeJobs(): boolean {
    return [...this.#shares.values()].some(({ heavyJobs }) => heavyJobs > 0);
  }

  /** The runs to start now. */
  choose(routines: Routines, capacity: Capacity, lines: readonly Line[], ready: Ready): RunRow[] {
    const batched = lines.flatMap((line) => {
      const most = this.#batchRoomOf(routines.get(line.routine), line);
      const { jobs, runs } = this.#shareOf("batch", line.routine);
      const room = Math.min(most - jobs, most * 4 - runs);
      return most > 0 && room >= most / 4 ? ready(line, room) : [];
    });
    const pooled = POOLS.flatMap((pool) => {
      const own = lines.filter((line) => this.#poolOf(routines.get(line.routine), line) === pool);
      const room = this.#roomIn(pool, capacity);
      // A slow job may never end, so a routine that has none starts one even in a full pool.
      const isDue = (rank: number): boolean => pool === "slow" && capacity.slow > 0 && rank === 0;
      const ranked = [...new Set(own.map(({ routine }) => routine))].flatMap((name) => {
        const { jobs, heavyJobs, lastTurn } = this.#shareOf(pool, name);
        const runs = own.flatMap((line) => {
          const allowed = Math.max(room, Number(isDue(jobs)));
          const most = isHeavy(routines.get(name), line) ? Math.min(allowed, capacity.large - heavyJobs) : allowed;
          return line.routine === name && most > 0 ? ready(line, most) : [];
        });
        runs.sort((a, b) => b.urgent - a.urgent || a.id - b.id);
        return runs.map((run, at) => ({ run, rank: jobs + at, lastTurn }));
      });
      // Room goes to the routine with the fewest jobs, and then to the one that has waited longest for its turn.
      ranked.sort((a, b) => a.rank - b.rank || a.lastTurn - b.lastTurn || a.run.id - b.run.id);
      return ranked.filter(({ rank }, at) => at < room || isDue(rank)).map(({ run }) => run);
    });
    return [...pooled, ...batched];
  }

  begin(routine: Routine | undefined, run: RunRow): Turn {
    const pool = this.#poolOf(routine, run);
    const share = this.#shareOf(pool, run.routine);
    const count = (change: number): void => {
      this.#jobs[pool] += change;
      share.jobs += change;
      if (isHeavy(routine, run)) share.heavyJobs += change;
    };
    count(1);
    this.#runs[pool]++;
    share.runs++;
    share.lastTurn = ++this.#count;
    let hasJob = true;
    const endJob = (): void => {
      if (hasJob) count(-1);
      hasJob = false;
    };
    const end = (): void => {
      endJob();
      this.#runs[pool]--;
      share.runs--;
    };
    return { endJob, end };
  }

  #batchRoomOf(routine: Routine | undefined, { large }: Line): number {
    return routine && large === 0 ? this.#batchRoom(routine) : 0;
  }

  #poolOf(routine: Routine | undefined, line: Line): Room {
    return this.#batchRoomOf(routine, line) > 0 ? "batch" : poolOf(routine, line.large === 1);
  }

  #roomIn(pool: Pool, capacity: Capacity): number {
    const most = capacity[pool];
    // Runs that are past their job count too, so that a slow commit holds the jobs back.
    const room = Math.min(most - this.#jobs[pool], most * 4 + capacity.small - this.#runs[pool]);
    // Claiming is a transaction, so small files under load wait for room for several.
    return room < (pool === "small" ? most / 4 : 0) ? 0 : room;
  }

  #shareOf(pool: Room, routine: string): Share {
    const key = `${pool} ${routine}`;
    const share = this.#shares.get(key) ?? { jobs: 0, runs: 0, heavyJobs: 0, lastTurn: 0 };
    this.#shares.set(key, share);
    return share;
  }
}
