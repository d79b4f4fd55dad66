import { jsonText, printable } from "../table/printable.ts";

export { jsonText, printable };

const closing = new AbortController();

/** Aborts when whoever reads standard output has gone, as `head` does. That is no error; printing just stops. */
export const outputClosed: AbortSignal = closing.signal;

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (!outputClosed.aborted && !["EPIPE", "EOF", "ECONNRESET"].includes(error.code ?? "")) {
    printNote(`The output could not be written: ${error.message}`);
    process.exitCode = 1;
  }
  closing.abort();
});
process.stderr.on("error", () => {});

function printableLines(text: string): string {
  return `${text.split("\n").map(printable).join("\n")}\n`;
}

/** Writes to standard output as it is, and waits until the reader has taken it. */
export function write(text: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => (outputClosed.aborted ? resolve() : process.stdout.write(text, () => resolve())));
}

/** Prints lines to standard output, with control characters escaped. */
export function print(text: string): void {
  void write(printableLines(text));
}

/** Prints lines to standard error, with control characters escaped. */
export function printNote(text: string): void {
  process.stderr.write(printableLines(text));
}

export function printJson(value: unknown): void {
  void write(`${jsonText(value)}\n`);
}
