import type { VNode } from "preact";
import type { Trial } from "../../api/page/types.ts";
import type { ReadOptions } from "../http/lessons.ts";
import { Select, TextBox } from "../kit/fields.tsx";
import type { Draft } from "./draft.ts";
import { SETTINGS, type Setting } from "./setting-values.ts";

/** The table of a failing file is shown without its bad rows, though they are not set aside. */
const FAILING = { onBadRow: "fail" };
const FIXED = "The routine sets this in the config.";

function SettingField({ setting: { key, label, values }, draft, trial, shown }: Props & { setting: Setting }): VNode {
  const isFixed = trial.fixed.includes(key);
  const own = draft.own[key];
  // What was detected is known only while the draft does not override it.
  const current =
    trial.taught[key] ?? (own === undefined ? { ...shown?.detected, ...(trial.fault && FAILING) }[key] : undefined);
  const title = values.find(([value]) => value === current?.toLowerCase() || value === current)?.[1] ?? current;
  const origin = isFixed ? "Routine" : key in trial.taught ? "Taught" : "Auto";
  const unchanged = title === undefined ? origin : `${origin}: ${title}`;
  const all = own === undefined || values.some(([value]) => value === own) ? values : [...values, [own, own]];
  return (
    <label class={`field ${own === undefined ? "" : "changed"}`} title={isFixed ? FIXED : undefined}>
      {label}
      <Select
        id={`read-${key}`}
        disabled={isFixed}
        value={all.findIndex(([value]) => value === own)}
        choices={[[-1, unchanged], ...all.map(([, name], at): [number, string] => [at, name])]}
        onChange={(at) => draft.change({ [key]: all[Number(at)]?.[0] })}
      />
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
  const hasCells = props.shown !== undefined && props.shown.detected?.delimiter === undefined;
  const applies = ({ key }: Setting): boolean => !(key === "delimiter" && hasCells);
  function changeNulls(text: string): void {
    draft.change({ nulls: text === "" && !trial.taught.nulls ? undefined : nullsIn(text) });
  }
  return (
    <div class="read-settings">
      {SETTINGS.filter(applies).map((setting) => (
        <SettingField key={setting.key} setting={setting} {...props} />
      ))}
      <label class={`field ${draft.own.nulls ? "changed" : ""}`}>
        Means no value
        <TextBox
          id="read-nulls"
          placeholder="-999; ERR"
          disabled={trial.fixed.includes("nulls")}
          value={nulls}
          onCommit={changeNulls}
        />
      </label>
    </div>
  );
}
