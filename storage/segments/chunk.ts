import { compressSync } from "snappy";
import { type FixedVector, type StringVector, takeVector, type Vector, vectorLength } from "../../table/batch.ts";
import { codedOf, spansOf, takeFromDictionary, takeSpans } from "../../table/deferred-text.ts";
import { type Dictionary, dictionaryOfStrings, dictionaryOfWords } from "./dictionary.ts";
import { type IntegerVector, plainIntegers, surveyIntegers } from "./integers.ts";
import { type Chunk, Encoding, writeDataPageHeader, writeDictionaryPageHeader } from "./metadata.ts";
import { PADDING, packBits, writeDeltas, writeHybrid, writeRun } from "./packing.ts";
import { ByteSink, bytesOf, Scratch, wordsOf } from "./sink.ts";

/** What a column's earlier chunks showed, so that a failed attempt is not repeated for each. */
export interface ColumnHistory {
  /** Rows to write before a dictionary is tried again. */
  rowsWithoutDictionary: number;
  /** Rows to write before compression is tried again. */
  rowsWithoutCompression: number;
  /** Shared by a file's columns: how many chunks of plain floats in a row went uncompressed. */
  floats: { uncompressed: number };
}

export function freshHistory(floats = { uncompressed: 0 }): ColumnHistory {
  return { rowsWithoutDictionary: 0, rowsWithoutCompression: 0, floats };
}

/** Where nulls come and go more often than this, a bit for each row is smaller than a count for each run. */
const SHORTEST_USUAL_RUN = 16;
const RETRY_ROWS = 1 << 19;
const LEAST_COMPRESSED_BYTES = 2048;
const COMPRESSION_SAMPLE_BYTES = 1 << 15;
// Compressing costs more than all the rest, so it has to save this fraction of a page.
const WORTHWHILE_SAVING = 0.25;
// The channels of a wide table are alike, so after a few that do not shrink, only some are tried.
const FLOAT_FAILURES_BEFORE_SKIPPING = 8;
const FLOAT_TRIAL_STRIDE = 32;
const NOTHING = new Uint8Array(0);

/** The data page that is being encoded. */
const page = new ByteSink();
const dictionaryPage = new ByteSink();
const flagSpace = new Scratch();
const rowSpace = new Scratch();
const denseSpace = new Scratch();

function emptyChunk(offset: number): Chunk {
  return {
    offset,
    dataOffset: offset,
    size: 0,
    uncompressedSize: 0,
    compressed: false,
    encoding: Encoding.PLAIN,
    nullCount: 0,
    min: undefined,
    max: undefined,
  };
}

/** Where the mask changes between null and not, ending with its length. Undefined if that happens too often. */
function runEndsOf(nulls: Uint8Array): number[] | undefined {
  const view = new DataView(nulls.buffer, nulls.byteOffset, nulls.length);
  const ends: number[] = [];
  for (let row = 0; row < nulls.length; ) {
    const mask = nulls[row];
    const four = Math.imul(mask, 0x01010101);
    while (row + 4 <= nulls.length && view.getInt32(row) === four) row += 4;
    while (row < nulls.length && (nulls[row] === 0) === (mask === 0)) row++;
    if (ends.push(row) > 16 + row / SHORTEST_USUAL_RUN) return undefined;
  }
  return ends;
}

/** Starts the page of a vector whose nulls are few or nearly all, and returns its other rows. */
function startPageByRuns(vector: Vector, nulls: Uint8Array, ends: readonly number[]): Vector {
  const isText = vector.dataType === "STRING" || vector.dataType === "BOOL";
  const stride = isText ? 0 : vector.values.BYTES_PER_ELEMENT >> 2;
  const from = isText ? undefined : wordsOf(vector.values);
  const into = from ? denseSpace.words(from.length) : rowSpace.words(nulls.length);
  let count = 0;
  page.length = 4;
  for (let run = 0, start = 0; run < ends.length; start = ends[run++]) {
    const end = ends[run];
    writeRun(page, Number(nulls[start] === 0), end - start, 1);
    if (nulls[start] !== 0) continue;
    if (from) for (let word = start * stride; word < end * stride; word++) into[count++] = from[word];
    else for (let row = start; row < end; row++) into[count++] = row;
  }
  page.view.setUint32(0, page.length - 4, true);
  return from ? likeVector(vector as FixedVector, into, count / stride) : gather(vector, into.subarray(0, count));
}

function likeVector({ dataType, values }: FixedVector, words: Int32Array, length: number): Vector {
  const SameArray = values.constructor as new (buffer: ArrayBufferLike, start: number, count: number) => never;
  return { dataType, values: new SameArray(words.buffer, 0, length) };
}

