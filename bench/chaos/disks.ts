// Faults of disks and folders. They need a mount namespace of their own, which `main.ts` makes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statfsSync,
  statSync,
  truncateSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { codeOf } from "../../runtime/system-error.ts";
import { deleteTable } from "../../service/tables/delete.ts";
import { until } from "../processes.ts";
import { checkReadable, healthOf } from "./outages.ts";
import { LARGE_ROWS, type Plan, type Rig } from "./rig.ts";

const KILLS_PER_ROUND = 25;
/** What is left decides whether a copy, a segment, a merge or the catalog is the first to find no room. */
const BYTES_LEFT = [100_000, 0, 400_000, 20_000, 1_800_000, 800_000, 2_600_000, 8_000];
const FULL_FOR_MS = 1_200;

function mount(...args: string[]): void {
  mkdirSync(args[args.length - 1], { recursive: true });
  execFileSync("mount", args);
}

function fill(path: string, bytesLeft: number): void {
  const { bavail, bsize } = statfsSync(join(path, ".."));
  try {
    appendFileSync(path, Buffer.alloc(bavail * bsize + bsize));
  } catch (error) {
    if (codeOf(error) !== "ENOSPC") throw error;
  }
  truncateSync(path, Math.max(0, statSync(path).size - bytesLeft));
}

async function fullDisk(rig: Rig, bytesLeft: number): Promise<void> {
  const ballast = join(rig.root, "data", "ballast");
  const from = rig.serve.lines.length;
  rig.feed(20);
  await delay(rig.random() * 50);
  fill(ballast, bytesLeft);
  rig.feed(40);
  for (const routine of ["all", "each"]) rig.drop(routine, LARGE_ROWS);
  // A merge can free more than the files need, so files come until one finds no room.
  const isReported = (): boolean => rig.serve.lines.slice(from).some((line) => /ENOSPC|is full/.test(line));
  await until("the full disk to be reported", async () => {
    await delay(FULL_FOR_MS / 4);
    if (!isReported()) rig.drop("each", LARGE_ROWS);
    return isReported();
  });
  await delay(FULL_FOR_MS);
  assert.equal((await healthOf(rig)).checks.disk, false);
  await checkReadable(rig);
  rmSync(ballast);
  await rig.settle();
  rig.count("full disks");
}

/** A store that has filled its disk must be able to empty it. */
async function deleteOnFullDisk(rig: Rig): Promise<void> {
  const ballast = join(rig.root, "data", "ballast");
  const entry = rig.drop("each", LARGE_ROWS);
  await rig.settle();
  await until("the reserve", () => existsSync(join(rig.root, "data", "reserve")));
  // Otherwise the catalog's log may have room to spare.
  rig.service.store.catalog.get("PRAGMA wal_checkpoint(TRUNCATE)");
  fill(ballast, 0);
  await deleteTable(rig.service, `each-${entry.id}`);
  entry.state = "out";
  rmSync(ballast);
  rig.count("tables deleted on a full disk");
}

async function unreadableFile(rig: Rig): Promise<void> {
  const entry = rig.drop("each", 5, 0);
  await rig.serve.says(`${rig.nameOf(entry)} is waiting, because it may not be read`);
  entry.state = "maybe";
  rig.feed(10);
  await rig.settle();
  chmodSync(rig.pathOf(entry), 0o644);
  entry.state = "in";
  await rig.settle();
  rig.count("unreadable files");
}

async function unmountedFolder(rig: Rig, share: string, folder: string): Promise<void> {
  const from = rig.serve.lines.length;
  execFileSync("umount", ["--lazy", folder]);
  await rig.serve.says("seems unmounted", from);
  assert.equal((await healthOf(rig)).checks.folders, false);
  // Two scans without its files would have proved them gone, and they would be stored twice.
  await delay(2_200);
  mount("--bind", share, folder);
  rig.drop("keyed");
  await rig.serve.says("is back", from);
  await rig.settle();
  rig.count("folders unmounted");
}

/** One `serve` lives through all of it. */
export async function disks(rig: Rig, { kills }: Plan): Promise<void> {
  const [data, done, share, folder] = ["data", "done", "share", "inbox/keyed"].map((name) => join(rig.root, name));
  for (const path of [data, done, share]) mount("-t", "tmpfs", "-o", "size=128m", "tmpfs", path);
  mount("--bind", share, folder);
  // Without this, the namespace's root may read any file.
  rig.wrapper = ["unshare", "--user"];
  await rig.start(1);
  const moved = rig.drop("moved");
  for (const routine of ["all", "keyed"]) rig.drop(routine);
  await rig.settle();
  for (let round = 0; round < kills / KILLS_PER_ROUND; round++)
    await fullDisk(rig, BYTES_LEFT[round % BYTES_LEFT.length]);
  await deleteOnFullDisk(rig);
  await unreadableFile(rig);
  await unmountedFolder(rig, share, folder);
  await until("a file to be moved to another device", () => !existsSync(rig.pathOf(moved)));
  assert.equal(readFileSync(join(done, rig.nameOf(moved)), "utf8"), rig.ledger.text(moved));
}
