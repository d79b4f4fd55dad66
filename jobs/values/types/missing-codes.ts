import type { Pair } from "../../layout/layout.ts";

/** Loggers so often write these for a missing reading that one far from the other values gets a finding. */
export const USUAL_CODES: readonly number[] = [-999, -9999];

/** Whether a code lies further below the other values than they lie apart, or than half its own size. */
export function liesFarOff(code: number, [low, high]: readonly [number, number] = [0, 0]): boolean {
  return low - code > Math.min(high - low, -code / 2);
}

const SPEAKS_OF_MISSING =
  /missing|no[ _-]?data|fill[ _-]?value|(?:null|nan|invalid|bad|error|dummy)[ _-]?(?:value|data|flag|code)|^null\b|fehlwert|manquante/i;
const NAMES_THE_CODE = /(?:missing|no[ _-]?data|fill|null|nan|invalid)[ _-]?(?:data[ _-]?)?(?:value|code|flag)\W*$/i;
const NUMBER = /(?<![\w.])[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?(?!\w)/gi;
/** Nines, or a round negative number such as -6999 or -32768: no count of missing rows looks like that. */
const LOOKS_LIKE_CODE = /^(?:-\d{2,}|[+-]?9(?:[.,]?9){2,}|-?1(?:[.,]0*)?e\+?\d\d)/i;
const LONGEST_LINE = 300;

/** The numbers that the preamble says stand for no value: `missing_value: -9999`, or `-999.9 means no data`. */
export function missingCodesOf(pairs: readonly Pair[]): number[] {
  const codes = pairs.flatMap(([key, value]) => {
    const line = `${key} ${value}`.trim();
    if (line.length > LONGEST_LINE || !SPEAKS_OF_MISSING.test(line)) return [];
    return NAMES_THE_CODE.test(key)
      ? (value.match(NUMBER) ?? [])
      : (line.match(NUMBER) ?? []).filter((number) => LOOKS_LIKE_CODE.test(number));
  });
  return [...new Set(codes.map((code) => Number(code.replace(",", "."))))];
}
