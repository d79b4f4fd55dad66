const leaversBySignal = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * What to call when the signal aborts. Thousands of waiting tasks may share a signal, and they share one listener,
 * because Node looks through all of a signal's listeners to add one, and warns of a leak.
 */
function leaversAt(signal: AbortSignal): Set<() => void> {
  const known = leaversBySignal.get(signal);
  if (known) return known;
  const leavers = new Set<() => void>();
  leaversBySignal.set(signal, leavers);
  signal.addEventListener("abort", () => {
    for (const leave of leavers) leave();
  });
  return leavers;
}

/** Lets a few tasks run at a time, while the rest wait in order. */
export class Gate {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(width: number) {
    this.#free = width;
  }

  async pass<Result>(task: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    signal?.throwIfAborted();
    if (this.#free > 0) this.#free--;
    else await this.#wait(signal);
    try {
      signal?.throwIfAborted();
      return await task();
    } finally {
      const [next] = this.#waiting;
      if (next === undefined) this.#free++;
      else next();
    }
  }

  #wait(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const leavers = signal && leaversAt(signal);
      const enter = (): void => {
        this.#waiting.delete(enter);
        leavers?.delete(leave);
        resolve();
      };
      const leave = (): void => {
        this.#waiting.delete(enter);
        reject(signal?.reason);
      };
      this.#waiting.add(enter);
      leavers?.add(leave);
    });
  }
}
