// Words that stand for no value, such as `N/A`.
import { isNull, type StringVector } from "./batch.ts";
import { type Spans, spansOf } from "./deferred-text.ts";

const NULL_WORDS =
  /^(?:n\/?a|n\.a\.|<na>|null|nil|none|nat|\\n|[-–—−]+|#(?:n\/a|div\/0!|value!|ref!?|name\?|num!|null!|spill!|calc!|nv|wert!|zahl!|bezug!))$/i;
const LONGEST_NULL_WORD = 8;
const decoder = new TextDecoder();

export function isNullWord(text: string): boolean {
  return text.length <= LONGEST_NULL_WORD && NULL_WORDS.test(text);
}

function areEqual({ bytes, bounds, stride }: Spans, row: number, other: number): boolean {
  const [start, otherStart] = [bounds[row * stride], bounds[other * stride]];
  const length = bounds[row * stride + 1] - start;
  if (length !== bounds[other * stride + 1] - otherStart) return false;
  for (let at = 0; at < length; at++) if (bytes[start + at] !== bytes[otherStart + at]) return false;
  return true;
}

/** Whether every cell would be null in a column of numbers. */
export function holdsNoValue(vector: StringVector): boolean {
  if (vector.nulls?.includes(0) === false) return true;
  // A dead channel repeats one word, and comparing bytes is far quicker than decoding them.
  let known = -1;
  const spans = spansOf(vector);
  const { bytes, bounds, stride, length } = spans;
  for (let row = 0; row < length; row++) {
    if (isNull(vector, row) || (known >= 0 && areEqual(spans, row, known))) continue;
    if (!isNullWord(decoder.decode(bytes.subarray(bounds[row * stride], bounds[row * stride + 1])).trim()))
      return false;
    known = row;
  }
  return true;
}
