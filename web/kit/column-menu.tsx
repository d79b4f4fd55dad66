import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { labelOf, type ShownColumn } from "./columns.ts";
import { Icon } from "./icon.tsx";
import { Popover } from "./popover.tsx";
import { grouped } from "./text.tsx";

const MOST_LISTED = 100;

interface Props {
  columns: readonly ShownColumn[];
  /** Where several can be chosen: those that are. */
  chosen?: readonly string[];
  onPick: (column: ShownColumn) => void;
}

/** Finds a column among thousands. Enter picks the best match. */
function ColumnList({ columns, chosen, onPick }: Props): VNode {
  const [search, setSearch] = useState("");
  const [chosenAtFirst] = useState(new Set(chosen));
  const wanted = search.toLowerCase();
  // What was chosen stays within reach, and nothing moves under the pointer.
  const rank = ({ name }: ShownColumn): number =>
    name.toLowerCase() === wanted ? 0 : columns.length > MOST_LISTED && chosenAtFirst.has(name) ? 1 : 2;
  const matches = columns
    .filter((column) => labelOf(column).toLowerCase().includes(wanted))
    .sort((a, b) => rank(a) - rank(b));
  function pickFirst(event: KeyboardEvent): void {
    if (event.key !== "Enter" || matches.length === 0) return;
    event.preventDefault();
    onPick(matches[0]);
  }
  return (
    <div class="menu column-list">
      <input
        type="search"
        placeholder="Find a column"
        aria-label="Find a column"
        onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        onKeyDown={pickFirst}
      />
      {matches.slice(0, MOST_LISTED).map((column) => (
        <button
          key={column.name}
          type="button"
          aria-pressed={chosen?.includes(column.name)}
          onClick={() => onPick(column)}
        >
          {chosen && <Icon name="check" />}
          <span class="clipped">{labelOf(column)}</span>
        </button>
      ))}
      {matches.length === 0 && <p class="muted">No column has that in its name.</p>}
      {matches.length > MOST_LISTED && (
        <p class="muted">Type to find the other {grouped(matches.length - MOST_LISTED)}.</p>
      )}
    </div>
  );
}

/** A button that opens the list of columns. A pick closes it, unless it `staysOpen` for further ones. */
export function ColumnMenu(props: Props & { label: ComponentChildren; staysOpen?: boolean }): VNode {
  function pick(column: ShownColumn, close: () => void): void {
    if (!props.staysOpen) close();
    props.onPick(column);
  }
  return (
    <Popover label={props.label}>{(close) => <ColumnList {...props} onPick={(one) => pick(one, close)} />}</Popover>
  );
}
