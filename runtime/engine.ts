import { setFlagsFromString } from "node:v8";

/** V8's flags, each with the last version of Node that is known to have it. It would complain of one that it lacks. */
const FLAGS: [flag: string, lastNode: number][] = [
  // Node 20 optimises a function so early that, over a thousand small files, compiling costs more than all the jobs.
  ["--interrupt-budget=400000", 20],
  // An inlined `map` makes another kind of array than the built-in one, which throws away the code of all that get it.
  ["--no-turbo-inline-array-builtins", 24],
  // Jobs that run side by side outlive a minor collection. V8 would conclude that their objects last, and make them
  // in the old heap. Each full collection that follows also discards the compiled code of short-lived closures.
  ["--no-allocation-site-pretenuring", 24],
  // The cores are busy with jobs, so waking further threads for a minor collection only adds to its cost.
  ["--no-parallel-scavenge", 24],
];

const NODE_VERSION = Number.parseInt(process.versions.node, 10);

/** Suits V8 to many short jobs. It holds for all the threads of a process. */
export function tuneEngine(): void {
  for (const [flag, lastNode] of FLAGS) if (NODE_VERSION <= lastNode) setFlagsFromString(flag);
}

/** For a process that stays. Most functions run once for each file, and compiling them pays after a few thousand. */
export function optimiseSooner(): void {
  if (NODE_VERSION <= 20) setFlagsFromString("--interrupt-budget=60000");
}

/** Each full collection discards compiled code, so only a process that remembers so many files has them often. */
const MANY_FILES = 20_000;

let savesMemory = false;
let hasManyFiles = false;
let transferCount = 0;

function setHeapGrowth(): void {
  // With 0, V8 decides.
  if (savesMemory) setFlagsFromString(`--heap-growing-percent=${transferCount > 0 ? 0 : hasManyFiles ? 30 : 100}`);
}

/**
 * On a large machine, V8 lets each thread's heap grow to four times what is alive before it collects. With this, a
 * backlog of 100,000 files takes half the memory, and a tenth more time.
 */
export function collectSooner(): void {
  savesMemory = true;
  setHeapGrowth();
}

export function limitHeapGrowthFor(fileCount: number): void {
  hasManyFiles = fileCount >= MANY_FILES;
  setHeapGrowth();
}

/**
 * Suspends `collectSooner` while a large transfer is under way. Each chunk from a socket counts as growth of the heap,
 * and the full collections that follow would take as long as the transfer.
 */
export function collectLater(): Disposable {
  transferCount++;
  setHeapGrowth();
  return {
    [Symbol.dispose]() {
      transferCount--;
      setHeapGrowth();
    },
  };
}
