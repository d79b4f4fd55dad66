/** Lines from one to another, counted from 1. An open end is Infinity. */
export type LineRange = [from: number, to: number];

/** Reads `12`, `12-40`, `12-` and `3,12-40`. */
export function rangesOf(text: string): LineRange[] {
  return text.split(",").map((range) => {
    const [from, to = from] = range.split("-").map((number) => number.trim());
    return [Number(from), to === "" ? Infinity : Number(to)];
  });
}

export function rangeText([from, to]: LineRange): string {
  return from === to ? String(from) : `${from}-${to === Infinity ? "" : to}`;
}
