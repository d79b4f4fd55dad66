import { setFlagsFromString } from "node:v8";

/**
 * Node 20 optimises a function so early that, over a thousand small files, compiling costs more than all the jobs.
 * Later versions wait longer by themselves, and have no such flag. It holds for all the threads of a process.
 */
export function optimiseLater(): void {
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=400000");
}
