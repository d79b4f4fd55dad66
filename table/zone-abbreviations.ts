/** Stands for the offset of an abbreviation that several zones use: `CST` is in Chicago and in China. */
export const SEVERAL_ZONES = Number.NaN;

/** Hours ahead of UTC. `Intl` cannot give these: it knows a zone's abbreviation only in that zone's own language. */
const HOURS: [hours: number, abbreviations: string][] = [
  [-10, "HST"],
  [-9, "AKST"],
  [-8, "PST AKDT"],
  [-7, "MST PDT"],
  [-6, "MDT"],
  [-5, "EST CDT"],
  [-4, "EDT"],
  [-3, "ADT BRT ART"],
  [-2.5, "NDT"],
  [0, "WET"],
  [1, "CET MEZ WEST WAT"],
  [2, "CEST MESZ EET SAST CAT"],
  [3, "EEST MSK EAT"],
  [5, "PKT"],
  [7, "WIB ICT"],
  [8, "HKT SGT MYT PHT AWST"],
  [9, "JST KST"],
  [9.5, "ACST"],
  [10, "AEST"],
  [10.5, "ACDT"],
  [11, "AEDT"],
  [12, "NZST"],
  [13, "NZDT"],
  [SEVERAL_ZONES, "CST IST BST AST GST SST AMT NST"],
];

/** Capital letters as one number, so that a cell's zone is looked up without making a string. */
export function packLetters(bytes: Uint8Array, start: number, end: number): number {
  let packed = 0;
  for (let at = start; at < end; at++) packed = (packed << 5) | (bytes[at] & 31);
  return packed;
}

/** The offset in milliseconds, by `packLetters` of the abbreviation. */
export const ZONE_OFFSETS: ReadonlyMap<number, number> = new Map(
  HOURS.flatMap(([hours, abbreviations]) =>
    abbreviations
      .split(" ")
      .map(
        (letters) => [packLetters(new TextEncoder().encode(letters), 0, letters.length), hours * 3_600_000] as const,
      ),
  ),
);