/** Starts the page with its definition levels. Returns the rows that are not null, unless that is all of them. */
function startPage(rowCount: number, nulls?: Uint8Array): Int32Array | undefined {
  page.length = 4;
  let present: Int32Array | undefined;
  if (nulls === undefined) {
    writeRun(page, 1, rowCount, 1);
  } else {
    const levels = flagSpace.words(rowCount + PADDING);
    const rows = rowSpace.words(rowCount);
    let count = 0;
    for (let row = 0; row < rowCount; row++) {
      const level = (nulls[row] - 1) >>> 31;
      levels[row] = level;
      rows[count] = row;
      count += level;
    }
    writeHybrid(page, levels, rowCount, 1);
    if (count < rowCount) present = rows.subarray(0, count);
  }
  page.view.setUint32(0, page.length - 4, true);
  return present;
}

/** Like `takeVector`, but numbers go to working space. */
function gather(vector: Vector, rows: Int32Array): Vector {
  if (vector.dataType === "STRING" || vector.dataType === "BOOL") {
    return takeVector({ ...vector, nulls: undefined }, rows);
  }
  const from = wordsOf(vector.values);
  const stride = vector.values.BYTES_PER_ELEMENT >> 2;
  const into = denseSpace.words(rows.length * stride);
  for (let at = 0; at < rows.length; at++) {
    into[at * stride] = from[rows[at] * stride];
    into[at * stride + stride - 1] = from[rows[at] * stride + stride - 1];
  }
  return likeVector(vector, into, rows.length);
}

/** Starts a vector's page, and returns its rows that are not null. */
function startPageOf(vector: Vector): Vector {
  const { nulls } = vector;
  const coded = codedOf(vector);
  if (coded) {
    const { values } = startPageOf({ dataType: "INT32", values: coded.codes, nulls }) as FixedVector;
    return takeFromDictionary(coded.dictionary, values as Int32Array);
  }
  const spans = nulls && vector.dataType === "STRING" ? spansOf(vector) : undefined;
  if (spans?.stride === 2) {
    // A start and an end move together, as one value of eight bytes.
    const pairs = new BigInt64Array(spans.bounds.buffer, spans.bounds.byteOffset, spans.length);
    const { values } = startPageOf({ dataType: "INT64", values: pairs, nulls }) as FixedVector;
    return takeSpans(spans.bytes, wordsOf(values));
  }
  const runEnds = nulls && runEndsOf(nulls);
  if (runEnds) return startPageByRuns(vector, nulls, runEnds);
  const present = startPage(vectorLength(vector), nulls);
  return present === undefined ? vector : gather(vector, present);
}

/** Writes the first `count` strings, or those of the given rows, each after its length. */
function appendStrings(sink: ByteSink, vector: StringVector, count: number, rows?: Int32Array): void {
  const { bytes, bounds, stride } = spansOf(vector);
  const from = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const lastWord = bytes.length - 4;
  for (let entry = 0; entry < count; entry++) {
    const row = rows === undefined ? entry : rows[entry];
    const end = bounds[row * stride + 1];
    let at = bounds[row * stride];
    sink.reserve(end - at + 8);
    const { view } = sink;
    view.setInt32(sink.length, end - at, true);
    let out = sink.length + 4;
    sink.length = out + end - at;
    // A word may run past the string's end, and what follows then writes over that.
    for (; at < end && at <= lastWord; at += 4, out += 4) view.setInt32(out, from.getInt32(at, true), true);
    while (at < end) view.setUint8(out++, bytes[at++]);
  }
}

function appendBools(values: Uint8Array): void {
  const flags = flagSpace.words(values.length);
  for (let row = 0; row < values.length; row++) flags[row] = (values[row] + 255) >> 8;
  packBits(page, flags, 0, values.length, 0, 1);
}

/** Fills the dictionary page, and adds the codes to the data page. */
function appendCodes(vector: Vector, { size, rows, codes }: Dictionary): void {
  dictionaryPage.length = 0;
  const coded = codedOf(vector);
  if (coded) {
    const entries = rows.subarray(0, size).map((row) => coded.codes[row]);
    appendStrings(dictionaryPage, coded.dictionary, size, entries);
  } else if (vector.dataType === "STRING") {
    appendStrings(dictionaryPage, vector, size, rows);
  } else {
    const words = wordsOf(vector.values);
    const stride = vector.values.BYTES_PER_ELEMENT >> 2;
    for (let entry = 0; entry < size; entry++) {
      for (let word = 0; word < stride; word++) dictionaryPage.uint32(words[rows[entry] * stride + word]);
    }
  }
  const width = Math.max(1, 32 - Math.clz32(size - 1));
  page.byte(width);
  writeHybrid(page, codes, vectorLength(vector), width);
}

function findDictionary(vector: Vector, history: ColumnHistory): Dictionary | undefined {
  if (history.rowsWithoutDictionary > 0) return undefined;
  const dictionary =
    vector.dataType === "STRING"
      ? dictionaryOfStrings(vector)
      : dictionaryOfWords(wordsOf(vector.values), vector.values.BYTES_PER_ELEMENT >> 2);
  if (dictionary === undefined) history.rowsWithoutDictionary = Math.min(RETRY_ROWS, vectorLength(vector) * 16);
  return dictionary;
}

