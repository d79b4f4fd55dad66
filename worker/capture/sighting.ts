import { type BigIntStats, lstatSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../runtime/system-error.ts";

export function stampOf({ size, mtimeNs, ctimeNs, ino }: BigIntStats): string {
  return `${size}:${mtimeNs}:${ctimeNs}:${ino}`;
}

/** When the file was last written, by its stamp. */
export function modifiedMsOf(stamp: string): number {
  return Number(stamp.split(":")[1]) / 1e6;
}

/**
 * Linux gives a deleted file's inode to the next new file, so the time of birth is part of the identity. NTFS does not
 * reuse ids, but changes that time in some renames. Some shares have no such time, and some no inodes at all.
 */
export function identityOf({ ino, birthtimeNs, mtimeNs }: BigIntStats): string | null {
  if (ino === 0n) return null;
  return process.platform === "win32" ? `${ino}` : `${ino}:${birthtimeNs || mtimeNs}`;
}

/** What is at the path itself, a link included. Undefined if nothing is. */
export function look(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function folderInode(folder: string): bigint | undefined {
  return statSync(folder, { bigint: true, throwIfNoEntry: false })?.ino;
}

/** An unmounted share leaves an empty folder behind, but one on another device or with another inode. */
export function placeOf(device: bigint, watchedInode: bigint | undefined): string {
  return `${device}:${watchedInode}`;
}

export function deviceOf(place: string): bigint {
  return BigInt(place.split(":")[0]);
}

export function isOnDevice(place: string | null, device: bigint): boolean {
  return place?.startsWith(`${device}:`) ?? false;
}

/** The device that a file at this path would be on. */
export function deviceAt(path: string): bigint {
  const folder = dirname(path);
  try {
    return statSync(folder, { bigint: true }).dev;
  } catch (error) {
    if (folder === path) throw error;
    return deviceAt(folder);
  }
}
