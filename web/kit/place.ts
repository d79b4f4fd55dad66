// A browser restores the scrolling of a document on Back, but not that of an element which is filled later.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { route } from "./route.ts";

/** How far an element was scrolled. */
interface Place {
  top: number;
  left: number;
}

/** The places that were last seen, by the element's name and the view's URL. */
const places = new Map<string, Place>();
const USER_EVENTS = ["wheel", "pointerdown", "keydown"];

/** Keeps an element's place whenever the URL changes. Gives the one that it had, if the user has come back. */
export function useKeptPlace(name: string, placeNow: () => Place): Place | undefined {
  const latest = useRef(placeNow);
  latest.current = placeNow;
  useLayoutEffect(() => route.listen((_, { url }) => places.set(name + url, latest.current())), [name]);
  const { url, isReturn } = route.get();
  return isReturn ? places.get(name + url) : undefined;
}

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
  const { path, params } = route.use();
  const kept = useKeptPlace("view", () => ({ top: scroller.current?.scrollTop ?? 0, left: 0 }));
  const page = JSON.stringify([path.slice(0, 2), params.getAll("page")]);
  useLayoutEffect(() => {
    const stop = new AbortController();
    returnTo(scroller.current as HTMLElement, kept?.top ?? 0, stop);
    return () => stop.abort();
  }, [page]);
}
