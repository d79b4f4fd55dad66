// A browser restores the scrolling of a document on Back, but not that of an element which is filled later.
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { route } from "./route.ts";

/** How far each URL's view was scrolled when it was last seen. */
const places = new Map<string, number>();
const USER_EVENTS = ["wheel", "pointerdown", "keydown"];

/** Scrolls to `top` as soon as the content is long enough, unless the user moves first. */
function returnTo(element: HTMLElement, top: number, stop: AbortController): void {
  const observer = new MutationObserver(attempt);
  function attempt(): void {
    element.scrollTo(0, top);
    if (element.scrollTop >= top - 1) stop.abort();
  }
  observer.observe(element, { childList: true, subtree: true });
  stop.signal.addEventListener("abort", () => observer.disconnect());
  for (const type of USER_EVENTS) addEventListener(type, () => stop.abort(), { signal: stop.signal });
  attempt();
}

/** Another view, or another page of a list, starts at its top. One that the user returns to is where they left it. */
export function useScrollPlace(scroller: RefObject<HTMLElement | null>): void {
  const { path, params, url, isReturn } = route.use();
  const page = JSON.stringify([path.slice(0, 2), params.getAll("page")]);
  useLayoutEffect(() => {
    const stop = new AbortController();
    returnTo(scroller.current as HTMLElement, (isReturn && places.get(url)) || 0, stop);
    return () => stop.abort();
  }, [page]);
  useLayoutEffect(() => route.listen((_, left) => places.set(left.url, scroller.current?.scrollTop ?? 0)), [scroller]);
}
