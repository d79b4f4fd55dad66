// The view and its state live in the URL's fragment, so filters and SQL never reach a proxy's log.
import { useEffect } from "preact/hooks";
import { createStore } from "./store.ts";

export interface Route {
  path: string[];
  params: URLSearchParams;
}

/** A list repeats its key. Undefined and "" remove theirs. */
export type Params = Record<string, string | readonly string[] | undefined>;

function currentRoute(): Route {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { path: path.split("/").filter(Boolean), params: new URLSearchParams(query.join("?")) };
}

export const route = createStore(currentRoute());
addEventListener("hashchange", () => route.set(currentRoute()));

export function href(path: readonly string[], changes: Params = {}, base?: URLSearchParams): string {
  const params = new URLSearchParams(base);
  for (const [key, value] of Object.entries(changes)) {
    params.delete(key);
    if (value) for (const item of [value].flat()) params.append(key, item);
  }
  return `#/${path.join("/")}${params.size > 0 ? `?${params}` : ""}`;
}

export function go(url: string, how: "push" | "replace" = "push"): void {
  if (url === location.hash) return;
  history[`${how}State`](null, "", url);
  route.set(currentRoute());
}

/** Changes some of this view's parameters. Back undoes it, unless it replaces. */
export function setParams(changes: Params, how?: "push" | "replace"): void {
  const { path, params } = route.get();
  go(href(path, changes, params), how);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Tabledrop`;
  }, [title]);
}
