/** A file that hangs must not hold up the rest. */
const LONGEST_WAIT_MS = 2_000;

export interface Turn {
  /** Resolves when the turn before has been passed, or has taken too long. */
  wait(): Promise<void>;
  pass(): void;
}

/** Lets jobs that run side by side append in the order that their files came. */
export class Turns {
  readonly #last = new Map<string, Promise<void>>();

  next(line: string): Turn {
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
    // One that fails early passes its turn on only when it has had it.
    return { wait, pass: () => void wait().then(release) };
  }
}
