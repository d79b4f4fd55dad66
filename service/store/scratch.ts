import { rm } from "node:fs/promises";

/**
 * Never fails. On Windows a virus scanner may hold a new file open, and work that succeeded must not be reported as
 * failed for that. What is left goes with the rest of this process's temporary files.
 */
export function removeScratch(directory: string): Promise<void> {
  return rm(directory, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
}
