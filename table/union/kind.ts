// What kind of file a table came from. Tables whose kinds are alike make a dataset.
import type { DecimalMark } from "../read-number.ts";
import type { DateOrder } from "../scan-time.ts";
import { type Column, isGenerated, NUMERIC_TYPES, type Properties } from "../schema.ts";
import { bareName } from "./identity.ts";

/** The properties that say where a file's own table came from. */
export const SOURCE_FILE = "sourceFile";
export const SOURCE_RUN = "sourceRun";

/** What one file may leave open, and another of its kind may settle. */
export interface Spelling {
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
  encoding?: string;
}

export interface SpellingEvidence {
  /** Files with another delimiter come from another locale, and settle nothing for this one. */
  delimiter?: string;
  /** What the file's own cells settle. The files of an appending table may have shown `both`. */
  shown?: { [Key in keyof Spelling]: Spelling[Key] | "both" | null };
  /** What they leave open, with what the dataset answered, or null. */
  open?: { [Key in keyof Spelling]: Spelling[Key] | null };
  /** The columns in which `1.500` is 1500, since the file has decimal commas. */
  grouped?: string[];
  /** Those in which it was taken for 1.5, since the file shows no decimal mark. */
  guessed?: string[];
  /** The encoding that it was taken to have, if that is open. */
  guessedEncoding?: string;
  /** Of an appending table: the columns that are text only because of what its first file left open. */
  doubted?: string[];
}

export interface Kind extends SpellingEvidence {
  /** The file's own columns, without case or units, sorted. */
  names: string[];
  /** The keys of its preamble, likewise. */
  keys: string[];
  /** The words of its name, and of its folders' names, without serial numbers and dates. */
  stem: string[];
  folders: string[];
  /** The words of its sheet's or group's name. */
  part?: string[];
  /** Absent for text, and for what is packed. */
  format?: string;
  /** Of an appending table: what its files with other delimiters than the first have shown. */
  others?: SpellingEvidence[];
}

/** Keys that the file did not choose. */
const OUR_KEYS = /^(?:title|comment|footer|sourceFile|sourceRun)(?:_\d+)?$/;
const UNNAMED = /^column_\d+$/;

/** A program that saves each result twice, as text and as a workbook say, must not count twice in one dataset. */
const FORMATS: [format: string, extensions: RegExp][] = [
  ["workbook", /^(?:xls[xmb]?|ods)$/i],
  ["json", /^(?:jsonl?|ndjson)$/i],
  ["markup", /^(?:xml|html?)$/i],
  ["tdms", /^tdms$/i],
  ["parquet", /^parquet$/i],
  ["stdf", /^stdf?$/i],
];

/** `SN1042_final-2026-03-01` gives `sn` and `final`. */
export function wordsOf(text: string): string[] {
  const words = text.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  return words.flatMap((word) => /^\p{L}+$|^\p{L}{2,}(?=\p{N}+$)/u.exec(word)?.[0] ?? []);
}

export function kindOf(columns: readonly Column[], properties: Properties, file: string): Kind {
  const folders = file.split("/");
  const [stem, extension = ""] = (folders.pop() as string).replace(/\.gz$/i, "").split(/\.(?=\p{L}[^.]*$)/u);
  const format = FORMATS.find(([, extensions]) => extensions.test(extension))?.[0];
  const place = { stem: wordsOf(stem), folders: folders.map((folder) => wordsOf(folder).join("_")), format };
  const sorted = (names: string[]): string[] => [...new Set(names.map(bareName))].sort();
  const own = columns.filter((column) => !isGenerated(column));
  const keys = sorted(Object.keys(properties).filter((key) => !OUR_KEYS.test(key)));
  if (!own.every(({ name }) => UNNAMED.test(name)))
    return { names: sorted(own.map(({ name }) => name)), keys, ...place };
  // Columns without names are told from another instrument's only by what they hold, and by how the file is named.
  const pattern = `${keys.length === 0 ? familyOf(place) : ""}.${extension.toLowerCase()}`;
  const names = own.map(
    ({ name, dataType }) => `${name} ${NUMERIC_TYPES.includes(dataType) ? "number" : "other"} ${pattern}`,
  );
  return { names: names.sort(), keys, ...place };
}

/** Equal for files that are named by one pattern. */
export function familyOf({ stem, folders }: Pick<Kind, "stem" | "folders">): string {
  return stem.length > 0 ? stem.join("_") : `${folders.join("/")}/`;
}

/** Both lists are sorted. */
function sharedCount(ours: readonly string[], theirs: readonly string[]): number {
  let count = 0;
  for (let [a, b] = [0, 0]; a < ours.length && b < theirs.length; ) {
    if (ours[a] === theirs[b]) count++;
    if (ours[a] <= theirs[b]) a++;
    else b++;
  }
  return count;
}

