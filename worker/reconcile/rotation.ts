// A log that is rotated or packed comes again under a longer name: log.csv as log.csv.1, log-monday.csv, 2026-03-14_log.csv or log.csv.gz.
import { posix } from "node:path";
import type { Routine } from "../../config/config.ts";
import { type Source, sourcesAtAnyOf } from "../../storage/catalog/sources.ts";
import type { Store } from "../../storage/store.ts";
import { copyOf } from "../../storage/stored-files.ts";
import { type Bytes, endOf, searchContent } from "../capture/bytes.ts";
import { keepsEndOf, withOriginal } from "../capture/capture.ts";
import { statsAt } from "../capture/sighting.ts";
import { pathOf } from "../intake/versions.ts";

const PACKED = /\.gz$/i;
const BEFORE_SEPARATOR = /(?<=[^\s._(-])(?=[\s._(-])/g;
const MOST_SHORTENINGS = 8;
const MOST_CANDIDATES = 20;

/** The paths that a file may have been rotated from: its own shortened, in its folder or the one above. */
export function earlierPaths(path: string): string[] {
  const { dir, base } = posix.parse(path);
  const unpacked = base.replace(PACKED, "");
  const { name: stem, ext } = posix.parse(unpacked);
  const cuts = (name: string): string[] =>
    [...name.matchAll(BEFORE_SEPARATOR)].slice(0, MOST_SHORTENINGS).map(({ index }) => name.slice(0, index));
  const undated = unpacked.replace(/^\d{4}[\d._T-]*[\s._-]/, "");
  const names = [undated, ...cuts(base), ...cuts(stem).map((start) => start + ext)].filter((name) => name !== base);
  // logrotate's delaycompress packs log.csv.1 as log.csv.2.gz.
  const [, log, number] = /^(.+\.\w+)\.(\d+)\.gz$/i.exec(base) ?? [];
  if (log) names.push(`${log}.${Number(number) - 1}`);
  const folders = new Set([dir, posix.dirname(dir)]);
  return [...new Set([...folders].flatMap((folder) => names.map((name) => posix.join(folder, name))))];
}

/** A preamble may change as the log grows, so no more than its last line is asked for. */
function lastLineOf(end: Buffer): Buffer {
  return end.subarray(Math.max(0, end.lastIndexOf("\n", -2)));
}

/** Whether the source's file is gone from its path, or has started afresh there. */
export async function hasLeft(store: Store, routine: Routine, source: Source): Promise<boolean> {
  if (source.state !== "present") return true;
  const copy = copyOf(store, source.file_id);
  const isThere = await withOriginal(pathOf(source, routine) as string, undefined, async (original) => {
    if (original.sighting.identity !== source.identity || original.size < source.size) return false;
    return !copy || keepsEndOf({ ...original, size: Number.POSITIVE_INFINITY }, copy);
  });
  return isThere === false || (isThere !== true && isThere.kind === "missing");
}

/** The sources that a file may have been rotated from: one of the two has the other's last line. */
export async function likelyOrigins(store: Store, routine: Routine, source: Source, file: Bytes): Promise<Source[]> {
  if (source.path === null) return [];
  const extension = posix.extname(source.path);
  // With no file in its place, `board.csv` has just left, and `board_2.csv` is the next unit. A rename would have shown.
  const candidates = sourcesAtAnyOf(store.catalog, routine.name, earlierPaths(source.path), MOST_CANDIDATES).filter(
    (each) =>
      each.moved_to === null &&
      (posix.extname(each.path as string) !== extension || statsAt(pathOf(each, routine) as string)),
  );
  const same = candidates.filter(({ checksum }) => checksum === source.checksum);
  if (same.length === candidates.length || routine.run) return same;
  const others = candidates.flatMap((from) => {
    const copy = from.size > 0 && !same.includes(from) ? copyOf(store, from.file_id) : undefined;
    return copy ? [{ from, copy }] : [];
  });
  const lastLines = others.map(({ copy }) => lastLineOf(endOf(copy)));
  const content = await searchContent(file, lastLines).catch(() => undefined);
  const likely = others.filter((_, at) => content?.found.has(lastLines[at])).map(({ from }) => from);
  // The log may have gone on for a moment after it was copied, which the latest two sources would show.
  for (const { from, copy } of content?.end.length && likely.length === 0 ? others.slice(0, 2) : []) {
    if ((await searchContent(copy, [lastLineOf(content?.end as Buffer)])).found.size > 0) likely.push(from);
  }
  // Without its copy, only the rows can tell.
  const [latest] = candidates;
  return [...same, ...likely, ...(copyOf(store, latest.file_id) || same.includes(latest) ? [] : [latest])];
}
