// When a mistake in the config is still there, thousands of files would fail again as they did before.
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { latestRunOf, type Run } from "../../storage/catalog/runs.ts";
import { counted, likenessOf } from "../../table/errors.ts";
import type { Report } from "../../worker/events.ts";

/** So many files that failed alike are tried before the rest of them are. */
const SAMPLE = 20;

/** The files whose last runs failed alike. */
interface Group {
  sentCount: number;
  /** How those that were tried have ended: the likenesses of their faults, and undefined for a success. */
  outcomes: Set<string | undefined>;
}

/**
 * Retries sources in their order, in waves. The rest of a group is left if all of its sample have failed again in one
 * way. `retry` gives the new run of each source that it is given, in order, and then any others.
 */
export async function retryUnlessHopeless(
  catalog: Catalog,
  sourceIds: readonly number[],
  retry: (sourceIds: number[]) => Promise<Run[]>,
  report?: Report,
): Promise<Run[]> {
  const groups = new Map<string, Group>();
  const groupOf = (sourceId: number): Group | undefined => {
    const fault = latestRunOf(catalog, sourceId)?.fault;
    if (!fault) return undefined;
    const likeness = likenessOf(JSON.parse(fault));
    if (!groups.has(likeness)) groups.set(likeness, { sentCount: 0, outcomes: new Set() });
    return groups.get(likeness);
  };
  const waves: Run[][] = [];
  let wave: { id: number; group?: Group }[] = [];
  const finishWave = async (): Promise<void> => {
    if (wave.length === 0) return;
    const runs = await retry(wave.map(({ id }) => id));
    for (const [at, { fault }] of runs.entries()) wave[at]?.group?.outcomes.add(fault && likenessOf(fault));
    waves.push(runs);
    wave = [];
  };
  let leftCount = 0;
  for (const id of sourceIds) {
    const group = groupOf(id);
    if (group && group.sentCount++ === SAMPLE) await finishWave();
    if (group && group.sentCount > SAMPLE && group.outcomes.size === 1 && !group.outcomes.has(undefined)) leftCount++;
    else wave.push({ id, group });
  }
  await finishWave();
  const message = `Stopped early: ${SAMPLE} files failed again alike, so ${counted(leftCount, "more file")} with the same earlier error went untried. --keep-going tries them all.`;
  if (leftCount > 0) report?.({ kind: "trouble", message });
  return waves.flat();
}
