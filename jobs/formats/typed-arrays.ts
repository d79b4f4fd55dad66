/** A copy of the array that has this length, and zeros in its new places. */
export function grown<Values extends Uint8Array | Int32Array | Float64Array>(values: Values, length: number): Values {
  const larger = new (values.constructor as new (length: number) => Values)(length);
  larger.set(values);
  return larger;
}

/** Takes each word's 32 bits as an unsigned integer. It makes no BigInt. */
export function unsignedAsInt64(words: Int32Array): BigInt64Array {
  const halves = new Int32Array(words.length * 2);
  for (let row = 0; row < words.length; row++) halves[row * 2] = words[row];
  return new BigInt64Array(halves.buffer);
}
