// Words that stand for no value, such as `N/A`.
import { isNull, type StringVector, valueAt } from "./batch.ts";

const NULL_WORDS =
  /^(?:n\/?a|n\.a\.|<na>|null|nil|none|nat|\\n|[-–—−]+|#(?:n\/a|div\/0!|value!|ref!?|name\?|num!|null!|spill!|calc!|nv|wert!|zahl!|bezug!))$/i;
const LONGEST_NULL_WORD = 8;

export function isNullWord(text: string): boolean {
  return text.length <= LONGEST_NULL_WORD && NULL_WORDS.test(text);
}

function areEqual({ bytes, offsets }: StringVector, row: number, other: number): boolean {
  const length = offsets[row + 1] - offsets[row];
  if (length !== offsets[other + 1] - offsets[other]) return false;
  for (let at = 0; at < length; at++) if (bytes[offsets[row] + at] !== bytes[offsets[other] + at]) return false;
  return true;
}

/** Whether every cell would be null in a column of numbers. */
export function holdsNoValue(vector: StringVector): boolean {
  if (vector.nulls?.includes(0) === false) return true;
  // A dead channel repeats one word, and comparing bytes is far quicker than decoding them.
  let known = -1;
  for (let row = 0; row < vector.offsets.length - 1; row++) {
    if (isNull(vector, row) || (known >= 0 && areEqual(vector, row, known))) continue;
    if (!isNullWord((valueAt(vector, row) as string).trim())) return false;
    known = row;
  }
  return true;
}
