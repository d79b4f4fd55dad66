import { OWN_ZONE } from "../kit/zone.ts";

// The `read` options that are chosen from a list.
type Key = "delimiter" | "decimal" | "dateOrder" | "timeZone" | "encoding" | "onBadRow";

export interface Setting {
  key: Key;
  label: string;
  /** Each value, and what it is called. */
  values: [value: string, title: string][];
}

const OFFSETS = Array.from({ length: 27 }, (_, at) => at - 12).flatMap((hours) =>
  hours === 0 ? [] : `UTC${hours < 0 ? "-" : "+"}${String(Math.abs(hours)).padStart(2, "0")}:00`,
);
const ZONES = new Set(["UTC", OWN_ZONE, ...OFFSETS, ...Intl.supportedValuesOf("timeZone")]);

const ENCODINGS = {
  "utf-8": "Unicode",
  "utf-16le": "Unicode",
  "utf-16be": "Unicode",
  "windows-1252": "Western",
  "windows-1250": "Central European",
  "iso-8859-2": "Central European",
  "windows-1251": "Cyrillic",
  "koi8-r": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-1257": "Baltic",
  cp437: "DOS",
  cp850: "DOS",
  macintosh: "Old Mac",
  shift_jis: "Japanese",
  "euc-jp": "Japanese",
  gbk: "Simplified Chinese",
  big5: "Traditional Chinese",
  "euc-kr": "Korean",
};

const DELIMITERS = {
  ",": "Comma",
  ";": "Semicolon",
  "\t": "Tab",
  " ": "Spaces",
  "  ": "Two or more spaces",
  "|": "Bar",
  "~": "Tilde",
  ":": "Colon",
  "": "None",
};

export const SETTINGS: Setting[] = [
  { key: "delimiter", label: "Delimiter", values: Object.entries(DELIMITERS) },
  { key: "decimal", label: "Decimal mark", values: Object.entries({ ".": "Decimal point", ",": "Decimal comma" }) },
  {
    key: "dateOrder",
    label: "Date order",
    values: Object.entries({ DMY: "Day first", MDY: "Month first", YMD: "Year first" }),
  },
  { key: "timeZone", label: "Time zone", values: [...ZONES].map((zone) => [zone, zone]) },
  {
    key: "encoding",
    label: "Encoding",
    values: Object.entries(ENCODINGS).map(([name, about]) => [name, `${name} (${about})`]),
  },
  { key: "onBadRow", label: "Bad rows", values: Object.entries({ fail: "Fail the file", reject: "Set them aside" }) },
];
