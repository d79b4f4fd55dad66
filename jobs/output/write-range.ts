import { setImmediate } from "node:timers/promises";
import { IndexWatch } from "../../storage/rows/index-watch.ts";
import type { SegmentWriter } from "../../storage/segments/writer.ts";
import type { Batch, FixedVector, TableStream } from "../../table/batch.ts";
import { counted } from "../../table/errors.ts";
import { formatRow } from "../../table/format.ts";
import {
  checkColumnCount,
  checkRowCount,
  type Field,
  freeName,
  INDEX_TYPES,
  isGenerated,
  positionOf,
} from "../../table/schema.ts";
import type { Frame, IndexBounds, SegmentFile } from "../../table/stored.ts";
import { scratchPath } from "../input/scratch.ts";
import type { JobOutput } from "../job.ts";
import type { HeldInput, StepContext } from "../steps/step.ts";
import { KeyLog, type Keys, RepeatFilter } from "./repeats.ts";
import { type Shape, shapeStream } from "./shape.ts";

/** Where one range's rows go. `name` is unique within the job. */
export interface RangeOutput {
  output: JobOutput;
  name: string;
}

/** What became of one range's rows. */
export interface WrittenRange {
  schema: Field[];
  rowCount: number;
  hasNulls: boolean[];
  /** By position: the declared INDEX, or the columns that rose strictly. */
  indexes: Record<number, IndexBounds>;
  keys?: Keys;
  segment?: SegmentFile;
  /** Whether the segment has a column of row numbers. */
  isNumbered: boolean;
  data: Frame["data"];
}

/** A long task lets the others in its thread run this often. */
const TIME_SLICE_MS = 250;

const MOST_NARROW_COLUMNS = 32;

export function needsMuchMemory({ steps }: Shape, columnCount: number): boolean {
  return steps.length > 0 || columnCount > MOST_NARROW_COLUMNS;
}

export function rowNumberName(schema: readonly Field[]): string {
  return freeName("row", new Set(schema.map(({ name }) => name)));
}

/** The columns that may become the INDEX, the best first. */
export function indexCandidates(schema: readonly Field[], { index, isNumbered }: Shape): number[] {
  if (index !== undefined) return [positionOf(schema, index)];
  if (isNumbered) return [];
  const times = [...schema.keys()].filter((position) => schema[position].dataType === "TIMESTAMP");
  const [first] = schema;
  const leads = first && first.dataType !== "TIMESTAMP" && INDEX_TYPES.includes(first.dataType) && !isGenerated(first);
  return [...times, ...(leads ? [0] : [])].filter((position) => schema[position].nullable !== true);
}

function noteNulls(hasNulls: boolean[], { vectors }: Batch): void {
  for (const [position, { nulls }] of vectors.entries())
    hasNulls[position] ||= nulls?.some((mask) => mask !== 0) ?? false;
}

function keepFirstRows(data: Frame["data"], batch: Batch, most: number): void {
  for (let row = 0; row < batch.rowCount && data.length < most; row++) data.push(formatRow(batch, row));
}

// Imported at first use, since a preview writes nothing. It is kept, since each `import()` would resolve the path again.
let writerModule: typeof import("../../storage/segments/writer.ts") | undefined;

async function openSegment(directory: string, name: string, schema: readonly Field[]): Promise<SegmentWriter> {
  writerModule ??= await import("../../storage/segments/writer.ts");
  // Caching a wide segment is wasted, since a query reads few of its columns. A narrow one is cached for its first plot.
  const bypassesCache = schema.length > MOST_NARROW_COLUMNS;
  return new writerModule.SegmentWriter(directory, name, schema, { bypassesCache });
}

/** Shapes a stream and writes it to a segment, or keeps its first rows for a preview. */
export async function writeRange(
  input: TableStream | HeldInput,
  shape: Shape,
  { output, name }: RangeOutput,
  context: StepContext,
): Promise<WrittenRange> {
  const { schema, batches } = await shapeStream(input, shape, context);
  checkColumnCount(schema.length, schema.filter(isGenerated).length);
  let watches = indexCandidates(schema, shape).map((position) => new IndexWatch(position));
  const [declared] = shape.index === undefined ? [] : watches;
  const keyLog =
    declared && !shape.repeats ? new KeyLog(() => scratchPath(context.scratchDirectory(), `${name}.keys`)) : undefined;
  const repeats = shape.repeats && new RepeatFilter(shape.repeats, shape.skipsCopies);
  const written: WrittenRange = {
    schema,
    rowCount: 0,
    hasNulls: schema.map(() => false),
    indexes: {},
    isNumbered: false,
    data: [],
  };
  const writer = output.kind === "segments" ? await openSegment(output.directory, name, schema) : undefined;
  let sliceStart = performance.now();
  try {
    for await (const given of batches) {
      const batch = repeats
        ? repeats.filter(given, declared.position, schema[declared.position].name, context.badRow)
        : given;
      written.rowCount += batch.rowCount;
      checkRowCount(written.rowCount);
      noteNulls(written.hasNulls, batch);
      for (const watch of watches) watch.add(batch);
      if (!declared) watches = watches.filter((watch) => watch.rises);
      keyLog?.add(batch.vectors[declared.position] as FixedVector);
      await writer?.write(batch);
      if (output.kind === "preview") keepFirstRows(written.data, batch, output.rows);
      // Native buffers are freed only when the event loop turns.
      if (!needsMuchMemory(shape, schema.length) && performance.now() - sliceStart < TIME_SLICE_MS) continue;
      await setImmediate();
      sliceStart = performance.now();
    }
    written.isNumbered = watches.length === 0;
    if (written.rowCount > 0)
      written.segment = await writer?.finish(written.isNumbered ? rowNumberName(schema) : undefined);
  } catch (error) {
    await writer?.abort();
    throw error;
  }
  if (repeats?.skipped)
    context.finding({
      message: `${counted(repeats.skipped, "row")} stood twice in the file with the same values. Each is stored once.`,
    });
  written.keys = keyLog?.keys;
  for (const { position, bounds } of watches) written.indexes[position] = bounds;
  return written;
}
