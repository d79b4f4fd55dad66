import type { Entry } from "yauzl";
import type { Zip } from "../zip/archive.ts";
import { eachElement } from "./xml-parts.ts";

/** What a number format makes of a number. */
export const Shown = { NUMBER: 0, DATE: 1, CLOCK: 2, DURATION: 3, PADDED: 4 } as const;

export interface Styles {
  /** By style number, one of `Shown`. */
  shown: Uint8Array;
  /** For PADDED styles, their format as zeros and the marks between them: `000-0000`. */
  patterns: Map<number, string>;
}

/** The formats that a workbook uses without spelling them out (ECMA-376, 18.8.30), Asian ones included. */
const BUILT_IN: [shown: number, ids: number[]][] = [
  [Shown.DATE, [14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58]],
  [Shown.DATE, [71, 72, 73, 74, 77, 81]],
  [Shown.CLOCK, [18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80]],
  [Shown.DURATION, [46, 79]],
];

/** A format with no letter of a time, or a name such as `General` or `Standard`. */
const NO_TIME = /^[^ymdhs]*$|^(?![ymdhst]+$)[a-z]+$/i;
const SHOWS_VALUE = ["DATETIME", "DURATION", "ZERO", "HASH", "QMARK", "GENERAL"];

function paddingOf(code: string): string | undefined {
  const pattern = code.split(";")[0].replace(/[\\"]|\[\$-\w+\]|_./g, "");
  return /^0[0 -]*0$/.test(pattern) ? pattern : undefined;
}

/** Goes by tokens, because numfmt's own verdict refuses formats that programs do write, such as `ss.000000`. */
async function shownByCode(code: string): Promise<number> {
  if (paddingOf(code)) return Shown.PADDED;
  if (NO_TIME.test(code)) return Shown.NUMBER;
  const { tokenize } = await import("numfmt");
  const tokens = tokenize(code);
  const first = tokens.find(({ type }) => SHOWS_VALUE.includes(type))?.type;
  if (first !== "DATETIME" && first !== "DURATION") return Shown.NUMBER;
  if (tokens.some(({ type }) => type === "DURATION")) return Shown.DURATION;
  const letters = tokens.flatMap(({ type, raw }) => (type === "DATETIME" ? raw : [])).join(" ");
  return /[hs]/i.test(letters) && !/[yd]|mmm/i.test(letters) ? Shown.CLOCK : Shown.DATE;
}

export async function readStyles(zip: Zip, entry: Entry | undefined): Promise<Styles> {
  const codes = new Map<number, string>();
  const formatIds: number[] = [];
  if (entry) {
    await eachElement(zip, entry, (name, attributes, parent) => {
      const id = Number(attributes.get("numFmtId") ?? 0);
      if (name === "numFmt" && parent === "numFmts") codes.set(id, attributes.get("formatCode") ?? "");
      if (name === "xf" && parent === "cellXfs") formatIds.push(id);
    });
  }
  return stylesOf(formatIds, codes);
}

/** `formatIds` has each style's number format. One that `codes` does not spell out is built in. */
export async function stylesOf(formatIds: readonly number[], codes: ReadonlyMap<number, string>): Promise<Styles> {
  const shownById = new Map(BUILT_IN.flatMap(([shown, ids]) => ids.map((id) => [id, shown] as const)));
  for (const id of new Set(formatIds)) {
    const code = codes.get(id);
    if (code !== undefined) shownById.set(id, await shownByCode(code));
  }
  const shown = Uint8Array.from(formatIds, (id) => shownById.get(id) ?? Shown.NUMBER);
  const patterns = new Map<number, string>();
  formatIds.forEach((id, style) => {
    if (shown[style] === Shown.PADDED) patterns.set(style, paddingOf(codes.get(id) ?? "") ?? "");
  });
  return { shown, patterns };
}
