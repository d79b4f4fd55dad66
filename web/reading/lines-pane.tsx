import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Trial } from "../../api/page/types.ts";
import type { LineRange } from "../../table/line-ranges.ts";
import { readExcerpt } from "../http/lessons.ts";
import { Select } from "../kit/fields.tsx";
import { useLoad } from "../kit/load.ts";
import { setParams } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import type { Draft } from "./draft.ts";
import { LineTable } from "./line-table.tsx";
import { MarkBar } from "./mark-bar.tsx";
import { keptDelimiter, type Mark, marked } from "./marks.ts";
import { outlineOf } from "./outline.ts";

/** With the outline's own lines, these stay below what the server gives at once. */
const MOST_OPENED = 15;
const AROUND_A_JUMP = 10;

const NO_LINES = (
  <Empty icon="table" title="There are no lines to mark">
    <p>This format states its own names and rows. Its columns can still be changed.</p>
  </Empty>
);

interface Props {
  runId: string;
  draft: Draft;
  trial?: Trial;
  /** Undefined for the first, or for a file that has no parts. */
  part?: string;
}

export function LinesPane({ runId, draft, trial, part }: Props): VNode {
  const [selection, setSelection] = useState<LineRange>();
  const [opened, setOpened] = useState<LineRange[]>([]);
  const [isForAll, setForAll] = useState(false);
  const scroller = useRef<HTMLDivElement>(null);
  const jumpTo = useRef<number>(null);

  const runs = trial?.lines?.filter((run) => run.part === part) ?? [];
  const faults = trial?.fault ? [trial.fault, ...(trial.fault.others ?? [])] : [];
  const bad = [...faults.filter(({ text }) => text !== undefined), ...(trial?.rejects ?? [])];
  // The further tables of a sheet have parts like `Sheet1_table2`.
  const isHere = (own?: string): boolean => part === undefined || own === part || `${own}`.startsWith(`${part}_`);
  const badLines = new Set(bad.flatMap((each) => (isHere(each.part) && each.line) || []));
  const named = [...faults, ...(trial?.findings ?? [])].flatMap(({ line }) => line ?? []);
  const ranges = outlineOf(runs, [...named, ...badLines], opened);
  const wanted = { run: runId, options: { encoding: draft.own.encoding }, part, ranges };
  const loading = useLoad(async (signal) => ({ outline: ranges, excerpt: await readExcerpt(wanted, signal) }), wanted);
  const { parts = [], lines, part: shownPart } = loading.data?.excerpt ?? {};

  useLayoutEffect(() => {
    const row = scroller.current?.querySelector<HTMLElement>(`[data-line="${jumpTo.current}"]`);
    if (!row || loading.isPending) return;
    scroller.current?.scrollTo({ top: row.offsetTop - scroller.current.clientHeight / 2 });
    jumpTo.current = null;
  });

  const open = (range: LineRange): void => setOpened([...opened, range].slice(-MOST_OPENED));
  function select(range: LineRange): void {
    const line = range[1];
    setSelection(range);
    open([Math.max(1, line - AROUND_A_JUMP), line + AROUND_A_JUMP]);
    jumpTo.current = line;
  }
  function pick(line: number, extendsSelection: boolean): void {
    const [from, to] = (extendsSelection && selection) || [line, line];
    setSelection([Math.min(from, line), Math.max(to, line)]);
  }
  function mark(kind: Mark): void {
    const scope = parts.length > 1 && !isForAll ? shownPart : undefined;
    const options = draft.forPart(scope);
    const isOpen = trial && options.delimiter === undefined && !trial.fixed.includes("delimiter");
    const kept = isOpen ? keptDelimiter(trial.tables, runs) : {};
    if (selection) draft.change({ ...kept, ...marked(options, kind, selection, runs) }, scope);
  }
  return (
    <section class="card pane" aria-label="The file's lines">
      {parts.length > 1 && (
        <div class="toolbar">
          <Select
            aria-label="Sheet or file"
            value={shownPart}
            choices={parts.map((name) => [name, name])}
            onChange={(name) => setParams({ part: name }, "replace")}
          />
          <label class="choice">
            <input type="checkbox" checked={isForAll} onChange={() => setForAll(!isForAll)} />
            Mark all {parts.length} alike
          </label>
        </div>
      )}
      {lines && <MarkBar selection={selection} onSelect={select} onMark={mark} />}
      <div ref={scroller} class="line-scroller">
        <Loaded from={loading}>
          {(data) =>
            data.excerpt.lines ? (
              <LineTable {...data} runs={runs} badLines={badLines} selection={selection} onPick={pick} onOpen={open} />
            ) : (
              NO_LINES
            )
          }
        </Loaded>
      </div>
    </section>
  );
}
