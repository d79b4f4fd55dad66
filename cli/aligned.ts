import { createRequire } from "node:module";
import { print, printable } from "./output.ts";

export interface Heading {
  title: string;
  align?: "left" | "right";
}

export type TextRow = readonly (string | null)[];

/** Keeps one long cell from padding every line. */
export const WIDEST_CELL = 60;
const GAP = "  ";
const ONE_WIDE = /^[ -\u00ac\u00ae-\u02ff\u0370-\u0482…]*$/;
/** A longer text fits no column, and measuring it takes time by the square of its length. */
const LONGEST_MEASURED = 1_000;
let stringWidth: ((text: string) => number) | undefined;

function widthOf(text: string): number {
  if (text.length > LONGEST_MEASURED || ONE_WIDE.test(text)) return text.length;
  // Its Unicode tables are slow to load, and most output needs none of them.
  stringWidth ??= createRequire(import.meta.url)("string-width").default as (text: string) => number;
  return stringWidth(text);
}

/** The width that output should keep to. A file or a pipe has none. */
export function terminalWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
}

export function shortened(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const kept = [...text.slice(0, width * 2)].slice(0, width - 1);
  while (widthOf(kept.join("")) >= width) kept.pop();
  return `${kept.join("")}…`;
}

/** Columns whose widths are set by the headings and some rows. A later, wider cell pushes its line out. */
export class Alignment {
  readonly #headings: readonly Heading[];
  readonly widths: readonly number[];

  constructor(headings: readonly Heading[], rows: readonly TextRow[]) {
    this.#headings = headings;
    this.widths = headings.map(({ title }, at) => {
      const width = rows.reduce((most, row) => Math.max(most, widthOf(printable(row[at] ?? ""))), 0);
      return Math.max(widthOf(printable(title)), Math.min(width, WIDEST_CELL));
    });
  }

  headingLine(count?: number): string {
    return this.line(this.#headings.slice(0, count).map((heading) => heading.title));
  }

  line(cells: TextRow): string {
    const padded = cells.map((cell, at) => {
      const text = printable(cell ?? "");
      const padding = " ".repeat(Math.max(0, this.widths[at] - widthOf(text)));
      return this.#headings[at].align === "right" ? padding + text : text + padding;
    });
    return padded.join(GAP).trimEnd();
  }

  /** How many columns fit into `width`; one at least. */
  fitting(width: number): number {
    let used = -GAP.length;
    const firstOver = this.widths.findIndex((each) => {
      used += each + GAP.length;
      return used > width;
    });
    return firstOver < 0 ? this.widths.length : Math.max(1, firstOver);
  }
}

/** Prints a heading line and the rows beneath it. */
export function printAligned(headings: readonly (string | Heading)[], rows: readonly TextRow[]): void {
  const alignment = new Alignment(
    headings.map((heading) => (typeof heading === "string" ? { title: heading } : heading)),
    rows,
  );
  print([alignment.headingLine(), ...rows.map((row) => alignment.line(row))].join("\n"));
}
