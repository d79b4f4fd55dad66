// Controls, line separators and the marks that reverse the direction of text.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
// JSON.stringify escapes the controls below a space itself.
const UNPRINTABLE_IN_JSON = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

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

function escaped(character: string): string {
  return SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Users' text on one line, with nothing in it that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escaped);
}

function printableLines(text: string): string {
  return `${text.replace(UNPRINTABLE, (character) => (character === "\n" ? character : escaped(character)))}\n`;
}

/** Writes to standard output as it is, and waits until the reader has taken it. */
export function write(text: string): Promise<void> {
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

export function jsonText(value: unknown): string {
  return JSON.stringify(value).replace(UNPRINTABLE_IN_JSON, escaped);
}

export function printJson(value: unknown): void {
  void write(`${jsonText(value)}\n`);
}
