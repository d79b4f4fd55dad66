// Takes a file that a user has named, with no wait for it to settle.
import { setTimeout as delay } from "node:timers/promises";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import { sourceAt } from "../../storage/catalog/sources.ts";
import type { Store } from "../../storage/store.ts";
import type { FileCopy } from "../../storage/stored-files.ts";
import { Capture, isUnchanged, type Original, withOriginal } from "../capture/capture.ts";
import type { Match } from "../match.ts";
import type { Pipeline } from "../pipeline.ts";
import { named, type Obstacle, type Taken } from "./arrival.ts";

const MOST_TRIES = 20;
const BETWEEN_TRIES_MS = 50;

export interface Taking {
  store: Store;
  pipeline: Pipeline;
  signal?: AbortSignal;
}

async function takeOpen(
  { store, pipeline, signal }: Taking,
  original: Original,
  matches: Match[],
): Promise<Taken | Obstacle> {
  const { intake, scheduler } = pipeline;
  const { path, size, sighting } = original;
  const arrival = { path, matches: named(matches), sighting, stillness: "final" as const };
  const sources = matches.map(({ routine, key }) => sourceAt(store.catalog, routine.name, key));
  // Two writes within one tick of the clock share a stamp, but writing a large file takes longer than that.
  if (size > SMALL_FILE_BYTES && sources.every((source) => source?.stamp === sighting.stamp))
    return intake.take(arrival);
  const [{ routine, name }] = matches;
  let copyPath = "";
  const onCopy = async (copy: FileCopy): Promise<void> => {
    copyPath = copy.path;
    const file = { path: copyPath, name, original: { path, stamp: sighting.stamp } };
    if (!sources[0] && scheduler.headStart(routine, file)) copy.file.bypassCache(copy.path);
  };
  try {
    const capture = await Capture.whole(store, original, { onCopy, signal });
    if (!capture) return { kind: "changed" };
    await using copy = capture.copy;
    // A file that grows while it is read is still being written, and is taken as far as it goes.
    const stillness = isUnchanged(original) ? "final" : "writing";
    const outcome = await intake.take({ ...arrival, stillness, content: capture.content() });
    if (outcome.kind === "taken" && outcome.keepsCopy) copy.keep();
    return outcome;
  } finally {
    scheduler.dropHeadStart(copyPath);
  }
}

export async function takeNow(taking: Taking, path: string, matches: Match[]): Promise<Taken | Obstacle> {
  for (let tries = 1; ; tries++) {
    const outcome = await withOriginal(path, matches[0].routine.watch, (original) =>
      takeOpen(taking, original, matches),
    );
    if (outcome.kind !== "changed" || tries === MOST_TRIES || taking.signal?.aborted) return outcome;
    await delay(BETWEEN_TRIES_MS);
  }
}
