import type { Position } from "../format.ts";
import { Cell, MAX_CELLS } from "../row.ts";
import { CLOSE_ARRAY, CLOSE_OBJECT, INCOMPLETE, OPEN_ARRAY, OPEN_OBJECT } from "./scanner.ts";
import { FILE_START, type JsonSource } from "./source.ts";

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
  /** The first byte there. */
  opener: number;
  members: Member[];
  /** Another top-level value follows the first. */
  hasMore: boolean;
}

/** Thrown when the file ends within its first value, or that value has too many members to be a wrapper. */
const STOP = new Error("The survey ends here");

class Surveyor {
  readonly survey: Survey = { comments: [], start: FILE_START, opener: 0, members: [], hasMore: false };
  private readonly json: JsonSource;

  constructor(json: JsonSource) {
    this.json = json;
  }

  async run(): Promise<void> {
    const { survey } = this;
    survey.opener = await this.topLevel();
    while (await this.comment()) survey.opener = await this.topLevel();
    survey.start = this.json.place;
    if (survey.opener === OPEN_OBJECT) await this.object("", 1);
    else if (survey.opener !== OPEN_ARRAY || !(await this.array("", 1, true))) return;
    survey.hasMore = (await this.topLevel()) !== 0;
  }

  private async topLevel(): Promise<number> {
    const { json } = this;
    for (;;) {
      const byte = await this.step(() => json.peekTopLevel());
      if (json.at < json.end) return byte || 1;
      if (!(await json.fill())) return 0;
    }
  }

  private comment(): Promise<boolean> {
    const { json } = this;
    return this.step(() => {
      const { bytes, at } = json;
      if (bytes[at] !== HASH && bytes[at] !== SLASH) return false;
      const end = bytes.subarray(0, json.end).indexOf("\n", at);
      if (end < 0) throw INCOMPLETE;
      const text = /^(?:#|\/\/)(.*)/.exec(bytes.toString("utf8", at, end)) ?? json.fail("a record");
      this.survey.comments.push(text[1].trim());
      json.at = end;
      return true;
    });
  }

  /** Does `read`, with as much of the file as it takes. */
  private async step<T>(read: () => T): Promise<T> {
    const { json } = this;
    for (;;) {
      json.mark();
      try {
        return read();
      } catch (error) {
        json.rewindAfter(error);
      }
      if (await json.fill()) continue;
      if (json.file.growing) throw STOP;
      throw json.cutShort();
    }
  }

  /** Like `step`, for a `read` whose answer rests on the byte that it stops at. */
  private look<T>(read: () => T): Promise<T> {
    return this.step(() => {
      const answer = read();
      if (answer !== false && this.json.at >= this.json.end) throw INCOMPLETE;
      return answer;
    });
  }

  private async object(prefix: string, depth: number): Promise<void> {
    const { json } = this;
    const { members } = this.survey;
    let more = await this.look(() => json.hasFirst(CLOSE_OBJECT, depth));
    for (; more; more = await this.look(() => json.hasNext(CLOSE_OBJECT))) {
      if (members.length > MAX_CELLS) throw STOP;
      const [name, first] = await this.look(() => {
        json.key();
        return [prefix + json.text(), json.colon()] as const;
      });
      if (first === OPEN_OBJECT) await this.object(`${name}.`, depth + 1);
      else if (first === OPEN_ARRAY) await this.array(name, depth + 1, false);
      else {
        const { place } = json;
        await this.step(() => json.cell(depth + 1));
        members.push({ name, place, length: 0, text: json.kind === Cell.EMPTY ? undefined : json.text() });
      }
    }
  }

  /** Returns whether it read to the array's end. The rows of a top-level array are left to the cursor. */
  private async array(name: string, depth: number, isTopLevel: boolean): Promise<boolean> {
    const { json } = this;
    const member: Member = { name, place: json.place, holds: "values", length: 0 };
    this.survey.members.push(member);
    let more = await this.look(() => json.hasFirst(CLOSE_ARRAY, depth));
    const first = more ? json.peek() : 0;
    if (first === OPEN_OBJECT || first === OPEN_ARRAY) member.holds = first === OPEN_OBJECT ? "records" : "arrays";
    if (isTopLevel && member.holds !== "values") return false;
    await this.step(() => {
      for (; more; member.length++, json.mark()) {
        json.peek();
        json.skip(depth + 1);
        const goesOn = json.hasNext(CLOSE_ARRAY);
        if (goesOn && json.at >= json.end) throw INCOMPLETE;
        more = goesOn;
      }
    });
    return true;
  }
}

/** Looks at a file's first value, to tell a table in a wrapper from the first of many records. */
export async function surveyOf(json: JsonSource): Promise<Survey> {
  const surveyor = new Surveyor(json);
  try {
    await surveyor.run();
  } catch (error) {
    if (error !== STOP) throw error;
    surveyor.survey.hasMore = surveyor.survey.members.length > MAX_CELLS;
  } finally {
    await json.close();
  }
  return surveyor.survey;
}
