import { readNumber } from "../../../table/read-number.ts";
import type { Limits, Measured } from "./report.ts";

/** TestStand writes a number in its step's format, and octal as `0c17`. */
const OTHER_BASE = /^0(?:x[\da-f]+|b[01]+|c[0-7]+)$/i;
const PARTS_OF_NOMINAL: Record<string, number> = { PERCENTAGE: 100, PPM: 1e6 };

/** What a report gives as a number. It has no thousands marks, so a comma is a decimal mark. */
export function measuredIn(given: string | undefined): Measured {
  const text = given?.trim();
  if (!text) return {};
  if (text === "IND") return { value: Number.NaN };
  const plain = OTHER_BASE.test(text)
    ? BigInt(text.replace(/^0c/i, "0o")).toString()
    : readNumber(text, text.includes(",") ? "," : ".")?.plain;
  if (plain === undefined) return { text };
  const value = Number(plain);
  return !Number.isSafeInteger(value) && /^-?\d+$/.test(plain) ? { value, text: plain } : { value };
}

export function numberIn(text: string | undefined): number | undefined {
  return measuredIn(text).value;
}

/** The limits of a comparison with one number. */
export function singleLimit(comparison: string, limit: number | undefined): Limits {
  const [isLow, isHigh] = [/^(?:GE|GT|EQ|NE)$/.test(comparison), /^(?:LE|LT|EQ|NE)$/.test(comparison)];
  return { comparison, low: isLow ? limit : undefined, high: isHigh ? limit : undefined };
}

/** The limits that lie some way below and above a nominal value: in percent, in ppm, or else in its own unit. */
export function limitsAround(nominal: number, below: number, above: number, kind = ""): Limits {
  const parts = PARTS_OF_NOMINAL[kind.toUpperCase()];
  const distance = (given: number): number => (parts ? (Math.abs(nominal) * given) / parts : given);
  return { comparison: "GELE", low: nominal - distance(below), high: nominal + distance(above) };
}
