// Finds where a cell may end, four bytes at a time: at a control byte, or at the one that closes it.

/** The byte four times. For -1, which closes no cell, it is a control byte. */
export const fourOf = (closer: number): number => Math.imul(Math.max(0, closer), 0x01010101);

/** Marks the first of four bytes that is a control byte, or the one that `closers` holds four times. 0 if none is. */
export const stopsIn = (word: number, closers: number): number => {
  const other = word ^ closers;
  return (((other - 0x01010101) & ~other) | ((word - 0x20202020) & ~word)) & 0x80808080;
};

/** How many bytes come before that mark: 4 if there is none. */
export const bytesBefore = (stops: number): number => (32 - Math.clz32(~stops & (stops - 1))) >> 3;

export function nextStop(view: DataView, start: number, closer: number): number {
  const closers = fourOf(closer);
  for (let at = start; ; at += 4) {
    const stops = stopsIn(view.getInt32(at, true), closers);
    if (stops !== 0) return at + bytesBefore(stops);
  }
}
