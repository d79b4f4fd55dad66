// An external sort. As many cells as fit in memory are sorted, and written as small blocks. These are read back in the
// order of their first IDs: every ID below the next block's first is then complete, so little has to stay in memory.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { batchBytes, sliceBatch, takeBatch, takeVector, type Vector } from "../../../table/batch.ts";
import { readBytes } from "../../formats/byte-source.ts";
import { BATCH_BYTES } from "../blocks.ts";
import { compareCells } from "../compare.ts";
import type { Partition, StepContext } from "../step.ts";
import { orderOf } from "./id-order.ts";
import { RunPacker, type Runs } from "./runs.ts";

const SORTED_BYTES = 16_000_000;
const BLOCK_BYTES = 128_000;

/** Runs in a scratch file. */
export interface StoredBlock {
  path: string;
  offset: number;
  length: number;
  /** Its first ID and its last. */
  bounds: Vector;
}

function* cutIntoBlocks(runs: Runs, sorts: boolean): Iterable<Runs> {
  const [ids, { offsets }] = runs.vectors;
  const order = orderOf(ids, sorts);
  const mostCellBytes = (offsets[runs.rowCount] * BLOCK_BYTES) / batchBytes(runs);
  for (let start = 0, end = 0; start < order.length; start = end) {
    for (let bytes = 0; bytes < mostCellBytes && end < order.length; end++)
      bytes += offsets[order[end] + 1] - offsets[order[end]];
    yield takeBatch(runs, order.subarray(start, end)) as Runs;
  }
}

/** Writes a stream's rows as blocks in one scratch file. It keeps no reference to their memory. */
export class BlockWriter {
  readonly #path: string;
  readonly #sorts: boolean;
  readonly #packer = new RunPacker();
  readonly #blocks: StoredBlock[] = [];
  #offset = 0;

  constructor(sorts: boolean, context: StepContext) {
    this.#path = join(context.scratchDirectory(), `cells-${randomUUID()}`);
    this.#sorts = sorts;
  }

  /** Takes one row or more. Rows that are to be sorted are gathered first. */
  add(ids: Vector, fields: Int32Array, values: Vector, lines: Float64Array | undefined): void {
    this.#packer.add(ids, fields, values, lines);
    if (!this.#sorts || this.#packer.byteLength >= SORTED_BYTES) this.#flush();
  }

  finish(): StoredBlock[] {
    if (this.#packer.byteLength > 0) this.#flush();
    return this.#blocks;
  }

  #flush(): void {
    for (const block of cutIntoBlocks(this.#packer.take(), this.#sorts)) {
      const bytes = serialize(block);
      appendFileSync(this.#path, bytes);
      const bounds = takeVector(block.vectors[0], Int32Array.of(0, block.rowCount - 1));
      this.#blocks.push({ path: this.#path, offset: this.#offset, length: bytes.length, bounds });
      this.#offset += bytes.length;
    }
  }
}

export function readBlock({ path, offset, length }: StoredBlock): Runs {
  return deserialize(readBytes({ path, size: offset + length }, offset, length));
}

/** How many of the sorted runs come before the first ID of `block`. `withEqual` counts those of that ID too. */
function countBefore(runs: Runs, block: StoredBlock, withEqual: boolean): number {
  let low = 0;
  for (let high = runs.rowCount; low < high; ) {
    const middle = (low + high) >>> 1;
    if (compareCells(runs.vectors[0], middle, block.bounds, 0) < Number(withEqual)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The blocks' runs as they were written, a few megabytes at a time. `read` is given a block's position. */
export function* unsortedRuns(blocks: readonly StoredBlock[], read: (at: number) => Runs): Iterable<Runs[]> {
  for (let at = 0; at < blocks.length; ) {
    const slices: Runs[] = [];
    for (let bytes = 0; at < blocks.length && bytes < BATCH_BYTES; bytes += blocks[at++].length) slices.push(read(at));
    yield slices;
  }
}

/**
 * The runs of one partition of the IDs, in groups. No ID of a group is above any of the next, and the cells of one ID
 * keep the order of their blocks.
 */
export function* sortedRuns(
  blocks: readonly StoredBlock[],
  read: (at: number) => Runs,
  partition: Partition,
): Iterable<Runs[]> {
  const byFirstId = [...blocks.keys()].sort((a, b) => compareCells(blocks[a].bounds, 0, blocks[b].bounds, 0));
  const [from, to] = [partition.at, partition.at + 1].map(
    (at): StoredBlock | undefined => blocks[byFirstId[Math.floor((blocks.length * at) / partition.count)]],
  );
  if (!from) return;
  const wanted = byFirstId.filter((at) => {
    const { bounds } = blocks[at];
    return compareCells(bounds, 1, from.bounds, 0) >= 0 && (!to || compareCells(bounds, 0, to.bounds, 0) < 0);
  });
  /** The blocks whose runs from `start` to `end` are still to come. */
  let open: { at: number; runs: Runs; start: number; end: number }[] = [];
  for (let next = 0; next < wanted.length; ) {
    for (let bytes = 0; next < wanted.length && bytes < BATCH_BYTES; bytes += blocks[wanted[next++]].length) {
      const runs = read(wanted[next]);
      const end = to ? countBefore(runs, to, false) : runs.rowCount;
      open.push({ at: wanted[next], runs, start: countBefore(runs, from, false), end });
    }
    const complete: Runs[] = [];
    for (const block of open.sort((a, b) => a.at - b.at)) {
      const { at, runs, start, end } = block;
      const cut = next < wanted.length ? countBefore(runs, blocks[wanted[next]], at < wanted[next]) : end;
      block.start = Math.max(start, cut);
      complete.push(sliceBatch(runs, start, block.start) as Runs);
    }
    open = open.filter(({ start, end }) => start < end);
    yield complete;
  }
}
