import type { VNode } from "preact";
import type { LineRange } from "../../table/line-ranges.ts";
import { Button } from "../kit/button.tsx";
import { TextBox } from "../kit/fields.tsx";
import { Popover } from "../kit/popover.tsx";
import type { Mark } from "./marks.ts";

const FIRST_MARKS: [Mark, string][] = [
  ["names", "Names"],
  ["units", "Units"],
  ["start", "Table starts"],
  ["end", "Table ends"],
];
const OTHER_MARKS: [Mark, string, string][] = [
  ["row", "Rows", "Values of the table"],
  ["note", "Notes", "Text, kept as a property"],
  ["setting", "Settings", "Limits or types below the names"],
  ["summary", "Summary", "Totals of the rows above"],
  ["otherNames", "Another table", "The names that it begins with"],
];

interface Props {
  selection?: LineRange;
  onSelect(range: LineRange): void;
  onMark(mark: Mark): void;
}

/** The boxes select lines without a mouse, and reach any line of a long file. */
export function MarkBar({ selection, onSelect, onMark }: Props): VNode {
  const box = (label: string, value: number | undefined, rangeTo: (line: number) => LineRange): VNode => (
    <TextBox
      class="line-box"
      inputMode="numeric"
      aria-label={label}
      value={value?.toString() ?? ""}
      onCommit={(text) => {
        const line = Number(text.replace(/[\s,.]/g, ""));
        if (Number.isSafeInteger(line) && line >= 1) onSelect(rangeTo(line));
      }}
    />
  );
  const [from, to] = selection ?? [];
  return (
    <div class="toolbar">
      <span class="line-boxes">
        Line {box("First selected line", from, (line) => [line, line])} to{" "}
        {box("Last selected line", to, (line) => [Math.min(from ?? line, line), line])}
      </span>
      {FIRST_MARKS.map(([mark, title]) => (
        <Button key={mark} disabled={!selection} onClick={() => onMark(mark)}>
          {title}
        </Button>
      ))}
      <Popover label="Other">
        {(close) => (
          <div class="menu">
            {!selection && <p class="muted">Select a line first.</p>}
            {OTHER_MARKS.map(([mark, title, about]) => (
              <button
                key={mark}
                type="button"
                aria-disabled={!selection}
                onClick={() => {
                  close();
                  onMark(mark);
                }}
              >
                <strong>{title}</strong> <span class="muted">{about}</span>
              </button>
            ))}
          </div>
        )}
      </Popover>
    </div>
  );
}
