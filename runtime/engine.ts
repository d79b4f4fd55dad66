import { setFlagsFromString } from "node:v8";

/** V8's flags, each with the last version of Node that is known to have it. It would complain of one that it lacks. */
const FLAGS: [flag: string, lastNode: number][] = [
  // Node 20 optimises a function so early that, over a thousand small files, compiling costs more than all the jobs.
  ["--interrupt-budget=400000", 20],
  // Jobs that run side by side outlive a minor collection. V8 would conclude that their objects last, and make them
  // in the old heap. Each full collection that follows also discards the compiled code of short-lived closures.
  ["--no-allocation-site-pretenuring", 24],
  // The cores are busy with jobs, so waking further threads for a minor collection only adds to its cost.
  ["--no-parallel-scavenge", 24],
];

/** Suits V8 to many short jobs. It holds for all the threads of a process. */
export function tuneEngine(): void {
  const node = Number.parseInt(process.versions.node, 10);
  for (const [flag, lastNode] of FLAGS) if (node <= lastNode) setFlagsFromString(flag);
}

let savesMemory = false;
let transferCount = 0;

function setHeapGrowth(): void {
  // With 0, V8 decides.
  if (savesMemory) setFlagsFromString(`--heap-growing-percent=${transferCount > 0 ? 0 : 30}`);
}

/**
 * On a large machine, V8 lets each thread's heap grow to four times what is alive before it collects. With this, a
 * backlog of 100,000 files takes half the memory, and a tenth more time.
 */
export function collectSooner(): void {
  savesMemory = true;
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
