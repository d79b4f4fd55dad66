// How regularly something arrives, and so when it is overdue. Times are milliseconds since 1970.

/** It is plain data, so that it outlasts a restart. */
export interface Rhythm {
  lastAt: number;
  /** The latest gaps between beats, the oldest first. Arrivals that follow each other closely are one beat. */
  gaps: number[];
  /** The two longest gaps of each of the latest days, in which it had any. */
  pauses: { day: number; longest: number[] }[];
  beatAt: number;
  beatSize: number;
}

const DAY_MS = 86_400_000;
const MOST_GAPS = 20;
const LEAST_GAPS = 4;
/** Long enough to hold two weekends. */
const PAUSE_MEMORY_DAYS = 15;
/** A beat with more arrivals is a backlog that somebody is copying in, and says nothing of a station's pace. */
const MOST_IN_BEAT = 50;
const USUAL_GAPS_TO_OVERDUE = 3;
const PAUSE_MARGIN = 1.5;

export function firstBeat(at: number): Rhythm {
  return { lastAt: at, gaps: [], pauses: [], beatAt: at, beatSize: 1 };
}

function learn(rhythm: Rhythm, gap: number, at: number): void {
  const day = Math.floor(at / DAY_MS);
  const today = rhythm.pauses.find((each) => each.day === day)?.longest ?? [];
  const earlier = rhythm.pauses.filter((each) => each.day !== day && each.day >= day - PAUSE_MEMORY_DAYS);
  rhythm.gaps = [...rhythm.gaps, gap].slice(-MOST_GAPS);
  rhythm.pauses = [...earlier, { day, longest: [...today, gap].sort((a, b) => b - a).slice(0, 2) }];
}

/** With `isCatchingUp`, nobody was watching for a part of the gap, so it teaches nothing. */
export function addArrival(rhythm: Rhythm, at: number, beatMs: number, isCatchingUp = false): void {
  rhythm.lastAt = Math.max(rhythm.lastAt, at);
  if (at - rhythm.beatAt < beatMs) {
    rhythm.beatSize++;
    return;
  }
  if (!isCatchingUp && rhythm.beatSize <= MOST_IN_BEAT) learn(rhythm, at - rhythm.beatAt, at);
  rhythm.beatAt = at;
  rhythm.beatSize = 1;
}

/** Undefined until it has come often enough to tell. */
export function usualGap({ gaps }: Rhythm): number | undefined {
  return gaps.length < LEAST_GAPS ? undefined : gaps.toSorted((a, b) => a - b)[gaps.length >> 1];
}

/** The longest silence that is normal. A pause that has happened twice, like a night, is normal; one outage is not. */
export function longestNormalSilence(rhythm: Rhythm): number | undefined {
  const usual = usualGap(rhythm);
  const [, repeated = 0] = rhythm.pauses.flatMap(({ longest }) => longest).sort((a, b) => b - a);
  return usual && Math.max(usual * USUAL_GAPS_TO_OVERDUE, repeated * PAUSE_MARGIN);
}
