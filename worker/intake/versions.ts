// What a file's content means to the sources that the catalog knows: the rules of docs/watching.md.
import { resolve } from "node:path";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import type { StoredFile } from "../../storage/catalog/files.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import {
  addVersion,
  endSource,
  latestVersion,
  type Sighting,
  type Source,
  sightSource,
  sourceAt,
  sourceWithIdentity,
  startSource,
} from "../../storage/catalog/sources.ts";
import type { Checksums } from "../../storage/disk/digest.ts";
import { identityOf, look } from "../capture/sighting.ts";
import type { Match } from "../match.ts";
import type { Stillness } from "./arrival.ts";

/** The sources that a file may be a version of. */
export interface Candidates {
  atPath?: Source;
  /** One with the file's identity, which has left its own path. */
  renamed?: Source;
}

export interface Content extends Sighting {
  size: number;
  checksums: Checksums;
  endsLine: boolean;
}

function isStillAt({ state, path, identity }: Source, { routine }: Match): boolean {
  if (state === "ended" || path === null) return false;
  const stats = look(resolve(routine.watch ?? "", path));
  return stats !== undefined && identityOf(stats) === identity;
}

export function candidatesFor(catalog: Catalog, match: Match, identity: string | null): Candidates {
  const atPath = sourceAt(catalog, match.routine.name, match.key);
  if (identity === null || atPath?.identity === identity) return { atPath };
  const twin = sourceWithIdentity(catalog, match.routine.name, identity);
  return { atPath, renamed: twin && !isStillAt(twin, match) ? twin : undefined };
}

/** A crash can come between moving a file away and noting that. What is at the path then is another file. */
function hasLeft({ state, identity }: Source, sighting: Sighting): boolean {
  return state === "leaving" && identity !== sighting.identity;
}

/** The source whose latest bytes the file begins with, or equals. */
export function continuedSource({ atPath, renamed }: Candidates, content: Content): Source | undefined {
  const continues = (source: Source): boolean => content.checksums.get(source.size) === source.checksum;
  if (renamed && continues(renamed)) return renamed;
  return atPath && !hasLeft(atPath, content) && continues(atPath) ? atPath : undefined;
}

export interface Reading {
  content: Content;
  stillness: Stillness;
  /** Absent when the bytes are those of a version that is stored already. */
  file?: StoredFile;
}

export interface Recorded {
  id: number;
  changed: boolean;
  growing: boolean;
}

/** Records a file for one routine, and queues a run if there is anything new in it. */
export function recordVersion(
  catalog: Catalog,
  match: Match,
  candidates: Candidates,
  reading: Reading,
  owner: Owner,
): Recorded {
  const { content, stillness, file } = reading;
  const { atPath } = candidates;
  const source = continuedSource(candidates, content);
  if (atPath && atPath !== source) endSource(catalog, atPath, atPath.identity !== content.identity, owner);
  if (!source) {
    const { stamp, identity, place } = content;
    const previous_id = atPath && !hasLeft(atPath, content) ? atPath.id : null;
    const started = { routine: match.routine.name, path: match.key, name: match.name, previous_id };
    const version = { file: file as StoredFile, growing: stillness === "writing" };
    const id = startSource(catalog, { stamp, identity, place, ...started }, version, owner);
    return { id, changed: true, growing: version.growing };
  }
  sightSource(catalog, source.id, match.key, source.path === match.key ? source.name : match.name, content);
  if (content.size > source.size) {
    // A writer that has added to the file once will again, and buffered writes end in the middle of a number.
    const growing = stillness === "writing" || (stillness === "paused" && !content.endsLine);
    addVersion(catalog, source, { file: file as StoredFile, growing }, owner);
    return { id: source.id, changed: true, growing };
  }
  const isComplete = source.growing === 1 && (stillness === "stopped" || stillness === "final");
  if (isComplete) addVersion(catalog, source, { ...latestVersion(source), growing: false }, owner);
  return { id: source.id, changed: isComplete, growing: source.growing === 1 && !isComplete };
}
