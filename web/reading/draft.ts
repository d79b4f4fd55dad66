// The corrections that are not saved yet. They live in the URL, so Back undoes one, and a link can offer one.
import type { ReadOptions } from "../http/lessons.ts";
import { type Params, setParams } from "../kit/route.ts";

export function draftIn(params: URLSearchParams): ReadOptions {
  return JSON.parse(params.get("options") ?? "{}");
}

export function draftParams(draft: ReadOptions): Params {
  const text = JSON.stringify(draft);
  return { options: text === "{}" ? undefined : text, saved: undefined };
}

/** The draft on top of what earlier lessons say. It replaces an option, a column's edit or a sheet's options whole. */
export class Draft {
  readonly own: ReadOptions;
  readonly all: ReadOptions;

  constructor(own: ReadOptions, taught: ReadOptions = {}) {
    this.own = own;
    this.all = {
      ...taught,
      ...own,
      columnEdits: { ...taught.columnEdits, ...own.columnEdits },
      byPart: { ...taught.byPart, ...own.byPart },
    };
  }

  get isEmpty(): boolean {
    return Object.keys(this.own).length === 0;
  }

  /** The options that hold for one sheet. */
  forPart(part: string | undefined): ReadOptions {
    return { ...this.all, ...(part === undefined ? {} : this.all.byPart?.[part]) };
  }

  /** The draft with these changes, for one sheet or else for the whole file. Undefined takes an option back. */
  with(changes: ReadOptions, part?: string): ReadOptions {
    const edits = changes.columnEdits && { columnEdits: { ...this.own.columnEdits, ...changes.columnEdits } };
    if (part === undefined) return { ...this.own, ...changes, ...edits };
    return { ...this.own, byPart: { ...this.own.byPart, [part]: { ...this.all.byPart?.[part], ...changes } } };
  }

  change(changes: ReadOptions, part?: string): void {
    setParams(draftParams(this.with(changes, part)));
  }
}
