// The name that a dataset has until a user gives it one. It is made of words, so SQL needs no quotes for it.
import { freeName } from "../schema.ts";
import { type Kind, wordsOf } from "./kind.ts";

/** A shorter stem, such as `SN`, says less than a folder's name. */
const SHORTEST_TELLING_STEM = 3;
const MOST_WORDS = 4;
/** What is left of the names of parts that nobody has named, such as `Sheet1` and `table2`. */
const UNNAMED_PARTS = ["", "sheet", "table"];

type Nameable = Kind & { routine: string };

function sharedWords(lists: readonly (readonly string[])[]): string[] {
  return lists[0].filter((word) => word !== "" && lists.every((list) => list.includes(word)));
}

function sharedName(lists: readonly (readonly string[])[]): string {
  return sharedWords(lists).slice(0, MOST_WORDS).join("_");
}

function wantedName(kinds: readonly Nameable[]): string {
  const stem = sharedName(kinds.map((kind) => kind.stem));
  if (stem.length >= SHORTEST_TELLING_STEM) return stem;
  const folder = sharedWords(kinds.map((kind) => kind.folders)).at(-1);
  const routine = kinds[0].routine === "default" ? "" : wordsOf(kinds[0].routine).join("_");
  return folder || routine || stem || columnWords(kinds).slice(0, 2).join("_") || "files";
}

function columnWords(kinds: readonly Nameable[]): string[] {
  return sharedWords(kinds.map((kind) => kind.names)).flatMap((name) => wordsOf(name)[0] ?? []);
}

function tellingWords(kinds: readonly Nameable[]): string[] {
  const part = sharedName(kinds.map((kind) => kind.part ?? []));
  return [...(UNNAMED_PARTS.includes(part) ? [] : [part]), ...columnWords(kinds), kinds[0].format ?? "text"];
}

/** A name for each group, none of them `taken`. Groups that want the same are told apart by sheet, column or format. */
export function nameGroups(groups: readonly (readonly Nameable[])[], taken: Iterable<string>): string[] {
  const wanted = groups.map(wantedName);
  const rivals = new Map<string, Map<string, number>>();
  const groupCounts = new Map<string, number>();
  for (const [at, name] of wanted.entries()) {
    const counts = rivals.get(name) ?? new Map<string, number>();
    for (const word of new Set(tellingWords(groups[at]))) counts.set(word, (counts.get(word) ?? 0) + 1);
    rivals.set(name, counts);
    groupCounts.set(name, (groupCounts.get(name) ?? 0) + 1);
  }
  const used = new Set(taken);
  return wanted.map((name, at) => {
    const isContested = groupCounts.get(name) !== 1;
    const own = isContested && tellingWords(groups[at]).find((word) => rivals.get(name)?.get(word) === 1);
    const free = freeName(own ? `${name}_${own}` : name, used);
    used.add(free);
    return free;
  });
}
