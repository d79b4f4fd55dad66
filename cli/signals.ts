import { noteStopping, stopping } from "../runtime/stopping.ts";

const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 } as const;

/** Aborts at Ctrl+C or SIGTERM, and sets the exit code. A second one ends the process at once. */
export function abortOnInterrupt(): AbortController {
  const interrupt = new AbortController();
  for (const [name, exitCode] of Object.entries(EXIT_CODES)) {
    process.once(name, () => {
      process.exitCode = exitCode;
      interrupt.abort();
      noteStopping();
    });
  }
  return interrupt;
}

/** Aborts at the first request to stop. A second Ctrl+C ends the process at once, which loses nothing either. */
export function stopRequested(): AbortSignal {
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, noteStopping);
  // Windows has no signals between processes, so pm2 asks with a message.
  if (process.send) process.on("message", (message) => message === "shutdown" && noteStopping());
  process.channel?.unref();
  return stopping;
}
