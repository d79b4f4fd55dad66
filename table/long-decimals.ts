const LARGEST_POWER = 250;
const SPLITTER = 2 ** 27 + 1;
const UNCERTAINTY = 2 ** -98;

/** The powers of ten that a double holds exactly. */
const exactPowers = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
export const POWERS_OF_TEN = exactPowers;

// Each power of ten as the sum of two doubles, filled in when first needed.
const powerHigh = new Float64Array(2 * LARGEST_POWER + 1);
const powerLow = new Float64Array(2 * LARGEST_POWER + 1);

function fillPower(power: number): void {
  const shift = 120 - Math.floor(power * Math.log2(10));
  const tens = 10n ** BigInt(Math.abs(power));
  // A negative shift count shifts right.
  const scaled = power < 0 ? (1n << BigInt(shift)) / tens : tens << BigInt(shift);
  const high = Number(scaled);
  powerHigh[power + LARGEST_POWER] = high * 2 ** -shift;
  powerLow[power + LARGEST_POWER] = Number(scaled - BigInt(high)) * 2 ** -shift;
}

/** What rounding took from `a * b`, by Dekker's method. */
const productError = (a: number, b: number, product: number): number => {
  const aSplit = a * SPLITTER;
  const aHigh = aSplit - (aSplit - a);
  const aLow = a - aHigh;
  const bSplit = b * SPLITTER;
  const bHigh = bSplit - (bSplit - b);
  const bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
};

/** The operands of `roundLongDecimal`, and then its result. Doubles passed as arguments would be boxed. */
const slots = new Float64Array(2);
export const operands = slots;

/**
 * Rounds `(operands[0] * 10^tailDigits + operands[1]) * 10^power` to the nearest double, into `operands[0]`. It works to
 * about 104 bits, and returns false where that is too close to a tie to tell.
 */
export function roundLongDecimal(tailDigits: number, power: number): boolean {
  if (power < -LARGEST_POWER || power > LARGEST_POWER) return false;
  const at = power + LARGEST_POWER;
  if (powerHigh[at] === 0) fillPower(power);
  const head = slots[0];
  const shifted = head * exactPowers[tailDigits];
  const rest = productError(head, exactPowers[tailDigits], shifted) + slots[1];
  const high = shifted + rest;
  const low = rest - (high - shifted);
  const product = high * powerHigh[at];
  const error = productError(high, powerHigh[at], product) + (high * powerLow[at] + low * powerHigh[at]);
  const margin = product * UNCERTAINTY;
  const rounded = product + (error + margin);
  slots[0] = rounded;
  return rounded === product + (error - margin);
}
