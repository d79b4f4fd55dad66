import { useLayoutEffect, useState } from "preact/hooks";

/** A value that outlives any one view. */
export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  /** A hook: the value, and a new render when it changes. */
  use(): Value;
}

export function createStore<Value>(initial: Value): Store<Value> {
  let current = initial;
  const listeners = new Set<() => void>();
  function useValue(): Value {
    const [, setSeen] = useState(current);
    useLayoutEffect(() => {
      const listener = (): void => setSeen(current);
      listeners.add(listener);
      listener();
      return () => void listeners.delete(listener);
    }, []);
    return current;
  }
  return {
    get: () => current,
    set(value) {
      current = value;
      for (const listener of listeners) listener();
    },
    use: useValue,
  };
}
