/** Resolves at the first request to stop. A second Ctrl+C ends the process at once, which loses nothing either. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => resolve());
    // Windows has no signals between processes, so pm2 asks with a message.
    if (process.send) process.on("message", (message) => message === "shutdown" && resolve());
    process.channel?.unref();
  });
}
