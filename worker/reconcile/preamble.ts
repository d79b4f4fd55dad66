// Two units can measure the same, and then only the preamble tells them apart. That of a log changes too, so the more
// the rows themselves say, the less it counts.
import type { Properties } from "../../table/schema.ts";

const UNIT = String.raw`\b(?:s\/?n|id|mac|uut|dut|unit|lot|batch|charge|specimen|sample|board|device|part|cell|wafer)\b`;
const SERIAL_WORDS = /seri[ae]|barcode|prüfling/i;
const UNIT_WORDS = new RegExp(`${SERIAL_WORDS.source}|${UNIT}`, "i");
/** `Device` and `Device No.` name a unit, and `Device temperature` does not. */
const UNIT_KEY = new RegExp(String.raw`${UNIT}(?:\W*(?:number|num|no|nr|name|code))?[\W\d]*$`, "i");
/** With a plain number, these may as well count the rows, or be measured. */
const COUNTER_KEY = /^(?:sample|charge|part|cell|unit)$/i;
const PROGRESS_WORDS =
  /^n$|count|anzahl|zeilen|\b(?:rows?|lines?|records?|points?|samples|readings|scans|entries|total|last|status|state|progress|elapsed|duration|size|length|checksum|crc)\b/i;
const START_WORDS = /start|begin|\btested\b/i;
const SAVING_WORDS = /\b(?:sav|export|modif|updat|print|writ|generat|end|stop|finish)/i;

const DATE_OR_TIME = /\d:\d\d|\d[-./]\d\d?[-./]\d/;
const NOT_YET_KNOWN = /^(?:[-?]*|n\/?a|none|unknown|tbd|pending|running|in progress)$/i;
const PASSED = /^(?:pass(?:ed)?|ok|i\.?o\.?)$/i;
const FAILED = /^(?:fail(?:ed)?|abort(?:ed)?|terminated|nok|ng|n\.?i\.?o\.?)$/i;

export interface Preambles {
  earlier: Properties;
  later: Properties;
}

/** What the rows say. */
export interface RowEvidence {
  /** They have times of their own. */
  isTimed: boolean;
  /** The later version has no rows that the earlier one lacks. */
  isSame: boolean;
}

function changeNamesAnotherUnit(key: string, before: string, now: string, { isTimed, isSame }: RowEvidence): boolean {
  if (isSame && SERIAL_WORDS.test(key)) return true;
  // A unit that has failed does not pass by going on, and one that has passed needs a further row to fail.
  if (!isTimed && (FAILED.test(before) ? PASSED.test(now) : isSame && PASSED.test(before) && FAILED.test(now)))
    return true;
  if (PROGRESS_WORDS.test(key)) return false;
  if (UNIT_WORDS.test(before)) return true;
  if (DATE_OR_TIME.test(before) && DATE_OR_TIME.test(now) && !SERIAL_WORDS.test(key) && !UNIT_KEY.test(key))
    return !isTimed && (START_WORDS.test(key) || (isSame && !SAVING_WORDS.test(key)));
  if (isTimed && !isSame && COUNTER_KEY.test(key) && !Number.isNaN(Number(now))) return false;
  return (isSame && !isTimed) || SERIAL_WORDS.test(key) || UNIT_KEY.test(key);
}

export function namesAnotherUnit({ earlier, later }: Preambles, rows: RowEvidence): boolean {
  return Object.entries(earlier).some(([key, before]) => {
    const now = Object.hasOwn(later, key) ? later[key] : before;
    const words = key.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ");
    return now !== before && !NOT_YET_KNOWN.test(before) && changeNamesAnotherUnit(words, before, now, rows);
  });
}
