// A check that needs no answers: which lines of values have reached no typed row?

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { partPath } from "../../jobs/input/prepare.ts";
import type { JobResult } from "../../jobs/job.ts";
import { linesOf, preview } from "./read.ts";

const LEAST_RUN = 3;

/** How many values a line has, if it is mostly values. This knows nothing of the detector's dialects or looks. */
function valueCountOf(text: string): number {
  const words = text.split(/[\s,;|"]+/).filter((word) => word !== "");
  const values = words.filter((word) => /^[+-]?\.?\d[\d.:/eE+-]*$/.test(word)).length;
  return values > 1 && values >= words.length * 0.7 ? values : 0;
}

/** The lines that stand in a run of like lines of values, and are no row of a table that has a typed column. */
async function lostLines(path: string, { lines: runs = [], tables }: JobResult): Promise<number[]> {
  const typed = tables.filter(({ columns }) =>
    columns.some((column) => column.dataType !== "STRING" && !column.properties.generated),
  );
  const lost: number[] = [];
  for (const { name, lines } of await linesOf(path, Infinity)) {
    const own = runs.filter(({ part }) => part === partPath(undefined, name));
    const isKept: boolean[] = [];
    for (const { from, to, role, table } of own)
      for (let line = from; line <= to; line++)
        isKept[line] =
          role === "summary" || role === "torn" || (role === "row" && typed.some((other) => other.name === table));
    const counts = lines.map(({ text }) => valueCountOf(text));
    const beginsRun = (at: number): boolean =>
      at >= 0 &&
      Array.from({ length: LEAST_RUN }, (_, step) => counts[at + step]).every(
        (count) => count > 0 && count === counts[at],
      );
    for (const [at, { start }] of lines.entries())
      if (own.length > 0 && !isKept[start.line] && [at, at - 1, at - 2].some(beginsRun)) lost.push(start.line);
  }
  return lost;
}

export async function checkFolder(folder: string): Promise<void> {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const counts = { clean: 0, flagged: 0, refused: 0, inDoubt: 0 };
  for (const { parentPath, name } of files) {
    const path = join(parentPath, name);
    const result = await preview(path, 0);
    if (typeof result === "string") {
      counts.refused++;
      console.log(`refused  ${result.split("\n")[0].slice(0, 160)}`);
      continue;
    }
    const lost = await lostLines(path, result);
    counts[lost.length > 0 ? "flagged" : "clean"]++;
    if (result.findings.some(({ options }) => options)) counts.inDoubt++;
    if (lost.length > 0)
      console.log(`flagged  ${path}: ${lost.length} lines of values are in no typed row, from line ${lost[0]}`);
  }
  console.log(
    `${files.length} files: ${counts.clean} clean, ${counts.flagged} flagged, ${counts.refused} refused; ${counts.inDoubt} have a runner-up reading`,
  );
}
