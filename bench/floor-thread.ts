// A thread of the floor: see floor.ts.
import { parentPort } from "node:worker_threads";
import { openFile, readBytes } from "../storage/disk/open-file.ts";
import { Outflow } from "../storage/segments/outflow.ts";

export interface Stretch {
  path: string;
  start: number;
  end: number;
}

export interface FloorTask {
  stretches: Stretch[];
  scans: boolean;
  out: string;
  outBytes: number;
}

const CHUNK_BYTES = 1 << 18;
const chunk = Buffer.alloc(CHUNK_BYTES, "0");
const cells = new Int32Array(CHUNK_BYTES + 1);

/**
 * Less than any reader does: it adds up each byte into its cell's number, and stores that at each comma, quote or line
 * end. It checks nothing, and has no branch that the processor could guess wrong.
 */
function scan(length: number): void {
  let value = 0;
  let count = 0;
  for (let at = 0; at < length; at++) {
    const digit = chunk[at] - 45;
    const ends = digit >> 31;
    cells[count] = value;
    count = (count - ends) | 0;
    value = (Math.imul(value, 10) + digit) & ~ends;
  }
}

/** The output keeps pace with the input, so that the disk works meanwhile. */
async function work({ stretches, scans, out, outBytes }: FloorTask): Promise<void> {
  const outflow = new Outflow(out, true);
  const outPerByte = outBytes / stretches.reduce((sum, { start, end }) => sum + end - start, 0);
  for (const { path, start, end } of stretches) {
    using file = openFile(path);
    for (let at = start; at < end; at += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, end - at);
      if (scans) scan(readBytes(file.descriptor, at, chunk.subarray(0, length)).length);
      outflow.add(new Uint8Array(cells.buffer, 0, Math.round(length * outPerByte)));
      if (outflow.isFull) await outflow.drain();
    }
  }
  await outflow.finish();
}

parentPort?.on("message", async (task: FloorTask) => parentPort?.postMessage(await work(task)));
