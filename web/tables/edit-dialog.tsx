import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { quote } from "../../table/errors.ts";
import type { Table } from "../../table/stored.ts";
import { modifyTable } from "../http/tables.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { TextField } from "../kit/fields.tsx";
import { shownName } from "../kit/text.tsx";

type Entry = [key: string, value: string];

/** Only what was changed is sent, so that whatever somebody else has changed meanwhile stays. */
function changesBetween(before: Entry[], after: Entry[]): Record<string, string | null> {
  const [old, now] = [new Map(before), new Map(after)];
  const repeated = after.find(([key], at) => after.findIndex(([other]) => other === key) !== at);
  if (repeated) throw new Error(`Two properties are named ${quote(repeated[0])}.`);
  return Object.fromEntries([
    ...before.filter(([key]) => !now.has(key)).map(([key]) => [key, null]),
    ...after.filter(([key, value]) => old.get(key) !== value),
  ]);
}

export function EditDialog(props: { table: Table; onSaved: () => void; onClose: () => void }): VNode {
  const [table] = useState(props.table);
  const [name, setName] = useState(table.name);
  const [entries, setEntries] = useState<Entry[]>(Object.entries(table.properties));
  async function save(): Promise<void> {
    if (name !== table.name && shownName(name) !== name) throw new Error("The name must not be blank.");
    const filled = entries.filter(([key, value]) => key !== "" || value !== "");
    const properties = changesBetween(Object.entries(table.properties), filled);
    await modifyTable(table.id, { properties, ...(name !== table.name && { name }) });
    props.onSaved();
  }
  return (
    <Dialog title="Edit the name and properties" verb="Save" onSubmit={save} onClose={props.onClose}>
      <TextField label="Name" required value={name} onInput={setName} />
      <div class="entries">
        {entries.map(([key, value], at) => (
          <div key={at}>
            <input
              aria-label="Property"
              placeholder="Property"
              required={value !== ""}
              value={key}
              onInput={(event) => setEntries(entries.with(at, [event.currentTarget.value, value]))}
            />
            <textarea
              aria-label="Value"
              placeholder="Value"
              rows={1}
              value={value}
              onInput={(event) => setEntries(entries.with(at, [key, event.currentTarget.value]))}
            />
            <Button
              kind="quiet"
              icon="close"
              label={`Remove ${key}`}
              onClick={() => setEntries(entries.toSpliced(at, 1))}
            />
          </div>
        ))}
      </div>
      <div>
        <Button icon="plus" onClick={() => setEntries([...entries, ["", ""]])}>
          Add a property
        </Button>
      </div>
    </Dialog>
  );
}
