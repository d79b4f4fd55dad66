import { fsyncSync } from "node:fs";
import { codeOf } from "../../runtime/system-error.ts";
import { openFile } from "./open-file.ts";

/** Makes the names in a folder survive a power cut. Syncing a file does not do that for its name. */
export function syncFolder(path: string): void {
  // Windows cannot open a folder for this, and NTFS journals names by itself.
  if (process.platform === "win32") return;
  using folder = openFile(path);
  try {
    fsyncSync(folder.descriptor);
  } catch (error) {
    // Some network file systems have no such operation.
    if (codeOf(error) !== "EINVAL") throw error;
  }
}
