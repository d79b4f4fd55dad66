import { type BigIntStats, lstatSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../runtime/system-error.ts";
import type { Sighting } from "../../storage/catalog/sources.ts";
import { onDisk } from "./raw-names.ts";

/** FAT, and zip files, keep times to two seconds. */
const COARSEST_TIME_MS = 2_000;

export function stampOf({ size, mtimeNs, ctimeNs, ino }: BigIntStats): string {
  return `${size}:${mtimeNs}:${ctimeNs}:${ino}`;
}

/** When the file was last written, by its stamp. */
export function modifiedMsOf(stamp: string): number {
  return Number(stamp.split(":")[1]) / 1e6;
}

/** Whether two stamps have the same size and time of writing, as far as a copy or a move keeps that time. */
export function isSameWrite(stamp: string | null, other: string): boolean {
  if (stamp === null || stamp.split(":")[0] !== other.split(":")[0]) return false;
  const [a, b] = [modifiedMsOf(stamp), modifiedMsOf(other)];
  return Math.abs(a - b) < (a % 1000 === 0 || b % 1000 === 0 ? COARSEST_TIME_MS : 1);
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
export function statsAt(path: string): BigIntStats | undefined {
  try {
    return lstatSync(onDisk(path), { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function hasStamp(path: string, stamp: string): boolean {
  const stats = statsAt(path);
  return stats !== undefined && stampOf(stats) === stamp;
}

export function folderInode(folder: string): bigint | undefined {
  return statSync(onDisk(folder), { bigint: true, throwIfNoEntry: false })?.ino;
}

/** An unmounted share leaves an empty folder behind, but one on another device or with another inode. */
export function placeOf(device: bigint, watchedInode: bigint | undefined): string {
  return `${device}:${watchedInode}`;
}

export function sightingOf(stats: BigIntStats, watchedFolder: string | undefined): Sighting {
  const place = watchedFolder === undefined ? null : placeOf(stats.dev, folderInode(watchedFolder));
  return { stamp: stampOf(stats), identity: identityOf(stats), place };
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
    return statSync(onDisk(folder), { bigint: true }).dev;
  } catch (error) {
    if (folder === path) throw error;
    return deviceAt(folder);
  }
}
