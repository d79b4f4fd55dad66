// Digits, four at a time.

/** Whether four bytes, from each of which "0" has been taken, were all digits. */
export const areDigits = (word: number): boolean => (((word + 0x76767676) | word) & 0x80808080) === 0;

/** How many such bytes were digits, before the first that was not: 0 to 4. */
export const digitCount = (word: number): number => {
  const others = ((word + 0x76767676) | word) & 0x80808080;
  return (32 - Math.clz32(~others & (others - 1))) >> 3;
};

/** The number that four digits spell. */
export const valueOfFour = (word: number): number =>
  Math.imul((Math.imul(word, 2561) >>> 8) & 0x00ff00ff, 6553601) >>> 16;
