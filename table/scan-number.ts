import { decimal, decimalToDouble, POWERS_OF_TEN } from "./decimal-to-double.ts";
import { Form } from "./forms.ts";

const { NUMBER, CODE, FRACTION, WIDE, POINT, COMMA, LONE_POINT, LONE_COMMA } = Form;
const EXACT_DIGITS = 15;
const MOST_TAIL_DIGITS = 7;
const EXACT_HEAD = 1e14;
const OVERLOAD_FLOOR = 9e37;

/** The form of the number that `scanNumber` last read. */
export const scannedForm = new Int32Array(1);

/**
 * The fast path for plain numbers: reads one at `start` into `into[slot]`, and returns where it ends. It returns -1
 * for anything it does not recognise, which `readNumber` then judges. Some byte that is no digit must follow.
 */
export function scanNumber(bytes: Uint8Array, start: number, mark: number, into: Float64Array, slot: number): number {
  let at = start;
  let byte = bytes[at];
  const negative = byte === 45;
  if (negative || byte === 43) byte = bytes[++at];
  const first = at;
  let value = 0;
  while (byte >= 48 && byte <= 57) {
    value = value * 10 + (byte - 48);
    byte = bytes[++at];
  }
  const whole = at - first;
  let decimals = 0;
  let form: number = NUMBER;
  if (byte === mark) {
    const afterMark = ++at;
    byte = bytes[at];
    while (byte >= 48 && byte <= 57) {
      value = value * 10 + (byte - 48);
      byte = bytes[++at];
    }
    decimals = at - afterMark;
    if (decimals === 0 && mark === 44) return -1;
    if (decimals === 3 && whole > 0 && whole <= 3 && bytes[first] !== 48 && (byte | 32) !== 101) {
      form = NUMBER | (mark === 46 ? LONE_POINT : LONE_COMMA);
    } else form = NUMBER | FRACTION | (mark === 46 ? POINT : COMMA);
  }
  if (whole + decimals === 0) return -1;
  if ((byte | 32) === 101 || whole + decimals > EXACT_DIGITS) {
    into[slot] = value;
    return scanLongNumber(bytes, start, first, at, decimals, form, into, slot);
  }
  if (form === NUMBER) {
    if (whole > 1 && bytes[start] === 48) return -1;
    if (value > (negative ? 2147483648 : 2147483647)) form |= WIDE;
  } else value /= POWERS_OF_TEN[decimals];
  into[slot] = negative ? -value : value;
  scannedForm[0] = form;
  return at;
}

/** Goes on from the digits between `first` and `end`, for a number with an exponent or more digits than are exact. */
function scanLongNumber(
  bytes: Uint8Array,
  start: number,
  first: number,
  end: number,
  decimals: number,
  digitsForm: number,
  into: Float64Array,
  slot: number,
): number {
  let at = end;
  let power = -decimals;
  let form = digitsForm | FRACTION;
  if ((bytes[at] | 32) === 101) {
    const sign = bytes[++at];
    if (sign === 45 || sign === 43) at++;
    else if (digitsForm === NUMBER && start === first) form = CODE | FRACTION;
    const digits = at;
    let exponent = 0;
    for (let byte = bytes[at]; byte >= 48 && byte <= 57; byte = bytes[++at]) exponent = exponent * 10 + (byte - 48);
    if (at === digits || at - digits > 4) return -1;
    power += sign === 45 ? -exponent : exponent;
  } else if (digitsForm === NUMBER) return -1;

  let value = into[slot];
  if (value < 1e15 && power >= -22 && power <= 22) {
    value = power < 0 ? value / POWERS_OF_TEN[-power] : value * POWERS_OF_TEN[power];
  } else {
    let head = 0;
    let tail = 0;
    let tailDigits = 0;
    let next = first;
    for (; next < end && head < EXACT_HEAD; next++) if (bytes[next] >= 48) head = head * 10 + (bytes[next] - 48);
    for (; next < end; next++) {
      if (bytes[next] < 48) continue;
      if (++tailDigits > MOST_TAIL_DIGITS) return -1;
      tail = tail * 10 + (bytes[next] - 48);
    }
    decimal[0] = head;
    decimal[1] = tail;
    if (!decimalToDouble(tailDigits, power)) return -1;
    value = decimal[0];
  }
  if (value > OVERLOAD_FLOOR) return -1;
  into[slot] = bytes[start] === 45 ? -value : value;
  scannedForm[0] = form;
  return at;
}
