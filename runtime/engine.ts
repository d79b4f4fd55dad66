import { setFlagsFromString } from "node:v8";

/**
 * Node 20 optimises a function so early that, over a thousand small files, compiling costs more than all the jobs.
 * Later versions wait longer by themselves, and have no such flag. It holds for all the threads of a process.
 */
export function optimiseLater(): void {
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=400000");
}

/**
 * On a large machine, V8 lets each thread's heap grow to four times what is alive before it collects. With this, a
 * backlog of 100,000 files takes half the memory, and a tenth more time.
 */
export function collectSooner(): void {
  setFlagsFromString("--heap-growing-percent=30");
}
