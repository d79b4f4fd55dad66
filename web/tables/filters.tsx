import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Filter, OPERATIONS, type Operation } from "../../table/query.ts";
import type { Column } from "../../table/schema.ts";
import type { Readable } from "../../table/stored.ts";
import { readRows } from "../http/tables.ts";
import { Button } from "../kit/button.tsx";
import { labelOf } from "../kit/columns.ts";
import { Select, TextField } from "../kit/fields.tsx";
import { useAction } from "../kit/load.ts";
import { Popover } from "../kit/popover.tsx";
import { setParams } from "../kit/route.ts";
import { Failure } from "../kit/states.tsx";

const SIGNS: Record<Operation, string> = {
  EQUALS: "=",
  NOT_EQUALS: "≠",
  LESS_THAN: "<",
  LESS_THAN_EQUALS: "≤",
  GREATER_THAN: ">",
  GREATER_THAN_EQUALS: "≥",
  CONTAINS: "contains",
  NOT_CONTAINS: "does not contain",
};
const HINTS: Partial<Record<Column["dataType"], string>> = { TIMESTAMP: "2026-03-04 12:00:00", BOOL: "true or false" };

/** A filter without its column. With no value, the user gives one. */
type Test = Omit<Filter, "column">;

function titleOf({ operation, value }: Test): string {
  if (value === null) return operation === "EQUALS" ? "is null" : "is not null";
  return value === undefined ? SIGNS[operation] : `${SIGNS[operation]} ${value || '""'}`;
}

export function describeFilter(filter: Filter): string {
  return `${filter.column} ${titleOf(filter)}`;
}

/** An empty cell passes no comparison. People expect that of `<`, but not of `≠`. */
function dropsEmptyCells({ operation, value }: Test, column: Column | undefined): boolean {
  return operation.startsWith("NOT_") && value !== null && value !== "NaN" && column?.columnType === "NULLABLE";
}

function testsFor({ dataType, columnType }: Column): Test[] {
  const others = dataType === "STRING" ? /CONTAINS/ : /THAN/;
  const isEquality = (operation: Operation): boolean => /^(NOT_)?EQUALS/.test(operation);
  const operations = OPERATIONS.filter((one) => isEquality(one) || (dataType !== "BOOL" && others.test(one)));
  const nullTests = columnType === "NULLABLE" ? operations.filter(isEquality) : [];
  return [
    ...operations.map((operation) => ({ operation })),
    ...nullTests.map((operation) => ({ operation, value: null })),
  ];
}

export function filterParams(filters: readonly Filter[]): { where: string[] } {
  return { where: filters.map(({ column, operation, value }) => JSON.stringify([column, operation, value ?? null])) };
}

export function filtersIn(params: URLSearchParams): Filter[] {
  return params.getAll("where").map((text) => {
    const [column, operation, value] = JSON.parse(text);
    return { column, operation, value };
  });
}

function FilterForm({ table, onAdd }: { table: Readable; onAdd: (filter: Filter) => void }): VNode {
  const [position, setPosition] = useState(0);
  const [choice, setChoice] = useState(0);
  const [value, setValue] = useState("");
  const action = useAction();
  const column = table.columns[position];
  const tests = testsFor(column);
  function chooseColumn(at: string): void {
    setPosition(Number(at));
    setChoice(0);
  }
  function submit(event: Event): void {
    event.preventDefault();
    const filter = {
      column: column.name,
      value: column.dataType === "STRING" ? value : value.trim(),
      ...tests[choice],
    };
    // The server's own check, so that a mistake is shown here, where it can be mended.
    const check = { columns: [column.name], filters: [filter], take: 0 };
    action.run((signal) => readRows(table.id, check, signal).then(() => onAdd(filter)));
  }
  return (
    <form class="form" onSubmit={submit}>
      <label class="field">
        Column
        <Select value={position} choices={table.columns.map((one, at) => [at, labelOf(one)])} onChange={chooseColumn} />
      </label>
      <label class="field">
        Test
        <Select
          value={choice}
          choices={tests.map((test, at) => [at, titleOf(test)])}
          onChange={(at) => setChoice(Number(at))}
        />
      </label>
      {tests[choice].value !== null && (
        <TextField label="Value" value={value} placeholder={HINTS[column.dataType]} onInput={setValue} />
      )}
      {dropsEmptyCells(tests[choice], column) && (
        <small>This leaves out the empty cells too. “is null” finds those.</small>
      )}
      <Failure error={action.error} />
      <Button type="submit" kind="primary" isBusy={action.isBusy}>
        Apply
      </Button>
    </form>
  );
}

/** The filters hold for the plot, the rows and the download alike. */
export function FilterBar({ table, filters }: { table: Readable; filters: Filter[] }): VNode {
  return (
    <div class="filters">
      {filters.map((filter, at) => (
        <span key={JSON.stringify([at, filter])} class="chip filter">
          <span class="clipped">
            {describeFilter(filter)}
            {dropsEmptyCells(
              filter,
              table.columns.find(({ name }) => name === filter.column),
            ) && ", and not empty"}
          </span>
          <Button
            kind="quiet"
            icon="close"
            label={`Remove the filter ${describeFilter(filter)}`}
            onClick={() => setParams(filterParams(filters.toSpliced(at, 1)))}
          />
        </span>
      ))}
      <Popover icon="filter" label="Filter">
        {(close) => (
          <FilterForm
            table={table}
            onAdd={(filter) => {
              close();
              setParams(filterParams([...filters, filter]));
            }}
          />
        )}
      </Popover>
    </div>
  );
}
