// Deleting is a write to the catalog. So a store that has filled its disk could free nothing, without room set aside.
import { randomBytes } from "node:crypto";
import { existsSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDiskFull } from "../../runtime/system-error.ts";

const RESERVE_FILE = "reserve";
const RESERVE_BYTES = 1 << 20;
/** With less than this free, the disk counts as full. */
const LEAST_FREE_BYTES = 16 << 20;

export function freeBytes(directory: string): number {
  const { bavail, bsize } = statfsSync(directory);
  return bavail * bsize;
}

export function hasRoom(directory: string): boolean {
  return freeBytes(directory) >= LEAST_FREE_BYTES;
}

export function keepReserve(directory: string): void {
  const path = join(directory, RESERVE_FILE);
  // Random, because some file systems store zeros in no space.
  if (!existsSync(path) && hasRoom(directory)) writeFileSync(path, randomBytes(RESERVE_BYTES));
}

/** For a write that leads to freeing space. If the disk is full, it deletes the reserve and tries again. */
export function drawingOnReserve<Result>(directory: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    rmSync(join(directory, RESERVE_FILE), { force: true });
    return work();
  }
}
