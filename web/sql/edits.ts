// SQL that was typed and not yet run. It is kept for each query that the URL has held, so Back and a reload find it.
const SAVED = "tabledrop.sqlEdits";
const MOST_KEPT = 10;

/** `null` is the view with no query, which shows whatever was typed last. */
type Edit = [query: string | null, text: string];

function edits(): Edit[] {
  return JSON.parse(sessionStorage.getItem(SAVED) ?? "[]");
}

function keep(kept: Edit[]): void {
  try {
    sessionStorage.setItem(SAVED, JSON.stringify(kept.slice(-MOST_KEPT)));
  } catch {
    // The storage is full. The text is still in the editor.
  }
}

export function textFor(query: string | null): string {
  return edits().findLast(([own]) => query === null || own === query)?.[1] ?? query ?? "";
}

export function keepEdit(query: string | null, text: string): void {
  keep([...edits().filter(([own]) => own !== query), [query, text]]);
}

/** Once an edit has been run it has a URL of its own, and Back shows the earlier query as that was run. */
export function settleEdit(query: string | null, text: string): void {
  keep(edits().filter(([own]) => own !== query));
  keepEdit(text, text);
}
