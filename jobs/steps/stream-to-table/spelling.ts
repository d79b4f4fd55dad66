// A stream that comes from a file holds numbers and times as people spell them, in one column of text. The file's
// reader cannot type that column, so its rules are applied here, field by field.
import { type StringVector, type Vector, valueAt, vectorLength, vectorOf } from "../../../table/batch.ts";
import { conform } from "../../../table/conform.ts";
import { type Fault, quote } from "../../../table/errors.ts";
import { formatCell, formatValue } from "../../../table/format.ts";
import { parseVector } from "../../../table/parse.ts";
import { readNumber } from "../../../table/read-number.ts";
import { scanCell } from "../../../table/scan-number.ts";
import { type Field, NUMERIC_TYPES } from "../../../table/schema.ts";
import { Trait } from "../../../table/traits.ts";
import type { Zone } from "../../../table/zone.ts";
import { CellReader } from "../../values/cell-reader.ts";
import {
  type Conventions,
  conventionsOf,
  inferConversion,
  withRoomForFractions,
} from "../../values/types/type-rules.ts";
import type { StepContext } from "../step.ts";

/** A field, and how its values are written. */
export interface SpelledField extends Conventions {
  field: Field;
  zone?: Zone;
  /** Whether `N/A` and its like stand for null. */
  hasNullWords?: boolean;
}

const UNCLEAR_TIME = {
  problem: "is a time that the clocks skipped or showed twice",
  fix: "Write the offset after the time, or set read.timeZone to a fixed one, like UTC+01:00.",
};

const POINT = 46;
const cells = new CellReader({});

function bufferOf({ bytes }: StringVector): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Adds what each value's spelling shows to the traits of its field. */
export function addTraits(traits: number[], fieldNumbers: Int32Array, values: StringVector): void {
  const bytes = bufferOf(values);
  const { offsets, nulls } = values;
  for (let row = 0; row < fieldNumbers.length; row++) {
    const field = fieldNumbers[row];
    if (field < 0 || traits[field] & Trait.TEXT || nulls?.[row]) continue;
    // In a field of numbers, a plain one need not be tried as a time first.
    const plain = traits[field] & Trait.NUMBER && scanCell(bytes, offsets[row], offsets[row + 1], POINT, cells.value);
    traits[field] |= plain || cells.readText(bytes, offsets[row], offsets[row + 1], ".", "DMY");
  }
}

export function inferFields(
  names: string[],
  traits: number[],
  given: Omit<SpelledField, "field">,
  asText: ReadonlySet<string>,
  context: StepContext,
): SpelledField[] {
  const shown = conventionsOf(traits);
  return names.map((name, at) => {
    const own = asText.has(name) ? Trait.TEXT : traits[at];
    const inferred = inferConversion(own, { timeZone: given.zone?.name, ...given }, shown);
    const { dataType, decimal, dateOrder, companion, doubt } = context.append
      ? withRoomForFractions(inferred, own)
      : inferred;
    if (doubt) {
      const message = `The values of ${quote(name)} can be read in two ways, so they are text. Set read.${doubt}.`;
      context.finding({ column: name, message });
    }
    // A TIMESTAMP would lose the digits below the millisecond.
    const field: Field = { name, dataType: companion ? "STRING" : dataType, properties: {} };
    return { field, decimal, dateOrder, zone: given.zone, hasNullWords: true };
  });
}

/** Whether the strict parser would take some of the field's values, and for other values than they are. */
function isMisleading({ field, decimal, zone }: SpelledField): boolean {
  return field.dataType === "TIMESTAMP"
    ? zone !== undefined
    : NUMERIC_TYPES.includes(field.dataType) && decimal === ",";
}

/**
 * The values as the formatter spells them. What cannot be read stays as it is, for the parser to refuse. `onUnclear`
 * hears of a local time that the clocks skipped or showed twice.
 */
function respell(values: StringVector, spelled: SpelledField, onUnclear: (row: number) => void): StringVector {
  const { field, decimal, dateOrder, zone, hasNullWords } = spelled;
  const bytes = bufferOf(values);
  const texts = Array.from({ length: values.offsets.length - 1 }, (_, row): string | null => {
    const text = valueAt(values, row) as string | null;
    if (text === null) return null;
    const traits = cells.readText(bytes, values.offsets[row], values.offsets[row + 1], ".", dateOrder ?? "DMY");
    if (hasNullWords && (traits === 0 || traits === Trait.NULL_WORD)) return null;
    if (NUMERIC_TYPES.includes(field.dataType)) return (decimal && readNumber(text.trim(), decimal)?.plain) ?? text;
    const isInDoubt = dateOrder === undefined && traits & (Trait.EITHER_FIRST | Trait.YEAR_EITHER_END);
    if (!(traits & Trait.TIME) || isInDoubt || (!zone && traits & Trait.UNCLEAR_ZONE)) return text.trim();
    const time = zone && !(traits & Trait.ZONED) ? zone.toUtc(cells.value[0]) : cells.value[0];
    if (!Number.isNaN(time)) return formatValue(time, "TIMESTAMP");
    onUnclear(row);
    return "";
  });
  return vectorOf("STRING", texts) as StringVector;
}

/** One field's values in its type, without those that `onBad` hears of. */
export function convertField(given: Vector, spelled: SpelledField, onBad: (fault: Fault, row: number) => void): Vector {
  // Whether a field may be empty is a question about the whole record.
  const field = { ...spelled.field, nullable: undefined };
  const unclear = new Set<number>();
  let plain = given;
  if (given.dataType === "STRING" && field.dataType !== "STRING") {
    let isPlain = !isMisleading(spelled);
    const values =
      isPlain &&
      parseVector(given, field.dataType, () => {
        isPlain = false;
      });
    if (values && isPlain) return values;
    plain = respell(given, spelled, (row) => unclear.add(row));
  }
  const { vectors } = conform({ rowCount: vectorLength(plain), vectors: [plain] }, [field], [field], (fault, row) =>
    onBad({ ...fault, ...(unclear.has(row) && UNCLEAR_TIME), value: formatCell(given, row) ?? undefined }, row),
  );
  return vectors[0];
}
