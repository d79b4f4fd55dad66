import { readdirSync, readlinkSync, realpathSync } from "node:fs";
import { orNothing } from "../../runtime/system-error.ts";
import { statsAt } from "../capture/sighting.ts";

const OWNER_MAY_WRITE = 0o200n;

/**
 * Whether a process on this machine has the file open for writing, as far as Linux shows this user. Windows and SMB
 * need no such check, because they refuse to delete a file that its writer holds.
 */
export function isOpenForWriting(path: string): boolean {
  // A look fails if the process has ended, or is another user's.
  const real = orNothing(() => realpathSync.native(path));
  const processes = orNothing(() => readdirSync("/proc"))?.filter((name) => /^\d+$/.test(name)) ?? [];
  return processes.some((id) =>
    orNothing(() => readdirSync(`/proc/${id}/fd`))?.some((descriptor) => {
      const link = `/proc/${id}/fd/${descriptor}`;
      // The link's own mode says how the file was opened.
      return orNothing(() => readlinkSync(link) === real && (statsAt(link)?.mode ?? 0n) & OWNER_MAY_WRITE);
    }),
  );
}
