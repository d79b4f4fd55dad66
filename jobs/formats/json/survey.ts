import type { InputFile, Position } from "../format.ts";
import { MAX_CELLS } from "../row.ts";
import { CLOSE_ARRAY, INCOMPLETE, type JsonScanner, OPEN_ARRAY, OPEN_OBJECT, scanFile } from "./scanner.ts";

const [HASH, SLASH] = Buffer.from("#/");

/** A value of a file's first object, or that file's first array. */
export interface Member {
  /** Its dotted name. */
  name: string;
  place: Position;
  /** For an array: what it holds, and how many. */
  holds?: "records" | "arrays" | "values";
  length: number;
  /** For anything else but null, its text. */
  text?: string;
}

export interface Survey {
  /** The comment lines that the file begins with, and where its JSON starts. */
  comments: string[];
  start: Position;
  /** The first byte there, unless the file ends. */
  opener?: number;
  members: Member[];
  /** Another top-level value follows the first. */
  hasMore: boolean;
}

function readComment(json: JsonScanner): string {
  const { bytes, at } = json;
  const end = bytes.subarray(0, json.end).indexOf("\n", at);
  if (end < 0) throw INCOMPLETE;
  const [, text] = /^(?:#|\/\/)(.*)/.exec(bytes.toString("utf8", at, end)) ?? json.fail("a record");
  json.at = end;
  return text.trim();
}

/** Adds an object's members. It stops once they are too many for a wrapper. */
function readObject(json: JsonScanner, members: Member[], prefix: string, depth: number): void {
  for (const key of json.keys(depth)) {
    const name = prefix + key;
    const first = json.peek();
    if (first === OPEN_OBJECT) readObject(json, members, `${name}.`, depth + 1);
    else if (first === OPEN_ARRAY) readArray(json, members, name, depth + 1);
    else members.push({ name, place: json.position, length: 0, text: json.whole(() => json.value(depth + 1)) });
    if (members.length > MAX_CELLS) return;
  }
}

/** Adds an array as a member. Returns false for a top-level array of rows, which it leaves to the cursor. */
function readArray(json: JsonScanner, members: Member[], name: string, depth: number): boolean {
  const member: Member = { name, place: json.position, holds: "values", length: 0 };
  members.push(member);
  let more = json.whole(() => json.hasFirst(CLOSE_ARRAY, depth));
  const first = more ? json.peek() : undefined;
  if (first === OPEN_OBJECT || first === OPEN_ARRAY) member.holds = first === OPEN_OBJECT ? "records" : "arrays";
  if (depth === 1 && member.holds !== "values") return false;
  json.whole(() => {
    for (; more; member.length++, json.mark()) {
      json.skip(depth + 1);
      more = json.hasNext(CLOSE_ARRAY);
    }
  });
  return true;
}

/** Reads a file's first value, to tell a table in a wrapper from the first of many records. */
export function surveyOf(file: InputFile): Survey {
  const survey: Survey = { comments: [], start: { line: 1, offset: 0 }, members: [], hasMore: false };
  const { comments, members } = survey;
  scanFile(file, (json) => {
    survey.opener = json.nextTopLevel();
    while (survey.opener === HASH || survey.opener === SLASH) {
      comments.push(json.whole(() => readComment(json)));
      survey.opener = json.nextTopLevel();
    }
    survey.start = json.position;
    if (survey.opener === OPEN_OBJECT) readObject(json, members, "", 1);
    else if (survey.opener !== OPEN_ARRAY || !readArray(json, members, "", 1)) return;
    survey.hasMore = members.length > MAX_CELLS || json.nextTopLevel() !== undefined;
  });
  return survey;
}
