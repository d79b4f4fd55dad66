// The readings that a finding or a fault leaves open, as buttons. A message names the options that answer it.
import type { VNode } from "preact";
import type { Run } from "../../api/page/types.ts";
import { quote } from "../../table/errors.ts";
import { mayChange } from "../http/client.ts";
import type { ReadOptions } from "../http/lessons.ts";
import { href, type Params } from "../kit/route.ts";
import { Draft, draftParams } from "./draft.ts";
import { SETTINGS } from "./settings.tsx";

type Doubt = Run["findings"][number] & { value?: string };

/** One that has no options leads to the control that takes the answer. */
interface Choice {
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

function otherReading({ byPart, ...whole }: ReadOptions, draft: Draft): Choice {
  const [part, options = whole] = Object.entries(byPart ?? {})[0] ?? [];
  const [role] = Object.values(options.roles ?? {});
  const roles = role && { roles: { ...draft.forPart(part).roles, ...options.roles } };
  const title = role ? `Read it as ${AS_ROLE[role]}` : `Split at ${JSON.stringify(options.delimiter)}`;
  return { title, options: { ...options, ...roles }, part };
}

function choicesFor(key: string, { column, line, value, message }: Doubt, draft: Draft): Choice[] {
  if (key === "dateOrder" || key === "decimal") {
    const { values = [] } = SETTINGS.find((setting) => setting.key === key) ?? {};
    return values.map(([own, title]) => ({ title, options: { [key]: own } }));
  }
  if (key === "onBadRow") return [{ title: "Set the bad rows aside", options: { onBadRow: "reject" } }];
  if (key === "nulls" && value !== undefined)
    return [{ title: `${quote(value)} means no value`, options: { nulls: [...(draft.all.nulls ?? []), value] } }];
  if (key === "columns" && column !== undefined && message.includes("To store numbers")) {
    const edit = { ...draft.all.columnEdits?.[column], type: "FLOAT64" as const };
    return [{ title: "Read it as numbers", options: { columnEdits: { ...draft.own.columnEdits, [column]: edit } } }];
  }
  if (key === "roles" && line !== undefined && message.includes("To make it a row"))
    return [otherReading({ roles: { [line]: "row" } }, draft)];
  if (key === "headerRow") return [{ title: "Mark the names", control: "lines" }];
  return Object.hasOwn(CONTROLS, key) ? [{ title: CONTROLS[key], control: key }] : [];
}

export function choicesOf(doubt: Doubt, draft: Draft): Choice[] {
  if (doubt.options) return [otherReading(doubt.options, draft)];
  const keys = new Set([...doubt.message.matchAll(/\bread\.(\w+)/g)].map(([, key]) => key));
  return [...keys].flatMap((key) => choicesFor(key, doubt, draft));
}

/** Each is a link to the run's page, which shows what the choice would make of the file. */
export function Choices({
  runId,
  doubt,
  draft = new Draft({}),
}: {
  runId: string;
  doubt: Doubt;
  draft?: Draft;
}): VNode | null {
  const choices = choicesOf(doubt, draft);
  if (!mayChange.use() || choices.length === 0) return null;
  const paramsOf = ({ options = {}, part, control }: Choice): Params => ({
    ...draftParams(draft.with(options, part)),
    part,
    focus: control ?? "result",
  });
  return (
    <div class="chips choices">
      {choices.map((choice) => (
        <a key={choice.title} class="button" href={href(["runs", runId], paramsOf(choice))}>
          {choice.title}
        </a>
      ))}
    </div>
  );
}
