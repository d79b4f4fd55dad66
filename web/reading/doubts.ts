// The readings that a finding or a fault leaves open. Its message names the options that answer it.
import type { Run } from "../../api/page/types.ts";
import { quote } from "../../table/errors.ts";
import type { ReadOptions } from "../http/lessons.ts";
import { SETTINGS } from "./setting-values.ts";

export type Doubt = Run["findings"][number] & { value?: string };

/** One that has no options leads to the control that takes the answer. */
export interface Choice {
  title: string;
  options?: ReadOptions;
  part?: string;
  control?: string;
}

const AS_ROLE = {
  row: "a row",
  note: "a note",
  summary: "a summary",
  names: "names",
  units: "units",
  setting: "settings",
};
const CONTROLS: Record<string, string> = {
  timeZone: "Choose the zone",
  encoding: "Choose the encoding",
  delimiter: "Choose the delimiter",
  nulls: "Say what means no value",
};

function otherReading({ byPart, ...whole }: ReadOptions, given: ReadOptions): Choice {
  const [part, options = whole] = Object.entries(byPart ?? {})[0] ?? [];
  const [role] = Object.values(options.roles ?? {});
  const roles = role && { roles: { ...(given.byPart?.[part ?? ""] ?? given).roles, ...options.roles } };
  const title = role ? `Read it as ${AS_ROLE[role]}` : `Split at ${JSON.stringify(options.delimiter)}`;
  return { title, options: { ...options, ...roles }, part };
}

function choicesFor(key: string, { column, line, value, message }: Doubt, given: ReadOptions): Choice[] {
  if (key === "dateOrder" || key === "decimal") {
    const { values = [] } = SETTINGS.find((setting) => setting.key === key) ?? {};
    return values.map(([own, title]) => ({ title, options: { [key]: own } }));
  }
  if (key === "onBadRow") return [{ title: "Set the bad rows aside", options: { onBadRow: "reject" } }];
  if (key === "nulls" && value !== undefined)
    return [{ title: `${quote(value)} means no value`, options: { nulls: [...(given.nulls ?? []), value] } }];
  if (key === "columns" && column !== undefined && message.includes("To store numbers")) {
    const edit = { ...given.columnEdits?.[column], type: "FLOAT64" as const };
    return [{ title: "Read it as numbers", options: { columnEdits: { [column]: edit } } }];
  }
  if (key === "roles" && line !== undefined && message.includes("To make it a row"))
    return [otherReading({ roles: { [line]: "row" } }, given)];
  if (key === "headerRow") return [{ title: "Mark the names", control: "lines" }];
  return Object.hasOwn(CONTROLS, key) ? [{ title: CONTROLS[key], control: key }] : [];
}

/** `given` are the options that hold so far. */
export function choicesOf(doubt: Doubt, given: ReadOptions): Choice[] {
  if (doubt.options) return [otherReading(doubt.options, given)];
  const keys = new Set([...doubt.message.matchAll(/\bread\.(\w+)/g)].map(([, key]) => key));
  return [...keys].flatMap((key) => choicesFor(key, doubt, given));
}