/**
 * The least overlap of column names, and of names and keys together. An overlap is what two lists share, as a fraction
 * of their mean length (Dice's coefficient). Files that are named by one pattern need less.
 */
const LEAST_OVERLAP = { related: { names: 0.5, all: 0.55 }, unrelated: { names: 0.7, all: 0.75 } };

/** Whether one station could have written both, perhaps before and after a change of its firmware. */
export function areAlike(
  a: Pick<Kind, "names" | "keys" | "format">,
  b: Pick<Kind, "names" | "keys" | "format">,
  isSameFamily: boolean,
): boolean {
  if (a.format !== b.format) return false;
  const [names, keys] = [sharedCount(a.names, b.names), sharedCount(a.keys, b.keys)];
  const [nameCount, keyCount] = [a.names.length + b.names.length, a.keys.length + b.keys.length];
  // A run that was cut short lacks the keys that are written last.
  if (2 * names === nameCount && keys === Math.min(a.keys.length, b.keys.length)) return true;
  // Nearly every instrument has a time, so one shared name shows nothing.
  if (names < 2 || [a, b].some((kind) => kind.names.every((name) => name.startsWith("column_")))) return false;
  const least = isSameFamily ? LEAST_OVERLAP.related : LEAST_OVERLAP.unrelated;
  return (2 * names) / nameCount >= least.names && (2 * (names + keys)) / (nameCount + keyCount) >= least.all;
}

/** All that the kinds show, as if one file had shown it. */
export function shownByAll(kinds: readonly SpellingEvidence[]): SpellingEvidence["shown"] {
  const entries = (["decimal", "dateOrder", "encoding"] as const).flatMap((key) => {
    const [first, second] = new Set(kinds.flatMap(({ shown }) => shown?.[key] ?? []));
    return first === undefined ? [] : [[key, second === undefined ? first : "both"]];
  });
  return Object.fromEntries(entries);
}

/** What some of the kinds show and none contradicts. */
export function agreedSpelling(kinds: readonly SpellingEvidence[]): Spelling {
  return Object.fromEntries(Object.entries(shownByAll(kinds) ?? {}).filter(([, value]) => value !== "both"));
}

/** Three decimals are common. They are overruled only where another file groups the thousands of that very column. */
function groupsAnyOf({ shown, grouped }: SpellingEvidence, guessed: readonly string[] = []): boolean {
  return shown?.decimal === "," && guessed.some((name) => grouped?.includes(name));
}

/** Gives a function from one of a dataset's kinds to the dataset's answers to what that leaves open. */
export function answererOf(
  dataset: readonly (SpellingEvidence & { hasTables: boolean })[],
): (kind: SpellingEvidence) => SpellingEvidence["open"] {
  const byDelimiter = new Map<string | undefined, SpellingEvidence>();
  return ({ open, delimiter, guessed, guessedEncoding }) => {
    if (!open) return undefined;
    if (!byDelimiter.has(delimiter)) {
      const alike = dataset.filter((kind) => kind.hasTables && kind.delimiter === delimiter);
      byDelimiter.set(delimiter, { shown: shownByAll(alike), grouped: alike.flatMap((kind) => kind.grouped ?? []) });
    }
    const all = byDelimiter.get(delimiter) as SpellingEvidence;
    const agreed = agreedSpelling([all]);
    if (guessed && !groupsAnyOf(all, guessed)) delete agreed.decimal;
    // To hear its own guess is no reason to read a file again.
    if (agreed.encoding === guessedEncoding) delete agreed.encoding;
    return Object.fromEntries(Object.keys(open).map((key) => [key, agreed[key as keyof Spelling] ?? null]));
  };
}

/**
 * What an appending table's files of one delimiter show, once these are among them. `misreadsPoints` says that the
 * earlier ones have numbers like `1.500` which were taken for fractions, and are none.
 */
export function joinSpellings(
  known: SpellingEvidence,
  added: readonly SpellingEvidence[],
): { joined: SpellingEvidence; misreadsPoints: boolean } {
  const union = (lists: (string[] | undefined)[]): string[] | undefined =>
    lists.some(Boolean) ? [...new Set(lists.flatMap((list) => list ?? []))].sort() : undefined;
  const all = [known, ...added];
  const joined = {
    delimiter: known.delimiter,
    shown: shownByAll(all),
    grouped: union(all.map(({ grouped }) => grouped)),
  };
  const misreadsPoints = groupsAnyOf(joined, known.guessed);
  const guesses = added.map(({ guessed, open }) => (open?.decimal ? undefined : guessed));
  return {
    joined: { ...joined, guessed: union(misreadsPoints ? guesses : [known.guessed, ...guesses]) },
    misreadsPoints,
  };
}
