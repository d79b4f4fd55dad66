// The view and its state live in the URL's fragment, so filters and SQL never reach a proxy's log.
import { useEffect } from "preact/hooks";
import { createStore } from "./store.ts";

export interface Route {
  path: string[];
  params: URLSearchParams;
  url: string;
  /** The user has come back to it: by Back or Forward, or by the link from an item to its list. */
  isReturn: boolean;
}

/** A list repeats its key. Undefined and "" remove theirs. */
export type Params = Record<string, string | readonly string[] | undefined>;

/** The URL that each list had last, by its path. */
const lastUrls = new Map<string, string>();

/** An entry of the history has no state until it has been seen, which tells a followed link from Back. */
function currentRoute(isReturn: boolean = history.state !== null): Route {
  const url = location.hash || "#/";
  const [start, ...query] = url.slice(1).split("?");
  const path = start.split("/").filter(Boolean);
  history.replaceState({ isSeen: true }, "");
  if (path.length <= 1) lastUrls.set(path.join(), url);
  return { path, params: new URLSearchParams(query.join("?")), url, isReturn };
}

export const route = createStore(currentRoute());
addEventListener("hashchange", () => route.set(currentRoute()));

export function withParams(base: URLSearchParams | undefined, changes: Params): URLSearchParams {
  const params = new URLSearchParams(base);
  for (const [key, value] of Object.entries(changes)) {
    params.delete(key);
    if (value) for (const item of [value].flat()) params.append(key, item);
  }
  return params;
}

export function href(path: readonly string[], changes: Params = {}, base?: URLSearchParams): string {
  const params = withParams(base, changes);
  return `#/${path.join("/")}${params.size > 0 ? `?${params}` : ""}`;
}

/** A list as the user left it, with its search and its page. */
export function lastHref(path: readonly string[]): string {
  return lastUrls.get(path.join()) ?? href(path);
}

export function go(url: string, how: "push" | "replace" | "return" = "push"): void {
  if (url === location.hash) return;
  history[how === "replace" ? "replaceState" : "pushState"](null, "", url);
  route.set(currentRoute(how === "return"));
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
