import { Trait } from "./traits.ts";

export type DecimalMark = "." | ",";

export interface ReadNumber {
  traits: number;
  /** The number in machine spelling, if it is one under the given decimal mark. */
  plain?: string;
}

const LONGEST_NUMBER = 1_200;
// Loggers pad between the sign and the digits, to keep their columns aligned.
const SPELLING = /^(?:([+\-−–]) {0,8})?([\d.,][\d.,'’ \u00a0\u202f\u2009]*?)(?:(?:[eE]|[dD](?=[+-]))([+\-−]?\d+))?$/;
const NOT_A_NUMBER = /^[+\-−]?(?:[qs]?nan[qs]?(?:\(\w*\))?|1[.,]#(?:ind|[qs]nan)0*)$/i;
const INFINITE = /^([+\-−]?)(?:inf|infinity|∞|1[.,]#inf0*)$/i;
const IP_ADDRESS = /^(?:(?:25[0-5]|2[0-4]\d|[01]?\d?\d)(?:\.|$)){4}$/;
/** Instruments write these, with either sign, for a reading that is out of range. */
export const OVERLOAD_CODES = [9.9e37, 9.91e37];

/** A number has one kind of group mark. Spaces may group its decimals too, as in `4.860 530`. */
function digitsPattern(mark: string, group: string): RegExp {
  const space = "[ \\u00a0\\u202f\\u2009]";
  const groups = [`[${group}]`, "['’]", space].map((each) => `(?:${each}\\d{3})+`).join("|");
  const lakhs = group === "," ? `|[1-9]\\d?(?:,\\d\\d)+,\\d{3}` : "";
  return new RegExp(`^(\\d*|[1-9]\\d{0,2}(?:${groups})${lakhs})(?:[${mark}](\\d*|\\d{3}(?:${space}\\d{3})+))?$`);
}

const DIGITS = { ".": digitsPattern(".", ","), ",": digitsPattern(",", ".") };

function plainDigits(digits: string, mark: DecimalMark, hasExponent: boolean): string | undefined {
  const match = DIGITS[mark].exec(digits);
  if (!match) return undefined;
  const whole = match[1].replace(/\D/g, "");
  // Nobody groups the digits of a number that has an exponent.
  if ((hasExponent && whole !== match[1]) || (whole === "" && !match[2])) return undefined;
  // `5.` is how some programs write a float; `5,` is a piece of a list.
  if (mark === "," && match[2] === "") return undefined;
  return match[2] === undefined ? whole : `${whole}.${match[2].replace(/\D/g, "")}`;
}

function integerTraits(plain: string): number {
  const value = BigInt(plain);
  if (BigInt.asIntN(32, value) === value) return 0;
  if (BigInt.asIntN(64, value) !== value) return Trait.UNHOLDABLE;
  return Number.isSafeInteger(Number(value)) ? Trait.WIDE : Trait.WIDE | Trait.UNSAFE;
}

function paddingTraits(text: string): number {
  if (!/^0\d/.test(text)) return 0;
  return /[1-9]/.test(text) ? Trait.PADDED | Trait.PADDED_DIGITS : Trait.PADDED;
}

function floatTraits(plain: string, digits: string): number {
  const size = Math.abs(Number(plain));
  if (size === Infinity || (size === 0 && /[1-9]/.test(digits))) return Trait.FRACTION | Trait.UNHOLDABLE;
  return OVERLOAD_CODES.includes(size) ? Trait.FRACTION | Trait.OVERLOAD : Trait.FRACTION;
}

function readSpecial(text: string): ReadNumber | undefined {
  const traits = Trait.NUMBER | Trait.FRACTION;
  if (NOT_A_NUMBER.test(text)) return { traits, plain: "NaN" };
  const infinite = INFINITE.exec(text);
  if (!infinite) return undefined;
  return { traits, plain: infinite[1] === "" || infinite[1] === "+" ? "Infinity" : "-Infinity" };
}

/** The general parser of numbers, in every spelling that people and instruments use. */
export function readNumber(text: string, mark: DecimalMark): ReadNumber | undefined {
  if (text.length > LONGEST_NUMBER) return undefined;
  const match = SPELLING.exec(text);
  if (!match) return readSpecial(text);
  const [, sign = "", digits, exponent] = match;
  const byPoint = plainDigits(digits, ".", exponent !== undefined);
  const byComma = plainDigits(digits, ",", exponent !== undefined);
  const spell = (plain: string): string =>
    `${sign === "" || sign === "+" ? "" : "-"}${plain}${exponent === undefined ? "" : `e${exponent.replace("−", "-")}`}`;
  const chosen = mark === "." ? byPoint : byComma;
  const plain = chosen === undefined ? undefined : spell(chosen);
  const some = byPoint ?? byComma;
  if (some === undefined) return undefined;
  if (byPoint !== undefined && byComma !== undefined && byPoint !== byComma) {
    return { traits: Trait.NUMBER | (digits.includes(".") ? Trait.LONE_POINT : Trait.LONE_COMMA), plain };
  }

  const isCode = exponent === undefined ? IP_ADDRESS.test(text) : /^\d+[eE]\d+$/.test(text);
  let traits: number = isCode ? Trait.CODE : Trait.NUMBER;
  if (byComma === undefined) traits |= Trait.POINT;
  if (byPoint === undefined) traits |= Trait.COMMA;
  if (exponent !== undefined || some.includes(".")) traits |= floatTraits(spell(some), digits);
  else traits |= integerTraits(spell(some)) | paddingTraits(text);
  return { traits, plain };
}
