import { remembered } from "./remembered.ts";
import { isUnit, parseUnit } from "./units.ts";

const LONGEST_NAME = 200;
const IN_BRACKETS = /^.*\S\s*(?:\(([^()]+)\)|\[([^[\]]+)\])$/;
const BEFORE_TAG = /\(([^()]+)\)(?:\s*\[[^[\]]+\])+$/;
/** `S/N` is no quantity in newtons. */
const ABBREVIATION = /(?:^|[^\p{L}])(?:[SP]\/N|N\/A|A\/C|[HS]\/W|F\/W|R\/W|P\/F|Y\/N|O\/S|[CH]\/H)$/iu;

/**
 * After `_` or a space, these units are as often something else, as in `Phase A`, `V_in` and `T_min`. They count only
 * in a name that says what they measure.
 */
const MEASURES: Record<string, RegExp> = {
  V: /volt|potential|spannung|batt|^[uv](?![a-z])/i,
  A: /curr|strom/i,
  W: /power|leistung/i,
  MW: /power|leistung/i,
  N: /force|load|kraft|thrust/i,
  J: /energ/i,
  C: /temp/i,
  F: /temp/i,
  K: /temp/i,
  g: /mass|weight|acc/i,
  L: /vol(?!t)/i,
  m: /dist|pos|length|height|depth|width|alt|elev|level/i,
  in: /dist|pos|length|height|depth|width|rain|precip/i,
  s: /time|zeit|dur|elapsed|period|delay|^t$/i,
  min: /^(?:.*[ _])?(?:time|zeit|duration|elapsed)$/i,
  h: /time|zeit|dur|elapsed/i,
};
/** Units that are far likelier to be the last word of a name: `error_count`, `soil_ph`, `start_day`. */
const ORDINARY_WORD =
  /^(?:counts?|samples?|cycles?|days?|years?|yr|hours?|hr|minutes?|seconds?|bits?|bytes?|rev|ph|rh|od|au|cp|hp|utc|gmt|strain|var|cal|amp|rad|app|sa|pm|fs|ps|ts|mil|meter|degree)$/i;

function inBrackets(name: string): string | undefined {
  const match = IN_BRACKETS.exec(name);
  // In a circuit simulator's `V(in)`, that is a node and no inch.
  if (!match || /(?<!\p{L})[VI]\(in\)$/iu.test(name)) return undefined;
  const unit = (match[1] ?? match[2]).trim();
  if (isUnit(unit)) return unit;
  // Round brackets also hold remarks, as in `Response (Trigger)`, and square ones positions, as in `data[3]`, or a tag
  // behind the unit, as in `Current (A) [filt]`.
  if (match[2] === undefined || !/^\D.{0,14}$/.test(unit)) return undefined;
  return isUnit(BEFORE_TAG.exec(name)?.[1] ?? "") ? undefined : unit;
}

function fitsAfterWord(head: string, unit: string): boolean {
  const lastWord = head.split(/[_ ]/).at(-1) as string;
  // The unit of `flow_l_per_min` or `dose_mg_kg` is more than its last word.
  if (lastWord === "per" || (lastWord !== head && lastWord.length > 1 && fitsAfterWord("", lastWord))) return false;
  if (ORDINARY_WORD.test(unit) || !isUnit(unit) || /^[/.*]|^\d+[ -]|^in |^\p{L}+\d$/iu.test(unit)) return false;
  if (lastWord === "in" && head.endsWith(" in")) return true;
  // In a name of capitals, `MV` and `MS` are milli more often than mega, and elsewhere they are initials.
  const isDoubtful = /^(?:[a-z]|in|min)$/i.test(unit) || /^[MGT][A-Z]$/.test(unit);
  return !isDoubtful || (MEASURES[unit === "l" ? "L" : unit]?.test(head) ?? false);
}

function fitsAfterSlash(head: string, unit: string): boolean {
  // `km/h` and `Viable cells/mL` are ratios, but the `T` of `T/K` is a temperature.
  const isRatio = (isUnit(head) && !/^[A-Z]/.test(head)) || /(?:^| )(?:cells|copies|particles)$/i.test(head);
  return !isRatio && !/^(?:day|year|sample|count)/i.test(unit) && parseUnit(unit) !== undefined;
}

function findUnit(given: string): string | undefined {
  if (given.length > LONGEST_NAME) return undefined;
  const name = given.replace(/[（）［］％]/g, (wide) => wide.normalize("NFKC"));
  if (/[)\]]$/.test(name)) return inBrackets(name);
  if (ABBREVIATION.test(name)) return undefined;
  // The longest ending wins, so that `Speed m/s` is not in seconds.
  for (const { 0: separator, index } of name.matchAll(/ ?\/ ?|,? |_/g)) {
    const [head, unit] = [name.slice(0, index), name.slice(index + separator.length)];
    if (head !== "" && (separator.includes("/") ? fitsAfterSlash : fitsAfterWord)(head, unit)) return unit;
  }
  return undefined;
}

/** The unit that a column's name gives: `Voltage (V)`, `Voltage [V]`, `Ewe/V`, `Temp_degC`, `Speed m/s`, `U in V`. */
export const unitInName = remembered(findUnit);
