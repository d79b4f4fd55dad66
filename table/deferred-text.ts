// Columns of text that are put together late: as codes in a dictionary, or as spans of other bytes.
import { gatherText, takeText } from "./gather-text.ts";
import type { StringVector, Vector } from "./vector.ts";

/** Text as positions in a dictionary. */
export interface Coded {
  dictionary: StringVector;
  codes: Int32Array;
}

/** Where a column's texts are. Row `i` is `bytes[bounds[i * stride] .. bounds[i * stride + 1]]`, unless it is null. */
export interface Spans {
  bytes: Uint8Array;
  bounds: Int32Array;
  stride: 1 | 2;
  length: number;
}

/** What a vector holds whose text is put end to end only if it is asked for, which the writer of segments does not do. */
interface Deferred {
  coded?: Coded;
  spans?: Spans;
  text?: StringVector;
}

type DeferredVector = StringVector & { deferred: Deferred };

function joinSpans({ bytes, bounds, length }: Spans, nulls: Uint8Array | undefined): StringVector {
  const offsets = new Int32Array(length + 1);
  const starts = new Int32Array(length);
  for (let row = 0, end = 0; row < length; row++) {
    starts[row] = bounds[row * 2];
    if (nulls === undefined || nulls[row] === 0) end += bounds[row * 2 + 1] - starts[row];
    offsets[row + 1] = end;
  }
  return { dataType: "STRING", bytes: gatherText(bytes, starts, offsets), offsets };
}

function spelledOut({ deferred, nulls }: DeferredVector): StringVector {
  const { coded, spans } = deferred;
  deferred.text ??= coded ? takeText(coded.dictionary, coded.codes) : joinSpans(spans as Spans, nulls);
  return deferred.text;
}

/** A copy made with `...` gets the text and not its source, so whoever changes it cannot leave stale codes behind. */
const DEFERRED_FIELDS: PropertyDescriptorMap & ThisType<DeferredVector> = {
  bytes: {
    enumerable: true,
    get() {
      return spelledOut(this).bytes;
    },
  },
  offsets: {
    enumerable: true,
    get() {
      return spelledOut(this).offsets;
    },
  },
};

function deferredVector(deferred: Deferred, nulls: Uint8Array | undefined): StringVector {
  const fields = { deferred: { value: deferred }, ...DEFERRED_FIELDS };
  return Object.defineProperties({ dataType: "STRING", nulls }, fields) as StringVector;
}

/** Like `takeVector`, for a few texts that many rows repeat. */
export function takeFromDictionary(dictionary: StringVector, codes: Int32Array, nulls?: Uint8Array): StringVector {
  return deferredVector({ coded: { dictionary, codes } }, nulls);
}

/** Texts that lie among others in `bytes`, given by a start and an end for each row. It shares their memory. */
export function takeSpans(bytes: Uint8Array, bounds: Int32Array, nulls?: Uint8Array): StringVector {
  return deferredVector({ spans: { bytes, bounds, stride: 2, length: bounds.length / 2 } }, nulls);
}

export function codedOf(vector: Vector): Coded | undefined {
  return (vector as Partial<DeferredVector>).deferred?.coded;
}

export function spansOf(vector: StringVector): Spans {
  const spans = (vector as Partial<DeferredVector>).deferred?.spans;
  return spans ?? { bytes: vector.bytes, bounds: vector.offsets, stride: 1, length: vector.offsets.length - 1 };
}