/** Adds integers to the page as deltas, or else returns their plain bytes. */
function appendIntegers(vector: IntegerVector, chunk: Chunk): Uint8Array {
  const { min, max, deltas } = surveyIntegers(vector);
  chunk.min = min;
  chunk.max = max;
  // Deltas are padded to a whole block, which outweighs a few plain values.
  if (deltas === undefined || vector.values.length < 64) return plainIntegers(vector);
  chunk.encoding = Encoding.DELTA_BINARY_PACKED;
  writeDeltas(page, vector.values[0], deltas, vector.values.length);
  return NOTHING;
}

function isWorthCompressing(values: Uint8Array, rowCount: number, history: ColumnHistory): boolean {
  if (values.length < LEAST_COMPRESSED_BYTES || history.rowsWithoutCompression > 0) return false;
  const sample = values.subarray(-COMPRESSION_SAMPLE_BYTES);
  if (compressSync(sample).length <= sample.length * (1 - WORTHWHILE_SAVING)) return true;
  history.rowsWithoutCompression = Math.min(RETRY_ROWS, rowCount * 16);
  return false;
}

/** Writes the data page and then `rest`, which spares plain numbers a copy. */
function writePages(out: ByteSink, chunk: Chunk, rowCount: number, rest: Uint8Array, dictionarySize: number): Chunk {
  const start = out.length;
  let saved = 0;
  if (dictionarySize > 0) {
    const stored = chunk.compressed ? compressSync(dictionaryPage.written()) : dictionaryPage.written();
    writeDictionaryPageHeader(out, dictionarySize, dictionaryPage.length, stored.length);
    out.append(stored);
    saved += dictionaryPage.length - stored.length;
    chunk.dataOffset += out.length - start;
  }
  const size = page.length + rest.length;
  if (chunk.compressed) {
    page.append(rest);
    const stored = compressSync(page.written());
    writeDataPageHeader(out, rowCount, chunk.encoding, size, stored.length);
    out.append(stored);
    saved += size - stored.length;
  } else {
    writeDataPageHeader(out, rowCount, chunk.encoding, size, size);
    out.append(page.written());
    out.append(rest);
  }
  chunk.size = out.length - start;
  chunk.uncompressedSize = chunk.size + saved;
  return chunk;
}

/** Adds one column of a row group to `out`, whose end is at `offset` in the file. */
export function writeChunk(out: ByteSink, offset: number, vector: Vector, history: ColumnHistory): Chunk {
  const chunk = emptyChunk(offset);
  const rowCount = vectorLength(vector);
  const dense = startPageOf(vector);
  const count = vectorLength(dense);
  chunk.nullCount = rowCount - count;
  if (count === 0) return writePages(out, chunk, rowCount, NOTHING, 0);

  let rest: Uint8Array = NOTHING;
  let dictionary: Dictionary | undefined;
  if (dense.dataType === "BOOL") {
    appendBools(dense.values);
  } else if (dense.dataType === "INT32" || dense.dataType === "INT64" || dense.dataType === "TIMESTAMP") {
    rest = appendIntegers(dense, chunk);
  } else {
    dictionary = findDictionary(dense, history);
    if (dictionary !== undefined) {
      chunk.encoding = Encoding.RLE_DICTIONARY;
      appendCodes(dense, dictionary);
    } else if (dense.dataType === "STRING") {
      appendStrings(page, dense, count);
    } else {
      rest = bytesOf((dense as FixedVector).values);
    }
  }
  const largestPage = dictionary !== undefined && dictionaryPage.length > page.length ? dictionaryPage : page;
  const floats = dense.dataType.startsWith("FLOAT") && dictionary === undefined ? history.floats : { uncompressed: 0 };
  const isTried =
    floats.uncompressed < FLOAT_FAILURES_BEFORE_SKIPPING || floats.uncompressed % FLOAT_TRIAL_STRIDE === 0;
  chunk.compressed = isTried && isWorthCompressing(rest.length > 0 ? rest : largestPage.written(), rowCount, history);
  floats.uncompressed = chunk.compressed ? 0 : floats.uncompressed + 1;
  history.rowsWithoutDictionary -= rowCount;
  history.rowsWithoutCompression -= rowCount;
  return writePages(out, chunk, rowCount, rest, dictionary?.size ?? 0);
}

/** Adds an INT64 chunk that counts up from `first`. */
export function writeRowNumberChunk(out: ByteSink, offset: number, first: number, rowCount: number): Chunk {
  const chunk = emptyChunk(offset);
  chunk.encoding = Encoding.DELTA_BINARY_PACKED;
  chunk.min = first;
  chunk.max = first + rowCount - 1;
  startPage(rowCount);
  writeDeltas(page, first, rowSpace.words(rowCount + PADDING).fill(1, 0, rowCount), rowCount);
  return writePages(out, chunk, rowCount, NOTHING, 0);
}
