import { useLayoutEffect, useState } from "preact/hooks";

/** A value that outlives any one view. */
export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  /** Hears of each change at once, before anything is rendered. Gives the function that stops it. */
  listen(listener: (value: Value, before: Value) => void): () => void;
  /** A hook: the value, and a new render when it changes. */
  use(): Value;
}

export function createStore<Value>(initial: Value): Store<Value> {
  let current = initial;
  const listeners = new Set<Parameters<Store<Value>["listen"]>[0]>();
  const listen: Store<Value>["listen"] = (listener) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  function useValue(): Value {
    const [, setSeen] = useState(current);
    useLayoutEffect(() => {
      setSeen(current);
      return listen(() => setSeen(current));
    }, []);
    return current;
  }
  return {
    get: () => current,
    set(value) {
      const before = current;
      current = value;
      for (const listener of listeners) listener(value, before);
    },
    listen,
    use: useValue,
  };
}
