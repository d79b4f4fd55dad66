import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Column } from "../../table/schema.ts";
import type { Table } from "../../table/stored.ts";
import { lossOfDelete } from "../http/runs.ts";
import { deleteTable } from "../http/tables.ts";
import { Button } from "../kit/button.tsx";
import { FactList } from "../kit/facts.tsx";
import { LossDialog } from "../kit/loss-dialog.tsx";
import { go, href } from "../kit/route.ts";
import { When } from "../kit/text.tsx";
import { EditDialog } from "./edit-dialog.tsx";
import { Sources } from "./sources.tsx";

function ColumnRow({ column }: { column: Column }): VNode {
  const { unit, ...others } = column.properties;
  return (
    <tr>
      <th scope="row">{column.name}</th>
      <td>
        <code>{column.dataType}</code> {column.columnType !== "NORMAL" && <span class="chip">{column.columnType}</span>}
      </td>
      <td>{unit}</td>
      <td class="muted wrapped">
        {Object.entries(others)
          .map(([key, value]) => `${key}: ${value}`)
          .join("\n")}
      </td>
    </tr>
  );
}

export function Details({ table, onChange }: { table: Table; onChange: () => void }): VNode {
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = (): void => setDialog(undefined);
  const properties = Object.entries(table.properties);
  return (
    <div class="details">
      <section class="card scrolling">
        <table class="list" aria-label="Columns">
          <thead>
            <tr>
              <th>Column</th>
              <th>Type</th>
              <th>Unit</th>
              <th>Properties</th>
            </tr>
          </thead>
          <tbody>
            {table.columns.map((column) => (
              <ColumnRow key={column.name} column={column} />
            ))}
          </tbody>
        </table>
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
