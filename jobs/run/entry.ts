// What the runner's threads and child processes run.
import { isMainThread } from "node:worker_threads";
import { answering, answerParent } from "../../runtime/answering.ts";
// Loaded ahead, so that the first file does not wait for it.
import "../../storage/segments/writer.ts";
import { readExcerpt } from "./excerpt.ts";
import { readFile } from "./read-file.ts";
import { TASKS } from "./tasks.ts";

/** They take one task of a job, or a whole job. */
const OFFERED = { readFile, readExcerpt, ...TASKS };

export type Offered = typeof OFFERED;

export interface Call {
  name: keyof Offered;
  args: unknown[];
}

function answer({ name, args }: Call): unknown {
  return (OFFERED[name] as (...given: unknown[]) => unknown)(...args);
}

export default answering(answer);
if (isMainThread) answerParent(answer);
