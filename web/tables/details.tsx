import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Column } from "../../table/schema.ts";
import type { Table } from "../../table/stored.ts";
import { lossOfDelete } from "../http/runs.ts";
import { deleteTable } from "../http/tables.ts";
import { Button } from "../kit/button.tsx";
import { FactList } from "../kit/facts.tsx";
import { type ListColumn, ListTable } from "../kit/list-table.tsx";
import { LossDialog } from "../kit/loss-dialog.tsx";
import { go, href } from "../kit/route.ts";
import { When } from "../kit/text.tsx";
import { EditDialog } from "./edit-dialog.tsx";
import { Sources } from "./sources.tsx";

function typeCell({ dataType, columnType }: Column): VNode {
  return (
    <>
      <code>{dataType}</code> {columnType !== "NORMAL" && <span class="chip">{columnType}</span>}
    </>
  );
}

function propertiesCell({ properties: { unit: _, ...others } }: Column): string {
  return Object.entries(others)
    .map(([key, value]) => `${key}: ${value}`)
    .join("\n");
}

const COLUMNS: ListColumn<Column>[] = [
  { title: "Column", isName: true, cell: ({ name }) => name },
  { title: "Type", cell: typeCell },
  { title: "Unit", cell: ({ properties }) => properties.unit },
  { title: "Properties", cellKind: "muted wrapped", cell: propertiesCell },
];

export function Details({ table, onChange }: { table: Table; onChange: () => void }): VNode {
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = (): void => setDialog(undefined);
  const properties = Object.entries(table.properties);
  return (
    <div class="details">
      <section class="card scrolling">
        <ListTable label="Columns" columns={COLUMNS} rows={table.columns} />
      </section>
      <div class="stack">
        <section class="card padded" aria-label="Properties">
          <header class="card-heading">
            <h2>Properties</h2>
            <Button changes onClick={() => setDialog("edit")}>
              Edit
            </Button>
          </header>
          {properties.length > 0 ? <FactList facts={properties} /> : <p class="muted">This table has none.</p>}
        </section>
        <Sources table={table} />
        <section class="card padded">
          <header class="card-heading">
            <h2>Table</h2>
            <Button changes icon="trash" onClick={() => setDialog("delete")}>
              Delete
            </Button>
          </header>
          <FactList
            facts={[
              ["Id", <code key="id">{table.id}</code>],
              ["Created", <When key="created" time={table.createdAt} />],
              ["Takes rows by the API", table.supportsAppend ? "Yes" : "No"],
            ]}
          />
        </section>
      </div>
      {dialog === "edit" && <EditDialog table={table} onSaved={onChange} onClose={close} />}
      {dialog === "delete" && (
        <LossDialog
          title={`Delete ${table.name}?`}
          verb="Delete"
          count={(signal) => lossOfDelete(table.id, signal)}
          describe={(rows) => `This deletes the table and its ${rows}.`}
          onSubmit={() => deleteTable(table.id).then(() => go(href(["tables"])))}
          onClose={close}
        />
      )}
    </div>
  );
}
