/** A file that hangs must not hold up the rest. */
const LONGEST_WAIT_MS = 2_000;

/** A run's place in the line of those that append. */
export interface Place {
  /** Resolves when the run before has left the line, or has taken too long. */
  wait(): Promise<void>;
  leave(): void;
}

/** Lets jobs that run side by side append in the order that their files came. */
export class AppendOrder {
  readonly #last = new Map<string, Promise<void>>();

  join(line: string): Place {
    let before = this.#last.get(line);
    let release = (): void => {};
    this.#last.set(line, new Promise((resolve) => (release = resolve)));
    let waited: Promise<void> | undefined;
    const wait = (): Promise<void> => {
      waited ??= new Promise((resolve) => {
        const timer = setTimeout(resolve, LONGEST_WAIT_MS).unref();
        void Promise.resolve(before).then(() => resolve(clearTimeout(timer)));
        before = undefined;
      });
      return waited;
    };
    // A run that fails still waits for the runs before it, so that later files are not appended out of order.
    return { wait, leave: () => void wait().then(release) };
  }
}
