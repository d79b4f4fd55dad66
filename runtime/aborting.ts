const listenersBySignal = new WeakMap<AbortSignal, Set<() => void>>();

function listenersOf(signal: AbortSignal): Set<() => void> {
  const known = listenersBySignal.get(signal);
  if (known) return known;
  const listeners = new Set<() => void>();
  listenersBySignal.set(signal, listeners);
  signal.addEventListener("abort", () => {
    for (const listener of listeners) listener();
  });
  return listeners;
}

/** A class, because V8 builds an object with a computed key such as `Symbol.dispose` the slow way. */
class Listening implements Disposable {
  readonly #listeners: Set<() => void>;
  readonly #listener: () => void;

  constructor(signal: AbortSignal, listener: () => void) {
    this.#listener = listener;
    this.#listeners = listenersOf(signal).add(listener);
  }

  [Symbol.dispose](): void {
    this.#listeners.delete(this.#listener);
  }
}

/**
 * Calls `listener` when the signal aborts, which it must not have yet. Thousands of tasks may share a signal, and they
 * share one of Node's listeners, because it looks through all that a signal has to add one, and warns of a leak.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): Disposable | undefined {
  return signal && new Listening(signal, listener);
}
