import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Trial } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import { isGenerated } from "../../table/schema.ts";
import { cellsOf } from "../grid/cells.ts";
import { Grid } from "../grid/grid.tsx";
import { FactList } from "../kit/facts.tsx";
import { Select } from "../kit/fields.tsx";
import { Popover } from "../kit/popover.tsx";
import { setParams } from "../kit/route.ts";
import { Empty } from "../kit/states.tsx";
import { ColumnEditor, nameInFile } from "./column-editor.tsx";
import type { Draft } from "./draft.ts";

type TrialTable = Trial["tables"][number];

const MOST_PROPERTIES = 200;

interface Props {
  /** Those of the sheet in sight. */
  tables: readonly TrialTable[];
  shown?: TrialTable;
  /** The draft that the tables answer, which lags while the next answer is on its way. */
  answered: Draft;
  draft: Draft;
  mayEdit: boolean;
  /** Of the whole file. The tables are shown without them. */
  badRowCount: number;
}

function TableResult({ tables, shown, answered, draft, mayEdit, badRowCount }: Props & { shown: TrialTable }): VNode {
  const { name, columns, rowCount, data = [] } = shown;
  const [picked, setPicked] = useState("");
  const cells = useMemo(() => cellsOf({ columns: [], data }), [shown]);
  const ownName = (column: string): string => nameInFile(column, answered.all.columnEdits);
  const own = new Map(columns.filter((column) => !isGenerated(column)).map((column) => [ownName(column.name), column]));
  const chosen = own.has(picked) ? picked : [...own.keys()][0];
  const properties = Object.entries(shown.properties);
  return (
    <>
      <div class="toolbar">
        {tables.length > 1 ? (
          <Select
            aria-label="Table"
            value={name}
            choices={tables.map((table) => [table.name, table.name])}
            onChange={(table) => setParams({ table }, "replace")}
          />
        ) : (
          <strong class="clipped">{name}</strong>
        )}
        <p class="facts" role="status">
          {tables.length > 1 && <span>One of {tables.length} tables</span>}
          <span>{counted(rowCount, "row")}</span>
          {badRowCount > 0 && <span>Without {counted(badRowCount, "bad row")}</span>}
          {data.length < rowCount && <span>The first {data.length} are shown</span>}
        </p>
        {properties.length > 0 && (
          <span class="push">
            <Popover label={`Properties (${properties.length})`}>
              {() => (
                <div class="form">
                  <FactList facts={properties.slice(0, MOST_PROPERTIES)} />
                </div>
              )}
            </Popover>
          </span>
        )}
      </div>
      {mayEdit && chosen !== undefined && (
        <ColumnEditor columns={own} chosen={chosen} draft={draft} onChoose={setPicked} />
      )}
      <Grid columns={columns} cells={cells} onHeader={(column) => setPicked(ownName(column))} />
    </>
  );
}

/** What the lines become. */
export function ResultPane({ shown, ...props }: Props): VNode {
  return (
    <section class="card pane" aria-label="Result">
      {shown ? (
        <TableResult shown={shown} {...props} />
      ) : (
        <Empty icon="table" title="No table">
          <p>Mark the names, or change a setting above.</p>
        </Empty>
      )}
    </section>
  );
}
