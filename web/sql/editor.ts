// CodeMirror, which is loaded only when the SQL view opens.
import { acceptCompletion, autocompletion, closeCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { complete, dialect } from "./completion.ts";

export interface Mistake {
  line: number;
  /** In code points, from 1. */
  character: number;
  message: string;
}

export interface Editor {
  text(): string;
  /** Undo brings back what was there. */
  show(text: string): void;
  /** Puts a name at the cursor, apart from the words around it. */
  insert(name: string): void;
  mark(mistake: Mistake | undefined): void;
  destroy(): void;
}

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)", fontWeight: "600" },
  { tag: [tags.standard(tags.name), tags.typeName], color: "var(--series-3)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.special(tags.string), color: "var(--text)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

const THEME = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "13.5px / 1.6 var(--mono)" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "34px", paddingRight: "6px" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip": {
    border: "1px solid var(--line)",
    borderRadius: "7px",
    background: "var(--surface)",
    boxShadow: "var(--shadow)",
    overflow: "hidden",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { font: "13px var(--mono)", maxHeight: "14em" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 10px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-fill)", color: "#fff" },
  ".cm-completionMatchedText": { textDecoration: "none", fontWeight: "700" },
  ".cm-completionDetail": { fontSize: "11px", fontStyle: "normal", opacity: "0.7" },
  ".cm-lintRange-error": {
    background: "color-mix(in srgb, var(--bad) 16%, transparent)",
    textDecoration: "underline wavy var(--bad)",
  },
});

/** The word, the quoted name or else the sign at a mistake. At the end of a line, the last sign before it. */
function rangeAt({ state }: EditorView, { line, character }: Mistake): { from: number; to: number } {
  const { from: start, text } = state.doc.line(Math.min(line, state.doc.lines));
  const before = [...text].slice(0, character - 1).join("");
  const [token] = /^(?:"[^"]*"|[\p{L}\p{N}_]+|.)/u.exec(text.slice(before.length)) ?? [""];
  const from = start + before.length;
  return token ? { from, to: from + token.length } : { from: Math.max(0, from - 1), to: from };
}

/** Where typing replaces coloured text, Chromium would carry the colour on in an inline style, which the policy bars. */
function replaceSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

export function createEditor(
  host: HTMLElement,
  text: string,
  events: { onEdit(text: string): void; onRun(): void },
): Editor {
  function run(): boolean {
    closeCompletion(view);
    events.onRun();
    return true;
  }
  // The page's policy allows no <style>. In a shadow root, CodeMirror builds its style sheet without one.
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  const view: EditorView = new EditorView({
    doc: text,
    root,
    parent: root,
    extensions: [
      keymap.of([
        { key: "Ctrl-Enter", run },
        { key: "Meta-Enter", run },
        { key: "Tab", run: acceptCompletion },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      history(),
      lineNumbers(),
      bracketMatching(),
      dialect.language,
      syntaxHighlighting(COLOURS),
      autocompletion({ override: [complete], icons: false }),
      placeholder('SELECT state, avg(voltage) FROM "burn-in" GROUP BY state'),
      THEME,
      EditorView.lineWrapping,
      EditorView.domEventHandlers({ beforeinput: replaceSelection }),
      EditorView.contentAttributes.of({ "aria-label": "SQL" }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && events.onEdit(state.doc.toString())),
    ],
  });
  const editor: Editor = {
    text: () => view.state.doc.toString(),
    show(insert) {
      if (insert === editor.text()) return;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
      view.dispatch({ selection: { anchor: view.state.doc.length } });
    },
    insert(name) {
      const { state } = view;
      const { from, to } = state.selection.main;
      const [before, after] = [state.sliceDoc(Math.max(0, from - 1), from), state.sliceDoc(to, to + 1)];
      const spaced = `${/[^\s(]/.test(before) ? " " : ""}${name}${/[^\s),;.]/.test(after) ? " " : ""}`;
      if (editor.text().trim() === "") editor.show(`SELECT * FROM ${name} LIMIT 100`);
      else view.dispatch(state.replaceSelection(spaced));
      view.focus();
    },
    mark(mistake) {
      const marks = mistake
        ? [{ ...rangeAt(view, mistake), severity: "error" as const, message: mistake.message }]
        : [];
      view.dispatch(setDiagnostics(view.state, marks));
      if (marks[0]) view.dispatch({ effects: EditorView.scrollIntoView(marks[0].from) });
    },
    destroy: () => view.destroy(),
  };
  view.dispatch({ selection: { anchor: view.state.doc.length } });
  return editor;
}
