// Moves the segments of many small tables into one file. Opening a Parquet file costs a query as much as reading
// thousands of rows, and each takes a block of the disk.
import { type Batch, takeBatch } from "../../table/batch.ts";
import { type Column, freeName, shapeOf } from "../../table/schema.ts";
import type { RowsFile } from "../../table/stored.ts";
import {
  addBundle,
  type Bundle,
  columnsOfSegment,
  listBundles,
  looseSegments,
  type Placement,
  placementsIn,
} from "../catalog/bundles.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { Checksum } from "../disk/checksum.ts";
import type { Session } from "../query/database.ts";
import type { Store } from "../store.ts";
import { snapshotOf, storedRows } from "./reader.ts";
import { withSession } from "./sessions.ts";

const SMALL_SEGMENT_BYTES = 256 << 10;
/** A bundle of half this size or more is rewritten only when it has lost most of its rows. */
const FULL = { bytes: 8 << 20, rows: 1 << 19 };
/** Fewer files than this cost a query next to nothing. */
export const LEAST_FILES = 32;
const MOST_FILES = 1_000;

/** A segment's own file, or a bundle. */
type Candidate = RowsFile & Pick<Bundle, "liveCount"> & { id?: number };

/** The files that are to become one bundle. */
export interface BundlePlan {
  shape: string;
  files: Candidate[];
}

function isMostlyDead({ liveCount, rowCount }: Candidate): boolean {
  return liveCount * 2 < rowCount;
}

/** A file is taken only if that at least doubles it, so each row is rewritten a logarithmic number of times. */
function worthJoining(files: Candidate[], least: number): Candidate[] {
  const half = files.reduce((sum, { liveCount }) => sum + liveCount, 0) / 2;
  const giant = files.find((file) => file.liveCount > half && !isMostlyDead(file));
  if (giant)
    return worthJoining(
      files.filter((file) => file !== giant),
      least,
    );
  return files.length >= least || files.some(isMostlyDead) ? files : [];
}

/** Divides one shape's files into lists of about a bundle's size. */
function filling(files: readonly Candidate[]): Candidate[][] {
  const lists: Candidate[][] = [[]];
  let [bytes, rows] = [0, 0];
  for (const file of files) {
    if (bytes >= FULL.bytes || rows >= FULL.rows || lists.at(-1)?.length === MOST_FILES) {
      lists.push([]);
      [bytes, rows] = [0, 0];
    }
    lists.at(-1)?.push(file);
    [bytes, rows] = [bytes + (file.bytes * file.liveCount) / file.rowCount, rows + file.liveCount];
  }
  return lists;
}

/** The bundles that are worth writing now. */
export function planBundles({ catalog, checks }: Store, least: number): BundlePlan[] {
  const damaged = new Set(checks.damaged.map(({ segment }) => segment.name));
  const byShape = new Map<string, Candidate[]>();
  const add = (shape: string, file: Candidate): void => {
    if (!damaged.has(file.name) && !byShape.get(shape)?.push(file)) byShape.set(shape, [file]);
  };
  const loose: (Candidate & { seq: number; shape: string })[] = [];
  let [lastText, shape] = ["", ""];
  catalog.read(() => {
    for (const bundle of listBundles(catalog)) {
      const isFull = bundle.bytes * 2 >= FULL.bytes || bundle.rowCount * 2 >= FULL.rows;
      if (!isFull || isMostlyDead(bundle)) add(bundle.shape, bundle);
    }
    for (const { routine, columns, ...file } of looseSegments(catalog, SMALL_SEGMENT_BYTES)) {
      if (routine + columns !== lastText)
        shape = new Checksum().update(Buffer.from(`${routine}\0${shapeOf(JSON.parse(columns))}`)).digest();
      lastText = routine + columns;
      loose.push({ shape, liveCount: file.rowCount, ...file });
    }
  });
  // Files that came together are mostly asked for together, and deleted together.
  for (const file of loose.sort((a, b) => a.seq - b.seq)) add(file.shape, file);
  return [...byShape]
    .flatMap(([shape, files]) => filling(files).map((list) => ({ shape, files: worthJoining(list, least) })))
    .filter(({ files }) => files.length > 0);
}

