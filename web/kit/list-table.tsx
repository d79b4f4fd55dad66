import type { ComponentChildren, VNode } from "preact";
import { Icon } from "./icon.tsx";

export interface ListColumn<Row> {
  title: ComponentChildren;
  cell(row: Row): ComponentChildren;
  /** Its cells say which row is which. */
  isName?: boolean;
  /** Of its heading and its cells: `number`, or `optional` for a column that a narrow screen leaves out. */
  kind?: string;
  /** A further class of its cells. */
  cellKind?: string;
  /** Where a click on its heading leads, and how it sorts the rows now, if it does. */
  sort?: { url: string; direction?: "ascending" | "descending" };
}

type Props<Row> = { columns: ListColumn<Row>[]; rows: readonly Row[]; kind?: string; label?: string };

export function ListTable<Row extends { id: string } | { name: string }>({
  columns,
  rows,
  kind = "",
  label,
}: Props<Row>): VNode {
  const heading = ({ title, sort, kind }: ListColumn<Row>): VNode => (
    <th class={kind} aria-sort={sort?.direction}>
      {sort ? (
        <a href={sort.url}>
          {title} {sort.direction && <Icon name={sort.direction} />}
        </a>
      ) : (
        title
      )}
    </th>
  );
  const cellOf = (row: Row, { cell, isName, kind = "", cellKind = "" }: ListColumn<Row>): VNode =>
    isName ? <th scope="row">{cell(row)}</th> : <td class={`${kind} ${cellKind}`}>{cell(row)}</td>;
  return (
    <table class={`list ${kind}`} aria-label={label}>
      <thead>
        <tr>{columns.map(heading)}</tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={"id" in row ? row.id : row.name}>{columns.map((column) => cellOf(row, column))}</tr>
        ))}
      </tbody>
    </table>
  );
}
