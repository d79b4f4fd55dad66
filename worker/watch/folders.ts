import { readdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import type { Routine } from "../../config/config.ts";
import { deviceOf } from "../capture/sighting.ts";

export function watchedFolders(routines: readonly Routine[]): string[] {
  return [...new Set(routines.flatMap(({ watch }) => watch ?? []))];
}

/** Unmounting gives no error. It leaves the empty folder that the share was mounted on, on its parent's device. */
export class Mounts {
  readonly #devices = new Map<string, bigint>();

  /** `place` is where a file of this folder was seen before this process started. */
  recall(folder: string, place: string | null): void {
    if (place !== null && !this.#devices.has(folder)) this.#devices.set(folder, deviceOf(place));
  }

  async hasLeft(folder: string): Promise<boolean> {
    try {
      const { dev } = await stat(folder, { bigint: true });
      if (dev !== (this.#devices.get(folder) ?? dev)) {
        const isMountPoint = dev !== (await stat(dirname(folder), { bigint: true })).dev;
        if (!isMountPoint && (await readdir(folder)).length === 0) return true;
      }
      this.#devices.set(folder, dev);
    } catch {
      // The next scan reports it.
    }
    return false;
  }
}
