// biome-ignore-all lint/a11y/useKeyWithClickEvents: each row has a button, whose click reaches the row
import type { VNode } from "preact";
import type { Excerpt } from "../../api/page/types.ts";
import type { LineRange } from "../../table/line-ranges.ts";
import { grouped } from "../kit/text.tsx";
import type { LineRun } from "./marks.ts";

const OPENED_AT_ONCE = 200;

interface Props {
  excerpt: Excerpt;
  /** The ranges that the excerpt answers. */
  outline: readonly LineRange[];
  runs: readonly LineRun[];
  badLines: ReadonlySet<number>;
  selection?: LineRange;
  onPick(line: number, extendsSelection: boolean): void;
  onOpen(range: LineRange): void;
}

/** The file's own lines, or a sheet's cells, each with the role that it was given. */
export function LineTable({ excerpt, outline, runs, badLines, selection, onPick, onOpen }: Props): VNode {
  const { lines = [], lastLine = Infinity } = excerpt;
  const byNumber = new Map(lines.map((each) => [each.line, each]));
  const width = Math.max(1, ...lines.map(({ cells }) => cells?.length ?? 1));
  const hasSeveralTables = new Set(runs.flatMap(({ table }) => table ?? [])).size > 1;

  function row(line: number): VNode {
    const { text, cells } = byNumber.get(line) ?? {};
    const run = runs.find(({ from, to }) => from <= line && line <= to);
    const isUnread = runs.length > 0 && !run && Boolean(text?.trim() || cells?.length);
    const role = badLines.has(line) ? "bad" : isUnread ? "unread" : run?.role;
    const isSelected = selection !== undefined && line >= selection[0] && line <= selection[1];
    return (
      <tr key={line} data-role={role} data-line={line} onClick={({ shiftKey }) => onPick(line, shiftKey)}>
        <th scope="row">
          <button type="button" aria-label={`Line ${line}`} aria-pressed={isSelected}>
            <span class="line-number">{line}</span>
            <span class="role" title={hasSeveralTables ? run?.table : undefined}>
              {role === "unread" ? "not read" : role === "bad" ? "bad row" : role}
            </span>
          </button>
        </th>
        {cells ? (
          Array.from({ length: width }, (_, at) => <td key={at}>{cells[at]}</td>)
        ) : (
          <td colSpan={width}>{text}</td>
        )}
      </tr>
    );
  }

  function fold(from: number, to: number): VNode {
    return (
      <tr key={`from ${from}`} class="fold">
        <td colSpan={width + 1}>
          <button type="button" onClick={() => onOpen([from, Math.min(to, from + OPENED_AT_ONCE - 1)])}>
            {to === Infinity ? "Show more lines" : `Show lines ${grouped(from)} to ${grouped(to)}`}
          </button>
        </td>
      </tr>
    );
  }

  const rows = outline.flatMap(([from, to], at) => {
    const own = Array.from({ length: Math.min(to, lastLine) - from + 1 }, (_, offset) => row(from + offset));
    const foldEnd = Math.min((outline[at + 1]?.[0] ?? Infinity) - 1, lastLine);
    return to < foldEnd ? [...own, fold(to + 1, foldEnd)] : own;
  });
  return (
    <table class={`file-lines ${lines[0]?.cells ? "cells" : ""}`}>
      <tbody>{rows}</tbody>
    </table>
  );
}
