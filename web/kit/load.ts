import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { recoveries } from "../http/connection.ts";

const POLL_MS = 2000;

export interface Loading<Data> {
  /** The last answer. It stays while the next is on its way, so that a view does not blink. */
  data?: Data;
  error?: Error;
  /** Whether `data` answers an earlier key, or there is none yet. */
  isPending: boolean;
  /** Asks again, after the request that is under way. */
  refresh(): void;
}

/** Calls `action` when the server is back after an outage. */
export function useRecovery(action: () => void): void {
  const latest = useRef(action);
  latest.current = action;
  useLayoutEffect(() => recoveries.listen(() => latest.current()), []);
}

/**
 * Loads whenever `key` changes as JSON, and cancels the request for the key before. After an outage it starts anew if
 * it had failed or was still waiting, since a connection of that time may never answer.
 */
export function useLoad<Data>(load: (signal: AbortSignal) => Promise<Data>, key: unknown): Loading<Data> {
  const id = JSON.stringify(key);
  const [state, setState] = useState<{ id?: string; data?: Data; error?: Error }>({});
  const latest = useRef(load);
  latest.current = load;
  const [start, setStart] = useState(0);
  const loader = useMemo(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let isRunning = false;
    let isWanted = false;
    async function refresh(): Promise<void> {
      isWanted = true;
      if (isRunning) return;
      isRunning = true;
      while (isWanted && !signal.aborted) {
        isWanted = false;
        try {
          const data = await latest.current(signal);
          if (!signal.aborted) setState({ id, data });
        } catch (error) {
          if (!signal.aborted) setState((old) => ({ ...(old.id === id && old), id, error: error as Error }));
        }
      }
      isRunning = false;
    }
    return { controller, refresh, isRunning: () => isRunning };
  }, [id, start]);
  useRecovery(() => (state.error || loader.isRunning()) && setStart(start + 1));
  useLayoutEffect(() => {
    loader.refresh();
    return () => loader.controller.abort();
  }, [loader]);
  const isPending = state.id !== id;
  return { data: state.data, error: isPending ? undefined : state.error, isPending, refresh: loader.refresh };
}

/** Calls `action` when `value` has changed, and not at first. */
export function useOnChange(value: unknown, action: () => void): void {
  const seen = useRef(value);
  useEffect(() => {
    if (seen.current !== value) action();
    seen.current = value;
  });
}

/** Like `useLoad`, and asks again every few seconds while the page is in sight. */
export function useLive<Data>(load: (signal: AbortSignal) => Promise<Data>, key: unknown): Loading<Data> {
  const loading = useLoad(load, key);
  const { refresh } = loading;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refresh(), POLL_MS);
    return () => clearInterval(timer);
  }, [refresh]);
  return loading;
}

export interface Action {
  /** Ignored while the last one is still running. */
  run(work: (signal: AbortSignal) => Promise<unknown>): Promise<void>;
  cancel(): void;
  isBusy: boolean;
  error?: Error;
}

/** Something that the user sets off, with its progress and its failure. */
export function useAction(): Action {
  const [state, setState] = useState<{ controller?: AbortController; error?: Error }>({});
  async function run(work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    if (state.controller) return;
    const controller = new AbortController();
    setState({ controller });
    try {
      await work(controller.signal);
      setState({});
    } catch (error) {
      setState(controller.signal.aborted ? {} : { error: error as Error });
    }
  }
  return { run, cancel: () => state.controller?.abort(), isBusy: state.controller !== undefined, error: state.error };
}
