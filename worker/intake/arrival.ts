// What intake is told of a file, and what it answers. It is plain data, because it comes from the watcher's thread.
import type { Sighting } from "../../storage/catalog/sources.ts";
import type { Checksums } from "../../storage/disk/digest.ts";
import type { Match } from "../match.ts";

/**
 * What has become of a file since it was captured.
 * - `writing`: it has been changing for so long that it is read anyway.
 * - `paused`: it has been still for `settleMs`.
 * - `stopped`: for longer than its writer has been seen to pause.
 * - `final`: for so long, or the user is so sure, that it is judged as it is.
 * - `overwritten`, `gone`: the capture is all that is left of this version.
 */
export type Stillness = "writing" | "paused" | "stopped" | "final" | "overwritten" | "gone";

/** A captured copy, written and closed. */
export interface Content {
  storedName: string;
  size: number;
  checksums: Checksums;
  /** An `open-line` is text whose last line has no line end. */
  ending: "line-end" | "open-line" | "binary";
}

/** A `Match` with its routine by name. */
export type NamedMatch = Omit<Match, "routine"> & { routine: string };

export function named(matches: readonly Match[]): NamedMatch[] {
  return matches.map(({ routine, name, key }) => ({ routine: routine.name, name, key }));
}

export interface Arrival {
  path: string;
  matches: NamedMatch[];
  sighting: Sighting;
  /** Absent if the catalog has the file under this stamp already. */
  content?: Content;
  stillness: Stillness;
  /** The file has changed since it was first seen, so it goes before any backlog. */
  isUrgent?: boolean;
  /** A version before this one was seen, and could not be captured. */
  followsMissed?: boolean;
  /** `after` has moved the file to `path`, and `matches` are those of its old place. */
  isMoved?: boolean;
}

export interface Taken {
  kind: "taken";
  /** Whether the catalog now names the copy. If not, it held nothing new. */
  keepsCopy: boolean;
  /** Whether its last record was left for later. */
  growing: boolean;
  /** The sources of the matches, and whether this was news to each. */
  sources: { id: number; changed: boolean }[];
}

export type Obstacle =
  | { kind: "missing" }
  /** It changed while it was read, or another process took it meanwhile. Capture it again. */
  | { kind: "changed" }
  /** Reading or storing it failed, for a reason that may pass. */
  | { kind: "trouble"; reason: string };
