// V8 compiles the readers only once they have run for a while, so a process's first large file would take twice as
// long as its later ones. A process that has nothing to do yet reads a made-up file instead.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { JobRunner } from "../job.ts";

const DIFFERENT_ROWS = 1_000;
/** About 3 MB for each thread, which is enough to give each a range of its own. */
const REPEATS_PER_THREAD = 28;

/** Compiled code is thrown away when it meets a case that it has not seen, so a row has all the usual kinds of cell. */
function madeUpRow(row: number): string {
  const wave = Math.sin(row);
  const time = new Date(Date.UTC(2026, 0, 1) + row * 100).toISOString();
  const numbers = [row, (wave * 10).toFixed(row % 5), (wave / 1000).toExponential(6), row % 50 ? wave * 100 : ""];
  return `${time},${numbers.join()},${wave > 0 ? "idle" : "charge"},"note ${row}",${row % 3 === 0}\n`;
}

export async function warmUp(runner: JobRunner, threads: number): Promise<void> {
  const directory = await mkdtemp(join(tmpdir(), "tabledrop-warm-up-"));
  try {
    const file = { path: join(directory, "rows.csv"), name: "rows.csv" };
    const rows = Array.from({ length: DIFFERENT_ROWS }, (_, row) => madeUpRow(row)).join("");
    await writeFile(file.path, ["time,n,a,b,c,state,note,ok\n", ...Array(threads * REPEATS_PER_THREAD).fill(rows)]);
    const output = { kind: "segments", directory, prefix: "made-up" } as const;
    await runner.run({ file, recipe: {}, output, scratchDirectory: join(directory, "scratch") });
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}
