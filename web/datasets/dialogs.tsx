import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../table/errors.ts";
import type { DatasetSummary } from "../../table/files.ts";
import { listDatasets, modifyDataset } from "../http/datasets.ts";
import { Dialog } from "../kit/dialog.tsx";
import { TextField } from "../kit/fields.tsx";
import { useLoad } from "../kit/load.ts";
import { Loaded } from "../kit/states.tsx";

interface Props {
  dataset: DatasetSummary;
  onSaved: () => void;
  onClose: () => void;
}

export function RenameDialog({ dataset, onSaved, onClose }: Props): VNode {
  const [name, setName] = useState(dataset.name);
  const save = (): Promise<void> => modifyDataset(dataset.id, { name: name.trim() }).then(onSaved);
  return (
    <Dialog title="Rename the dataset" verb="Rename" onSubmit={save} onClose={onClose}>
      <TextField label="Name" required value={name} onInput={setName} />
      <p class="muted">
        Panels and links go on working. SQL that reads <code>datasets.{dataset.name}</code> needs the new name.
      </p>
    </Dialog>
  );
}

export function MergeDialog({ dataset, onSaved, onClose }: Props): VNode {
  const loading = useLoad((signal) => listDatasets({}, signal), null);
  const [merge, setMerge] = useState<string[]>([]);
  async function save(): Promise<void> {
    if (merge.length === 0) throw new Error("Tick the datasets that are to join this one.");
    await modifyDataset(dataset.id, { merge });
    onSaved();
  }
  const toggle = (id: string): void =>
    setMerge(merge.includes(id) ? merge.filter((other) => other !== id) : [...merge, id]);
  return (
    <Dialog title={`Merge into ${dataset.name}`} verb="Merge" isDestructive onSubmit={save} onClose={onClose}>
      <Loaded from={loading}>
        {(datasets) => {
          const others = datasets.filter(({ id, routine }) => routine === dataset.routine && id !== dataset.id);
          if (others.length === 0) return <p>The routine {dataset.routine} has no other dataset.</p>;
          return (
            <fieldset class="merge-choices">
              <legend>Datasets of the routine {dataset.routine}</legend>
              {others.map(({ id, name, tableCount }) => (
                <label key={id} class="choice">
                  <input type="checkbox" checked={merge.includes(id)} onChange={() => toggle(id)} />
                  {name} <span class="muted">{counted(tableCount, "file")}</span>
                </label>
              ))}
            </fieldset>
          );
        }}
      </Loaded>
      <p class="muted">
        Their files join this dataset, and so do later files like them. <strong>A merge cannot be taken back.</strong>
      </p>
    </Dialog>
  );
}
