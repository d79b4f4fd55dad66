import type { Match } from "../match.ts";

/**
 * How long a file has been still.
 * - `writing`: not for `settleMs`, but it has been changing for so long that it is taken anyway.
 * - `paused`: for `settleMs`.
 * - `stopped`: for longer than its writer has been seen to pause.
 * - `final`: for so long, or the user is so sure, that it is judged as it is.
 */
export type Stillness = "writing" | "paused" | "stopped" | "final";

/** A file to take in. */
export interface Arrival {
  path: string;
  matches: Match[];
  stillness: Stillness;
  /** The stamp under which it was seen to be still. */
  stamp?: string;
  /** Compare its bytes even if its stamp is known: two writes within one tick of the clock share a stamp. */
  suspect?: boolean;
}

export interface Taken {
  kind: "taken";
  stamp: string;
  identity: string | null;
  place: string | null;
  /** Whether its last record was left for a later look. */
  growing: boolean;
  /** For each match: its source, and whether this was news to it. */
  sources: { id: number; changed: boolean }[];
}

export type Outcome =
  | Taken
  | { kind: "missing" }
  /** It changed while it was read, or another process took it meanwhile. Look again. */
  | { kind: "changed" }
  /** It is growing, and was run a moment ago. */
  | { kind: "deferred"; forMs: number }
  | { kind: "unfinished"; reason: string }
  /** Reading or storing it failed, for a reason that may pass. */
  | { kind: "trouble"; reason: string };
