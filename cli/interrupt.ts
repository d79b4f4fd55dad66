const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 } as const;

/** Aborts at Ctrl+C or SIGTERM, and sets the exit code. A second one ends the process at once. */
export function abortOnInterrupt(): AbortController {
  const stopping = new AbortController();
  for (const [name, exitCode] of Object.entries(EXIT_CODES)) {
    process.once(name, () => {
      process.exitCode = exitCode;
      stopping.abort();
    });
  }
  return stopping;
}
