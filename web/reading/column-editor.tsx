import type { VNode } from "preact";
import { type Column, DATA_TYPES, type DataType } from "../../table/schema.ts";
import type { ReadOptions } from "../http/lessons.ts";
import { Select, TextBox } from "../kit/fields.tsx";
import type { Draft } from "./draft.ts";

type Edit = NonNullable<ReadOptions["columnEdits"]>[string];

const TYPE_TITLES: Record<DataType, string> = {
  FLOAT64: "Number",
  FLOAT32: "Number, 7 digits",
  INT32: "Integer",
  INT64: "Large integer",
  TIMESTAMP: "Time",
  BOOL: "True or false",
  STRING: "Text",
};

/** Edits go by the name that a column has in the file. */
export function nameInFile(shown: string, edits: ReadOptions["columnEdits"] = {}): string {
  return Object.keys(edits).find((own) => edits[own].name === shown) ?? shown;
}

interface Props {
  /** The file's own columns, by the names that they have in it. */
  columns: ReadonlyMap<string, Column>;
  chosen: string;
  draft: Draft;
  onChoose(name: string): void;
}

export function ColumnEditor({ columns, chosen, draft, onChoose }: Props): VNode {
  const column = columns.get(chosen);
  const edits = new Map(Object.entries(draft.all.columnEdits ?? {}));
  const edit = edits.get(chosen) ?? {};
  const [name, unit] = [edit.name ?? chosen, edit.unit ?? column?.properties.unit ?? ""];
  function change(changes: Edit): void {
    draft.change({ columnEdits: { [chosen]: { ...edit, ...changes } } });
  }
  return (
    <div class="column-editor">
      <label class="field">
        Column
        <Select value={chosen} choices={[...columns.keys()].map((own) => [own, own])} onChange={onChoose} />
      </label>
      <label class={`field ${edit.name ? "changed" : ""}`}>
        Name
        <TextBox
          key={chosen}
          value={name}
          onCommit={(text) => change({ name: ["", chosen].includes(text) ? undefined : text })}
        />
      </label>
      <label class={`field ${edit.type ? "changed" : ""}`}>
        Type
        <Select
          value={edit.type}
          choices={{ "": edit.type || !column ? "Auto" : `Auto: ${TYPE_TITLES[column.dataType]}`, ...TYPE_TITLES }}
          onChange={(value) => change({ type: DATA_TYPES.find((type) => type === value) })}
        />
      </label>
      <label class={`field ${edit.unit === undefined ? "" : "changed"}`}>
        Unit
        <TextBox key={chosen} value={unit} onCommit={(text) => change({ unit: text })} />
      </label>
    </div>
  );
}
