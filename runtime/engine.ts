import { setFlagsFromString } from "node:v8";

/**
 * Node 20 optimises a function so early that, over a thousand small files, compiling costs more than all the jobs.
 * Later versions wait longer by themselves, and have no such flag. It holds for all the threads of a process.
 */
export function optimiseLater(): void {
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=400000");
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