/** Neighbouring files that one statement reads, and the segments in them. Rows are counted through the files. */
interface Input {
  files: RowsFile[];
  segments: Placement[];
}

function inputsOf(catalog: Catalog, files: readonly Candidate[]): Input[] {
  const loose: Input = { files: [], segments: [] };
  const bundles: Input[] = [];
  let firstRow = 0;
  for (const file of files) {
    if (file.id !== undefined) {
      bundles.push({ files: [file], segments: placementsIn(catalog, file.id) });
    } else if (columnsOfSegment(catalog, file.name) !== undefined) {
      loose.files.push(file);
      loose.segments.push({ name: file.name, rowCount: file.rowCount, firstRow, bundleId: null });
      firstRow += file.rowCount;
    }
  }
  return [...bundles, loose].filter(({ segments }) => segments.length > 0);
}

/** The segments' rows as they are stored, each with the row at which its segment now begins. */
async function* bundledRows(session: Session, store: Store, columns: Column[], inputs: Input[]): AsyncGenerator<Batch> {
  let written = 0;
  for (const { files, segments } of inputs) {
    const firstRows = new Int32Array(files.reduce((sum, { rowCount }) => sum + rowCount, 0)).fill(-1);
    for (const { firstRow, rowCount } of segments) {
      firstRows.fill(written, firstRow, firstRow + rowCount);
      written += rowCount;
    }
    const index = { min: "0", max: "0", sorted: false };
    const whole = files.map((file) => ({ columnCount: columns.length, base: 0, index, ...file }));
    let start = 0;
    for await (const { rowCount, vectors } of storedRows(
      session,
      snapshotOf(store.segmentsDirectory, columns, whole),
    )) {
      const values = firstRows.slice(start, start + rowCount);
      const batch: Batch = { rowCount, vectors: [...vectors, { dataType: "INT32", values }] };
      const live = (): Int32Array => Int32Array.from(values.keys()).filter((row) => values[row] >= 0);
      yield values.includes(-1) ? takeBatch(batch, live()) : batch;
      start += rowCount;
    }
  }
}

/** Writes a planned bundle, of those files that are still there. Readers and writers go on, and see the same rows. */
export async function writeBundle(store: Store, plan: BundlePlan, signal?: AbortSignal): Promise<void> {
  const { catalog } = store;
  using _lease = store.lease();
  // Damaged values that were written anew would get a checksum that is right, and never be found.
  const damaged = await store.checks.damagedAmong(plan.files, { afresh: true, signal });
  const files = plan.files.filter((file) => !damaged.includes(file));
  const [inputs, text] = catalog.read(() => {
    const found = inputsOf(catalog, files);
    return [found, found[0] && columnsOfSegment(catalog, found[0].segments[0].name)] as const;
  });
  if (text === undefined) return;
  const columns: Column[] = JSON.parse(text);
  const taken = new Set(columns.map(({ name }) => name.toLowerCase()));
  const fields = [...columns, { name: freeName("segment_first_row", taken), dataType: "INT32" as const }];
  const { writeSegment } = await import("../segments/writer.ts");
  using staging = store.staging();
  let isKept = false;
  try {
    const file = await withSession(store, signal, (session) =>
      writeSegment(
        store.segmentsDirectory,
        staging.segmentName(),
        fields,
        bundledRows(session, store, columns, inputs),
      ),
    );
    const segments = inputs.flatMap((input) => input.segments);
    isKept = await store.commit(() => addBundle(catalog, file, plan.shape, segments));
  } finally {
    if (!isKept) staging.abandon();
  }
}
