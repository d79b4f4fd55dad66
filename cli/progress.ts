import { shortened } from "./aligned.ts";
import { printable } from "./output.ts";

const SHOW_AFTER_MS = 400;
const REDRAW_MS = 100;
const BAR_WIDTH = 24;
const ERASE_LINE = "\r\u001b[K";

/** A bar on standard error. It appears only on a terminal, and only once the work has taken a moment. */
export class ProgressBar {
  readonly #label: string;
  #drawAt = performance.now() + SHOW_AFTER_MS;
  #shown = false;

  constructor(label = "") {
    this.#label = label;
  }

  /** `fraction` runs from 0 to 1. */
  readonly update = (fraction: number, label: string = this.#label): void => {
    if (!process.stderr.isTTY || performance.now() < this.#drawAt) return;
    this.#drawAt = performance.now() + REDRAW_MS;
    this.#shown = true;
    const done = Math.min(1, Math.max(0, fraction));
    const bar = "#".repeat(Math.round(done * BAR_WIDTH)).padEnd(BAR_WIDTH, "-");
    const line = `[${bar}] ${String(Math.floor(done * 100)).padStart(3)}% ${printable(label)}`;
    process.stderr.write(ERASE_LINE + shortened(line, Math.max(2, (process.stderr.columns || 80) - 1)));
  };

  /** Call it before printing anything else. A later `update` draws the bar again. */
  clear(): void {
    if (this.#shown) process.stderr.write(ERASE_LINE);
    this.#shown = false;
  }
}
