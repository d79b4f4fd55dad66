// Makes many tables into one snapshot, which every reader takes as it takes a table's.

import type { Pair } from "../../jobs/layout/layout.ts";
import type { ReadOptions } from "../../jobs/options.ts";
import { type PropertyMemory, type TypedProperty, typeProperty } from "../../jobs/values/property.ts";
import { missingCodesOf } from "../../jobs/values/types/missing-codes.ts";
import { isoTime } from "../../storage/catalog/fields.ts";
import type { Member } from "../../storage/catalog/members.ts";
import { groupsOf } from "../../table/group-by.ts";
import { type Column, freeName, GENERATED, isRowNumber, shapeOf, textFieldOf } from "../../table/schema.ts";
import type { StoredSegment, Table, TableSnapshot, Union } from "../../table/stored.ts";
import { type Aliases, currentName, keyMaker } from "../../table/union/identity.ts";
import { agreedSpelling, SOURCE_FILE, type Spelling, type SpellingEvidence } from "../../table/union/kind.ts";
import { refuseOversized, uniteColumns, type Variant } from "../../table/union/unite.ts";
import { unitInName } from "../../table/unit-in-name.ts";

const MOST_ENTRIES = 30_000_000;

export interface UnionOptions {
  id: string;
  name: string;
  directory: string;
  read: ReadOptions;
  aliases: Aliases;
  /** Whether one INDEX counts through all the rows, in place of each table's row numbers. */
  isNumbered: boolean;
  /** What each kind of file shows, by the kind's id. */
  spellings: Record<string, Pick<SpellingEvidence, "delimiter" | "shown">>;
  /** Whether the files are of one dataset, and so settle what another leaves open. */
  areSiblings: boolean;
}

/** The distinct lists of columns, and for each member the position of its own. */
function variantsOf(members: readonly Member[]): { variants: Variant[]; positions: number[] } {
  const variants: Variant[] = [];
  const byText = new Map<string, number>();
  const byShape = new Map<string, number>();
  const positions = members.map(({ columns: text, segments }) => {
    if (!byText.has(text)) {
      const columns: Column[] = JSON.parse(text);
      const shape = shapeOf(columns);
      const known = byShape.get(shape);
      const position = known ?? variants.length;
      if (known !== undefined) keepSharedProperties(variants[known].columns, columns);
      else variants.push({ columns, filledCounts: columns.map(() => 0), areEmpty: columns.map(() => true) });
      byShape.set(shape, position);
      byText.set(text, position);
    }
    const position = byText.get(text) as number;
    countValues(variants[position], segments);
    return position;
  });
  return { variants, positions };
}

/** Notes which of the variant's columns one table has values in. */
function countValues({ columns, filledCounts, areEmpty }: Variant, segments: Member["segments"]): void {
  for (let at = 0; at < columns.length; at++) {
    const { name, dataType } = columns[at];
    let isFilled = false;
    for (const { columnCount, emptyColumns } of segments) {
      const isEmpty = emptyColumns?.includes(name);
      isFilled ||= dataType !== "STRING" || isEmpty === false;
      areEmpty[at] &&= at >= columnCount || isEmpty === true;
    }
    if (isFilled) filledCounts[at]++;
  }
}

function keepSharedProperties(kept: Column[], others: readonly Column[]): void {
  for (const [at, { properties }] of kept.entries())
    for (const [key, value] of Object.entries(properties))
      if (others[at].properties[key] !== value) delete properties[key];
}

interface PropertyTexts {
  name: string;
  /** By member. */
  texts: (string | null)[];
}

/** Keys that differ only in case, or by an alias, are one property. */
function propertyTexts(members: readonly Member[], aliases: Aliases): PropertyTexts[] {
  const lists = [...new Set(members.map(({ keys }) => keys))];
  const keyOf = keyMaker(
    lists.map((keys) => keys.map((name) => ({ name }))),
    aliases,
  );
  const found = new Map<string, PropertyTexts>();
  const propertyOf = (key: string): PropertyTexts => {
    // The values of `Load (mA)` and `Load (A)` do not say their unit, so those stay apart.
    const id = `${keyOf(key)}\0${unitInName(key) ?? ""}`;
    if (!found.has(id)) found.set(id, { name: currentName(key, aliases) || "_", texts: members.map(() => null) });
    return found.get(id) as PropertyTexts;
  };
  const byList = new Map(lists.map((keys) => [keys, keys.map(propertyOf)]));
  members.forEach(({ keys, texts }, member) => {
    const properties = byList.get(keys) as PropertyTexts[];
    for (let at = 0; at < texts.length; at++) properties[at].texts[member] = texts[at];
  });
  return [...found.values()];
}

const NOTHING_SHOWN: Spelling = {};

/** How each kind is spelled, by its own cells and then by its siblings with the same delimiter. Equal ones are one object. */
function shownByKind({ spellings, areSiblings }: UnionOptions): Map<string, Spelling> {
  const byKind = new Map<string, Spelling>();
  for (const kinds of groupsOf(Object.entries(spellings), ([, { delimiter }]) => delimiter)) {
    const agreed = areSiblings ? agreedSpelling(kinds.map(([, kind]) => kind)) : {};
    const known = new Map<string, Spelling>();
    for (const [id, kind] of kinds) {
      const { decimal, dateOrder } = { ...agreed, ...agreedSpelling([kind]) };
      const key = `${decimal} ${dateOrder}`;
      if (!known.has(key)) known.set(key, { decimal, dateOrder });
      byKind.set(id, known.get(key) as Spelling);
    }
  }
  return byKind;
}

