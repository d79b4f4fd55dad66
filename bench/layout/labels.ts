// The known roles of a file's lines, in a short notation: `5N 6U 7-120r 121z`.

import { readFileSync } from "node:fs";
import type { State } from "../../jobs/layout/path.ts";

/** The states that each letter stands for. A line with no letter is a note. */
export const LETTERS = {
  G: ["group"],
  N: ["names"],
  M: ["moreNames"],
  U: ["units", "unitsAbove"],
  S: ["setting"],
  /** The first row of a block that has no header. */
  R: ["bareFirst"],
  r: ["firstRow", "row", "bareRow"],
  z: ["summary"],
  ".": ["outside", "gap", "aside", "bareAside"],
} satisfies Record<string, State[]>;

/** `?` leaves a line's role open. */
export type Letter = keyof typeof LETTERS | "?";

export interface Label {
  roles: string;
  /** Those of the file's tables. A sheet has none. */
  delimiters?: string[];
  isLabelled?: boolean;
  hasPhrases?: boolean;
  /** A made-up file with this is a sheet, with these cells merged. */
  merged?: string[];
}

/** A real file, by where it is published. The repository stands for its maker. */
export interface RealLabel extends Label {
  repo: string;
  commit: string;
  path: string;
}

export function readLabels<Entry extends Label>(name: string): Entry[] {
  const text = readFileSync(new URL(`../../../bench/layout/${name}.jsonl`, import.meta.url), "utf8");
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Gives the letter of any line. */
export function lettersOf(roles: string): (line: number) => Letter {
  const letters: Letter[] = [];
  let rest: [from: number, Letter] = [Infinity, "."];
  for (const [, from, dash, to, letter] of roles.matchAll(/(\d+)(-?)(\d*)([A-Za-z?])/g)) {
    if (dash && !to) rest = [Number(from), letter as Letter];
    for (let line = Number(from); line <= Number(to || from); line++) letters[line] = letter as Letter;
  }
  return (line) => letters[line] ?? (line >= rest[0] ? rest[1] : ".");
}
