// The ways in which stations and loggers write their files. Each writer is drawn from a seed, and owns one folder.
import {
  appendFileSync,
  closeSync,
  copyFileSync,
  ftruncateSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { gzipSync } from "node:zlib";

/** What a writer has to work with. */
export interface Desk {
  folder: string;
  /** A place that nobody watches, on the same disk. */
  aside: string;
  header: string;
  /** The text of the writer's row with this number, with its line end. */
  line(row: number): string;
  random(): number;
  /** Resolves once what is on the disk has been there for the shortest life that a version needs. */
  outlive(): Promise<void>;
}

/** What the store must hold in the end. */
export interface Written {
  /** The rows from 0 up to this. */
  rowCount: number;
  /** How often each of them. */
  copies?: number;
  /** Where each file has a table of its own. */
  tableCount: number;
  how: string;
}

function between({ random }: Desk, least: number, most: number): number {
  return least + Math.floor(random() * (most - least + 1));
}

function oneOf<const Each>(desk: Desk, ...choices: Each[]): Each {
  return choices[between(desk, 0, choices.length - 1)];
}

function lines(desk: Desk, from: number, to: number): string {
  return Array.from({ length: to - from }, (_, at) => desk.line(from + at)).join("");
}

/** Mostly a moment, and now and then longer than `settleMs`. */
function pause(desk: Desk): Promise<void> {
  return delay(desk.random() < 0.08 ? between(desk, 1_050, 1_300) : between(desk, 0, 150));
}

/** Writes from the file's start, one buffer at a time. With `r+`, what was there stays until it is overwritten. */
async function writeSlowly(desk: Desk, path: string, text: string, flags: "w" | "r+"): Promise<void> {
  const descriptor = openSync(path, flags);
  const size = between(desk, text.length >> 2, text.length);
  for (let at = 0; at < text.length; at += size) {
    if (at > 0) await (flags === "w" ? pause(desk) : delay(between(desk, 0, 60)));
    writeSync(descriptor, text.slice(at, at + size), at);
  }
  closeSync(descriptor);
}

function replace(desk: Desk, path: string, content: string | Buffer): void {
  writeFileSync(join(desk.aside, "next"), content);
  renameSync(join(desk.aside, "next"), path);
}

/** A station that writes each unit under one name. */
async function station(desk: Desk): Promise<Written> {
  const way = oneOf(desk, "at once", "by renaming", "slowly", "after deleting");
  const [unitCount, rowsEach] = [between(desk, 3, 6), between(desk, 1, 12)];
  const measuresTheSame = desk.random() < 0.3;
  const hasSerial = measuresTheSame || desk.random() < 0.5;
  const endsLine = desk.random() < 0.7;
  const path = join(desk.folder, "result.csv");
  for (let unit = 0; unit < unitCount; unit++) {
    const from = measuresTheSame ? 0 : unit * rowsEach;
    const whole = `${hasSerial ? `Serial: SN${unit + 8}\nOperator: Ann\n\n` : ""}${desk.header}${lines(desk, from, from + rowsEach)}`;
    const text = endsLine ? whole : whole.trimEnd();
    if (way === "after deleting") rmSync(path, { force: true });
    if (way === "slowly") await writeSlowly(desk, path, text, "w");
    else if (way === "by renaming") replace(desk, path, text);
    else writeFileSync(path, text);
    if (desk.random() < 0.3) await pause(desk);
    await desk.outlive();
    if (desk.random() < 0.2) writeFileSync(path, text);
  }
  const rows = measuresTheSame ? { rowCount: rowsEach, copies: unitCount } : { rowCount: unitCount * rowsEach };
  return { ...rows, tableCount: unitCount, how: `${way}, ${JSON.stringify({ measuresTheSame, hasSerial, endsLine })}` };
}

/** A logger that may keep a count in its preamble, flush in mid-number, write one bad line, and be rotated. */
async function logger(desk: Desk): Promise<Written> {
  const counter = oneOf(desk, "none", "in place", "rewritten");
  const rotation = oneOf(desk, "none", "copy and truncate", "rename", "rename and gzip");
  const bufferBytes = oneOf(desk, 0, between(desk, 30, 300));
  const isMended = counter === "none" && desk.random() < 0.5;
  const path = join(desk.folder, "log.csv");
  const fileCount = rotation === "none" ? 1 : between(desk, 2, 3);
  let rowCount = 0;
  for (let file = 1; file <= fileCount; file++) {
    const first = rowCount;
    // Two versions that hold only keys and values, and differ, count as two units. So the counter waits for the body.
    const preamble = (end: number): string =>
      counter === "none" ? "" : `Rig: 4\nRows: ${String(end > 0 ? rowCount - first : 0).padStart(4, "0")}\n\n`;
    let body = desk.header;
    let flushed = 0;
    const flush = (end: number): void => {
      if (counter === "rewritten" || flushed === 0) writeFileSync(path, preamble(end) + body.slice(0, end));
      else {
        appendFileSync(path, body.slice(flushed, end));
        writeFileSync(path, preamble(end), { flag: "r+" });
      }
      flushed = end;
    };
    for (let step = between(desk, 3, 7); step > 0; step--) {
      const from = rowCount;
      rowCount += between(desk, 2, 9);
      body += lines(desk, from, rowCount);
      if (isMended && step === 1) body += "1,2,3,4,5,6,7\n";
      flush(Math.max(flushed, bufferBytes ? body.length - (body.length % bufferBytes) : body.length));
      await pause(desk);
    }
    body += lines(desk, rowCount, ++rowCount);
    flush(body.length);
    if (isMended) {
      await pause(desk);
      replace(desk, path, body.replace("1,2,3,4,5,6,7\n", ""));
    }
    if (file < fileCount) await rotate(desk, path, file, rotation);
  }
  return { rowCount, tableCount: fileCount, how: JSON.stringify({ counter, rotation, bufferBytes, isMended }) };
}

async function rotate(desk: Desk, path: string, number: number, rotation: string): Promise<void> {
  const rotated = `${path}.${number}`;
  if (desk.random() < 0.7) await pause(desk);
  if (rotation === "copy and truncate") {
    copyFileSync(path, rotated);
    await pause(desk);
    writeFileSync(path, "");
  } else renameSync(path, rotated);
  await pause(desk);
  if (rotation !== "rename and gzip") return;
  writeFileSync(`${rotated}.gz`, gzipSync(readFileSync(rotated)));
  rmSync(rotated);
}

/** A logger that keeps only its last rows. */
async function slidingWindow(desk: Desk): Promise<Written> {
  const width = between(desk, 5, 30);
  const way = oneOf(desk, "at once", "by renaming", "slowly");
  const hasClock = desk.random() < 0.5;
  const path = join(desk.folder, "last.csv");
  let rowCount = between(desk, 2, width);
  for (let step = between(desk, 4, 8); ; step--) {
    const preamble = hasClock ? `Updated: 2026-03-14 09:${10 + step}:00\nRig: 4\n\n` : "";
    const text = preamble + desk.header + lines(desk, Math.max(0, rowCount - width), rowCount);
    if (way === "slowly") await writeSlowly(desk, path, text, "w");
    else if (way === "by renaming") replace(desk, path, text);
    else writeFileSync(path, text);
    if (step === 0) return { rowCount, tableCount: 1, how: `${way}, ${JSON.stringify({ width, hasClock })}` };
    await pause(desk);
    await desk.outlive();
    rowCount += between(desk, 1, width - 2);
  }
}

/** A copy program that reserves the whole file, and fills it in any order. */
async function filler(desk: Desk): Promise<Written> {
  const rowCount = between(desk, 200, 900);
  const text = desk.header + lines(desk, 0, rowCount);
  const size = Math.ceil(text.length / between(desk, 3, 6));
  const starts = Array.from({ length: Math.ceil(text.length / size) }, (_, at) => ({
    at: at * size,
    order: desk.random(),
  }));
  const descriptor = openSync(join(desk.folder, "copied.csv"), "w");
  ftruncateSync(descriptor, text.length);
  for (const { at } of starts.sort((a, b) => a.order - b.order)) {
    await (desk.random() < 0.4 ? delay(1_200) : pause(desk));
    writeSync(descriptor, text.slice(at, at + size), at);
  }
  closeSync(descriptor);
  return { rowCount, tableCount: 1, how: `in the order ${starts.map(({ at }) => at / size)}` };
}

/** Files whose folder is away for a while, and comes back, perhaps under another name. */
async function traveller(desk: Desk): Promise<Written> {
  const fileCount = between(desk, 1, 3);
  for (let file = 0; file < fileCount; file++) {
    writeFileSync(join(desk.folder, `unit${file}.csv`), desk.header + lines(desk, file * 5, file * 5 + 5));
  }
  await delay(between(desk, 0, 1_500));
  renameSync(desk.folder, join(desk.aside, "away"));
  await delay(between(desk, 0, 3_000));
  const isRenamed = desk.random() < 0.5;
  renameSync(join(desk.aside, "away"), isRenamed ? `${desk.folder}-old` : desk.folder);
  return { rowCount: fileCount * 5, tableCount: fileCount, how: JSON.stringify({ isRenamed }) };
}

export const WRITERS = { station, logger, slidingWindow, filler, traveller };
