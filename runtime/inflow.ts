import { EventEmitter, once } from "node:events";

/** How far a file has been written, for a reader that follows its writer. */
export class Inflow {
  /** The size that it should come to at most. */
  readonly mostBytes: number;
  written = 0;
  hasEnded = false;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #failure: { error: unknown } | undefined;

  constructor(mostBytes: number) {
    this.mostBytes = mostBytes;
  }

  /** For the writer: all the bytes before `written` are in the file. */
  readonly advance = (written: number): void => {
    this.written = written;
    this.#events.emit("change");
  };

  /** For the writer: the file ends, or has failed, when `writing` settles. */
  async endWith<Result>(writing: Promise<Result>): Promise<Result> {
    try {
      return await writing;
    } catch (error) {
      this.#failure = { error };
      throw error;
    } finally {
      this.hasEnded = true;
      this.#events.emit("change");
    }
  }

  /** Resolves once the bytes before `offset` are there, or the file has ended. Rejects if its writing has failed. */
  async reach(offset: number, signal?: AbortSignal): Promise<void> {
    while (!this.hasEnded && this.written < offset) await once(this.#events, "change", { signal });
    if (this.#failure) throw this.#failure.error;
  }

  untilWhole(signal?: AbortSignal): Promise<void> {
    return this.reach(Number.POSITIVE_INFINITY, signal);
  }
}
