import { useEffect } from "preact/hooks";
import { send } from "./client.ts";

const LEAST_GAP_MS = 250;
const RECONNECT_MS = 2000;

function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** `EventSource` cannot send the key. What an event says does not matter here, since the view loads itself again. */
async function listen(onChange: () => void, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      const events = (await send("GET", "/api/v1/events", undefined, signal)).body?.getReader();
      while ((await events?.read())?.done === false) {
        onChange();
        await pause(LEAST_GAP_MS);
      }
    } catch {
      // The view's own request meets the same failure, and shows it.
    }
    if (!signal.aborted) onChange();
    await pause(RECONNECT_MS);
  }
}

/** Calls `onChange` when a run or a table may have changed. */
export function useChanges(onChange: () => void): void {
  useEffect(() => {
    let controller: AbortController | undefined;
    // A browser has six connections to a server, for all its tabs. Hidden ones must not hold them.
    function follow(): void {
      controller?.abort();
      controller = new AbortController();
      if (!document.hidden) listen(onChange, controller.signal);
    }
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      document.removeEventListener("visibilitychange", follow);
      controller?.abort();
    };
  }, [onChange]);
}
