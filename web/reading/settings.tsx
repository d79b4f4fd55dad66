import type { VNode } from "preact";
import type { Trial } from "../../api/page/types.ts";
import type { ReadOptions } from "../http/lessons.ts";
import type { Draft } from "./draft.ts";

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
const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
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

const FIXED = "The routine sets this in the config.";

function SettingField({ setting: { key, label, values }, draft, trial, shown }: Props & { setting: Setting }): VNode {
  const isFixed = trial.fixed.includes(key);
  const own = draft.own[key];
  // What was detected is known only while the draft does not override it.
  const current = trial.taught[key] ?? (own === undefined ? shown?.detected?.[key] : undefined);
  const title = values.find(([value]) => value === current?.toLowerCase() || value === current)?.[1] ?? current;
  const origin = isFixed ? "Routine" : key in trial.taught ? "Taught" : "Auto";
  const all = own === undefined || values.some(([value]) => value === own) ? values : [...values, [own, own]];
  return (
    <label class={`field ${own === undefined ? "" : "changed"}`} title={isFixed ? FIXED : undefined}>
      {label}
      <select
        id={`read-${key}`}
        disabled={isFixed}
        value={all.findIndex(([value]) => value === own)}
        onChange={({ currentTarget }) => draft.change({ [key]: all[currentTarget.selectedIndex - 1]?.[0] })}
      >
        <option value={-1}>{title === undefined ? origin : `${origin}: ${title}`}</option>
        {all.map(([value, name], at) => (
          <option key={value} value={at}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function nullsIn(text: string): ReadOptions["nulls"] {
  return text.split(/;|,\s|,(?!\d)/).flatMap((word) => word.trim() || []);
}

interface Props {
  draft: Draft;
  trial: Trial;
  /** The table in sight, which says what was detected. */
  shown?: Trial["tables"][number];
}

export function Settings(props: Props): VNode {
  const { draft, trial } = props;
  const nulls = draft.all.nulls?.join("; ") ?? "";
  function changeNulls({ currentTarget: { value } }: { currentTarget: HTMLInputElement }): void {
    draft.change({ nulls: value.trim() === "" && !trial.taught.nulls ? undefined : nullsIn(value) });
  }
  return (
    <div class="read-settings">
      {SETTINGS.map((setting) => (
        <SettingField key={setting.key} setting={setting} {...props} />
      ))}
      <label class={`field ${draft.own.nulls ? "changed" : ""}`}>
        Means no value
        <input
          key={nulls}
          id="read-nulls"
          placeholder="-999; ERR"
          disabled={trial.fixed.includes("nulls")}
          defaultValue={nulls}
          onChange={changeNulls}
        />
      </label>
    </div>
  );
}
