// Ten million rows are 280 million pixels, and browsers stop an element at 17 to 33 million. So the scroll bar's range
// is capped, and stands for the content's: a drag of the bar jumps in proportion, while a wheel or a finger moves the
// content by just the distance that it scrolled.
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

export const TALLEST_ELEMENT = 8_000_000;
/** This much at each end is not scaled, so that a wheel never runs out of bar before it runs out of rows. */
const EDGE = 100_000;
/** More than a wheel moves in a frame, and less than one pixel of the bar stands for. */
const LEAST_JUMP = 3000;
const SETTLE_MS = 200;

/** The place in a range of `to` pixels that answers to `offset` in a range of `from`. */
export function rescale(offset: number, from: number, to: number): number {
  if (from === to || offset <= EDGE) return offset;
  if (from - offset <= EDGE) return to - (from - offset);
  return EDGE + ((offset - EDGE) * (to - 2 * EDGE)) / (from - 2 * EDGE);
}

/** The part of the content that is in sight, in its own pixels. */
export interface Viewport {
  top: number;
  left: number;
  width: number;
  height: number;
}

export function useViewport(
  scroller: RefObject<HTMLElement | null>,
  contentHeight: number,
): [Viewport, (top: number, left: number) => void] {
  const [viewport, setViewport] = useState({ top: 0, left: 0, width: 0, height: 0 });
  const control = useMemo(() => {
    const state = { contentHeight: 0, top: 0, scrollTop: 0, timer: 0 };
    const element = (): HTMLElement => scroller.current as HTMLElement;
    const rangeOf = (height: number): number => Math.max(0, height - element().clientHeight);
    const contentRange = (): number => rangeOf(state.contentHeight);
    const barRange = (): number => rangeOf(Math.min(state.contentHeight, TALLEST_ELEMENT));

    function show(top: number): void {
      const { scrollTop, scrollLeft, clientWidth, clientHeight } = element();
      Object.assign(state, { top: Math.max(0, Math.min(Math.round(top), contentRange())), scrollTop });
      setViewport({ top: state.top, left: scrollLeft, width: clientWidth, height: clientHeight });
    }
    function scrollTo(top: number, left: number): void {
      element().scrollTo(left, rescale(top, contentRange(), barRange()));
      show(top);
    }
    const alignBar = (): void => scrollTo(state.top, element().scrollLeft);
    function onScroll(): void {
      const { scrollTop } = element();
      const moved = scrollTop - state.scrollTop;
      const isScaled = state.contentHeight > TALLEST_ELEMENT;
      const isStep = isScaled && Math.abs(moved) < LEAST_JUMP && scrollTop > 0 && scrollTop < barRange() - 1;
      show(isStep ? state.top + moved : rescale(scrollTop, barRange(), contentRange()));
      if (moved === 0) return;
      clearTimeout(state.timer);
      if (isStep) state.timer = window.setTimeout(alignBar, SETTLE_MS);
    }
    return { state, scrollTo, alignBar, onScroll };
  }, [scroller]);

  useLayoutEffect(() => {
    control.state.contentHeight = contentHeight;
    control.alignBar();
  }, [control, contentHeight]);

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const observer = new ResizeObserver(control.alignBar);
    observer.observe(element);
    element.addEventListener("scroll", control.onScroll, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", control.onScroll);
      clearTimeout(control.state.timer);
    };
  }, [control, scroller]);
  return [viewport, control.scrollTo];
}
