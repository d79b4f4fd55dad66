// A stream that comes from a file holds numbers and times as people spell them, in one column of text. The file's
// reader cannot type that column, so its rules are applied here, field by field.
import { type StringVector, type Vector, valueAt, vectorLength, vectorOf } from "../../../table/batch.ts";
import { conform } from "../../../table/conform.ts";
import { type Fault, quote } from "../../../table/errors.ts";
import { formatCell, formatValue } from "../../../table/format.ts";
import { parseVector } from "../../../table/parse.ts";
import { readNumber } from "../../../table/read-number.ts";
import { scanCell } from "../../../table/scan-number.ts";
import { type Field, freeName, NUMERIC_TYPES, textFieldOf } from "../../../table/schema.ts";
import { Trait } from "../../../table/traits.ts";
import type { Zone } from "../../../table/zone.ts";
import { CellReader } from "../../values/cell-reader.ts";
import { type Census, type Sort, sortCell } from "../../values/types/census.ts";
import { majorityOf } from "../../values/types/majority.ts";
import {
  type Conventions,
  conventionsOf,
  inferConversion,
  kindOfCell,
  kindOfType,
  traitsOfValues,
  withRoomForFractions,
} from "../../values/types/type-rules.ts";
import type { RunContext } from "../step.ts";

/** A field, and how its values are written. */
export interface SpelledField extends Conventions {
  field: Field;
  zone?: Zone;
  /** Whether `N/A` and its like stand for null. */
  hasNullWords?: boolean;
  /** The column that takes the text of its odd cells, if it has any. */
  oddField?: Field;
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

/** What a field's values have shown. */
export interface Shown {
  traits: number;
  census: Census;
}

export function nothingShown(): Shown {
  return { traits: 0, census: {} };
}

export function addShown(to: Shown, { traits, census }: Shown): void {
  to.traits |= traits;
  for (const [sort, count] of Object.entries(census) as [Sort, number][])
    to.census[sort] = (to.census[sort] ?? 0) + count;
}

/** Adds each value's spelling to what its field has shown. */
export function examine(shown: Shown[], names: string[], fieldNumbers: Int32Array, values: StringVector): void {
  const bytes = bufferOf(values);
  const { offsets, nulls } = values;
  while (shown.length < names.length) shown.push(nothingShown());
  for (let row = 0; row < fieldNumbers.length; row++) {
    if (fieldNumbers[row] < 0 || nulls?.[row]) continue;
    const own = shown[fieldNumbers[row]];
    const plain = scanCell(bytes, offsets[row], offsets[row + 1], POINT, cells.value);
    if (plain && !(plain & Trait.OVERLOAD)) {
      own.traits |= plain;
      own.census.number = (own.census.number ?? 0) + 1;
      continue;
    }
    const cell = sortCell(cells, [bytes, offsets[row], offsets[row + 1]], names[fieldNumbers[row]], []);
    if (!cell) continue;
    // A quantity's traits are its number's, but here it stays text.
    own.traits |= cell.unit === undefined ? cell.traits : Trait.TEXT;
    own.census[cell.sort] = (own.census[cell.sort] ?? 0) + 1;
  }
}

export async function inferFields(
  names: string[],
  shown: Shown[],
  given: Omit<SpelledField, "field">,
  context: RunContext,
): Promise<SpelledField[]> {
  const [asText, asFloats] = [await context.appendedAs("text", names), await context.appendedAs("floats", names)];
  const contents = names.map((name, at): ReturnType<typeof majorityOf> => {
    const content = asText.has(name) ? { kind: "text" as const } : majorityOf({ name, spellings: [], ...shown[at] });
    // A file of one unit may hold nothing but `OL`, and still belongs in a table of numbers.
    return content.kind === "text" && asFloats.has(name) ? { kind: "number", hasOddCells: true } : content;
  });
  const traits = contents.map(({ kind }, at) => traitsOfValues(shown[at].traits, kind));
  const conventions = conventionsOf(traits);
  const taken = new Set(names);
  return names.map((name, at) => {
    const inferred = inferConversion(traits[at], { timeZone: given.zone?.name, ...given }, conventions);
    const { dataType, decimal, dateOrder, companion, doubt } = context.append
      ? withRoomForFractions(inferred, traits[at])
      : inferred;
    if (doubt) {
      const message = `The values of ${quote(name)} can be read in two ways, so they are text. Set read.${doubt}.`;
      context.finding({ column: name, message });
    }
    // A TIMESTAMP would lose the digits below the millisecond.
    const field: Field = { name, dataType: companion ? "STRING" : dataType, properties: {} };
    const spelled = { field, decimal, dateOrder, zone: given.zone, hasNullWords: true };
    if (field.dataType === "STRING" || !contents[at].hasOddCells) return spelled;
    const texts = textFieldOf(name);
    const oddField = { ...texts, name: freeName(texts.name, taken) };
    const message = `Some values of ${quote(name)} are not like the others. They are null, and stand as written in ${quote(oddField.name)}.`;
    context.finding({ column: name, message });
    return { oddField, ...spelled };
  });
}

/** The values without the odd cells, and the text of those. */
export function splitOffOddCells(values: StringVector, { field }: SpelledField): [StringVector, StringVector] {
  const bytes = bufferOf(values);
  const nulls = values.nulls?.slice() ?? new Uint8Array(vectorLength(values));
  const texts = Array.from(nulls, (isNull, row) => {
    const traits = isNull ? 0 : cells.readText(bytes, values.offsets[row], values.offsets[row + 1], ".", "DMY");
    const isValue = kindOfCell(traits) === kindOfType(field.dataType) && !(traits & Trait.OVERLOAD);
    if (isValue || traits === 0 || traits === Trait.NULL_WORD) return null;
    nulls[row] = 1;
    return valueAt(values, row) as string;
  });
  return [{ ...values, nulls }, vectorOf("STRING", texts) as StringVector];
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