function declaredCodes(properties: readonly PropertyTexts[]): number[] {
  return missingCodesOf(
    properties.flatMap(({ name, texts }) => [...new Set(texts)].map((text): Pair => [name, text ?? ""])),
  );
}

/** Tables with the same columns stand together, since one scan reads them. The INDEX follows the members' order. */
function segmentsOf(members: readonly Member[], variantOf: readonly number[]): StoredSegment[] {
  const segments: StoredSegment[] = [];
  let index = { min: "0", max: "", sorted: true };
  let first = 0;
  members.forEach((member, number) => {
    for (const segment of member.segments) {
      const { rowCount, base } = segment;
      const origin = { member: number, variant: variantOf[number], base };
      if (rowCount !== segments.at(-1)?.rowCount) index = { min: "0", max: String(rowCount - 1), sorted: true };
      segments.push({ index, origin, ...segment, base: first });
      first += rowCount;
    }
  });
  return segments.sort((a, b) => Number(a.origin?.variant) - Number(b.origin?.variant));
}

function tableOf(members: readonly Member[], columns: Column[], { id, name }: UnionOptions): Table {
  const modifiedAt = isoTime(members.reduce((latest, member) => Math.max(latest, member.rows_modified_at), 0));
  return {
    id,
    name,
    workspace: members[0].workspace,
    columns,
    properties: {},
    rowCount: members.reduce((sum, member) => sum + member.row_count, 0),
    supportsAppend: false,
    metadataRevision: 1,
    createdAt: isoTime(members.reduce((first, member) => Math.min(first, member.created_at), Date.now())),
    metadataModifiedAt: modifiedAt,
    rowsModifiedAt: modifiedAt,
  };
}

/**
 * The tables' columns, then their properties, then `table_id` and `table_name`. There must be a table.
 * `members` are sorted `byOrder`, so that the order in which their files arrived does not show.
 */
export function unionOf(members: readonly Member[], options: UnionOptions, memory: PropertyMemory): TableSnapshot {
  const { aliases, isNumbered, directory } = options;
  const { variants, positions } = variantsOf(members);
  const nameCount = new Set(variants.flatMap(({ columns }) => columns.map(({ name }) => name))).size;
  const keyCount = new Set([...new Set(members.map(({ keys }) => keys))].flat()).size;
  refuseOversized(options.name, nameCount * variants.length + keyCount * members.length, MOST_ENTRIES);
  const united = uniteColumns(variants, aliases, (column) => !(isNumbered && isRowNumber(column)));
  const columns: Column[] = united.map(({ feeds: _, ...column }) => column);
  const sources: Union["sources"] = united.map(({ feeds }) => ({ feeds }));
  const taken = new Set(columns.map(({ name }) => name.toLowerCase()));
  // SQL ignores case, so an added column must differ from the others by more.
  const free = (wanted: string): string => {
    const name = freeName(wanted, { has: (each) => taken.has(each.toLowerCase()) });
    taken.add(name.toLowerCase());
    return name;
  };
  const add = (column: Omit<Column, "columnType">, constants: (string | null)[]): string => {
    sources.push({ constants });
    return columns[columns.push({ ...column, name: free(column.name), columnType: "NULLABLE" }) - 1].name;
  };
  const properties = propertyTexts(members, aliases);
  const shown = shownByKind(options);
  const rules = { read: options.read, shownAt: (at: number) => shown.get(members[at].kindId) ?? NOTHING_SHOWN };
  for (const { name, texts } of properties) {
    const { dataType, unit, values, oddTexts } =
      name === SOURCE_FILE
        ? ({ dataType: "STRING", values: texts } as TypedProperty)
        : typeProperty(name, texts, rules, memory);
    const given = add({ name, dataType, properties: { ...GENERATED, ...(unit && { unit }) } }, values);
    if (oddTexts) add(textFieldOf(given), oddTexts);
  }
  for (const field of ["id", "name"] as const) {
    const constants = members.map((member) => member[field]);
    add({ name: `table_${field}`, dataType: "STRING", properties: { ...GENERATED } }, constants);
  }
  if (isNumbered) {
    columns.unshift({ name: free("row"), dataType: "INT64", columnType: "INDEX", properties: { ...GENERATED } });
    sources.unshift({});
  }
  const marks = new Set([...shown.values()].map(({ decimal }) => decimal));
  const decimal = options.read.decimal ?? (marks.size === 1 ? [...marks][0] : undefined);
  const hasWords = united.some(({ feeds }) => feeds.some((own) => own.some(({ isRest }) => isRest)));
  const missingCodes = hasWords ? declaredCodes(properties) : [];
  const union = { variants: variants.map((variant) => variant.columns), sources, decimal, missingCodes };
  return { table: tableOf(members, columns, options), directory, segments: segmentsOf(members, positions), union };
}
