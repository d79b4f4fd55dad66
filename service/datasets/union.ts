// Makes many tables into one snapshot, which every reader takes as it takes a table's.

import { type PropertyRules, type TypedProperty, typeProperty } from "../../jobs/values/property.ts";
import { isoTime } from "../../storage/catalog/fields.ts";
import type { Member } from "../../storage/catalog/members.ts";
import { type Column, freeName, GENERATED, isRowNumber, type Properties, textFieldOf } from "../../table/schema.ts";
import type { StoredSegment, Table, TableSnapshot, Union } from "../../table/stored.ts";
import { type Aliases, currentName, keyMaker } from "../../table/union/identity.ts";
import { SOURCE_FILE } from "../../table/union/kind.ts";
import { uniteColumns, type Variant } from "../../table/union/unite.ts";
import { unitInName } from "../../table/unit-in-name.ts";

export interface UnionOptions extends PropertyRules {
  id: string;
  name: string;
  directory: string;
  aliases: Aliases;
  /** Whether one INDEX counts through all the rows, in place of each table's row numbers. */
  isNumbered: boolean;
}

interface Entry {
  member: Member;
  properties: Properties;
  /** Sorts `run-9` before `run-10`. */
  order: string;
}

const NUMBER_WIDTH = 20;

/** By the names of their files, so that the order in which those arrived does not show. */
function entriesOf(members: readonly Member[]): Entry[] {
  const entries = members.map((member): Entry => {
    const properties = JSON.parse(member.properties);
    const label = `${properties[SOURCE_FILE] ?? ""}\0${member.name}`;
    return { member, properties, order: label.replace(/\d+/g, (digits) => digits.padStart(NUMBER_WIDTH, "0")) + label };
  });
  return entries.sort((a, b) => (a.order === b.order ? a.member.seq - b.member.seq : a.order < b.order ? -1 : 1));
}

/** The distinct lists of columns, and for each entry the position of its own. */
function variantsOf(entries: readonly Entry[]): { variants: Variant[]; positions: number[] } {
  const variants: Variant[] = [];
  const byText = new Map<string, number>();
  const byShape = new Map<string, number>();
  const positions = entries.map(({ member: { columns: text, segments } }) => {
    if (!byText.has(text)) {
      const columns: Column[] = JSON.parse(text);
      // A column's other properties, such as a waveform's start, may differ in every file.
      const shape = JSON.stringify(
        columns.map(({ name, dataType, columnType, properties: { unit, generated, textOf } }) => [
          ...[name, dataType, columnType === "INDEX", unit, generated, textOf],
        ]),
      );
      if (!byShape.has(shape))
        byShape.set(
          shape,
          variants.push({ columns, filledCounts: columns.map(() => 0), areEmpty: columns.map(() => true) }) - 1,
        );
      byText.set(text, byShape.get(shape) as number);
      keepSharedProperties(variants[byShape.get(shape) as number].columns, columns);
    }
    const { columns, filledCounts, areEmpty } = variants[byText.get(text) as number];
    for (const [at, { name, dataType }] of columns.entries()) {
      const isFilled = ({ emptyColumns }: StoredSegment): boolean =>
        dataType !== "STRING" || emptyColumns?.includes(name) === false;
      if (segments.some(isFilled)) filledCounts[at]++;
      areEmpty[at] &&= segments.every(
        ({ columnCount, emptyColumns }) => at >= columnCount || emptyColumns?.includes(name),
      );
    }
    return byText.get(text) as number;
  });
  return { variants, positions };
}

function keepSharedProperties(kept: Column[], others: readonly Column[]): void {
  for (const [at, { properties }] of kept.entries())
    for (const [key, value] of Object.entries(properties))
      if (others[at].properties[key] !== value) delete properties[key];
}

/** Each property's texts, by entry. Keys that differ only in case, or by an alias, are one. */
function propertyTexts(entries: readonly Entry[], aliases: Aliases): { name: string; texts: (string | null)[] }[] {
  const lists = new Set(entries.map(({ properties }) => JSON.stringify(Object.keys(properties))));
  const keyOf = keyMaker(
    [...lists].map((list) => JSON.parse(list).map((name: string) => ({ name }))),
    aliases,
  );
  const ids = new Map<string, string>();
  const found = new Map<string, { name: string; texts: (string | null)[] }>();
  for (const [at, { properties }] of entries.entries()) {
    for (const [key, text] of Object.entries(properties)) {
      // The values of `Load (mA)` and `Load (A)` do not say their unit, so those stay apart.
      if (!ids.has(key)) ids.set(key, `${keyOf(key)}\0${unitInName(key) ?? ""}`);
      const id = ids.get(key) as string;
      if (!found.has(id)) found.set(id, { name: currentName(key, aliases) || "_", texts: entries.map(() => null) });
      (found.get(id) as { texts: (string | null)[] }).texts[at] = text;
    }
  }
  return [...found.values()];
}

/** Tables with the same columns stand together, since one scan reads them. The INDEX follows the entries' order. */
function segmentsOf(entries: readonly Entry[], variantOf: readonly number[]): StoredSegment[] {
  let rowCount = 0;
  const segments = entries.flatMap(({ member }, number) =>
    member.segments.map((segment): StoredSegment => {
      const { name, columnCount, bytes, checksum, emptyColumns, base } = segment;
      const origin = { member: number, variant: variantOf[number], base };
      const index = { min: "0", max: String(segment.rowCount - 1), sorted: true };
      const first = rowCount;
      rowCount += segment.rowCount;
      return {
        name,
        rowCount: segment.rowCount,
        columnCount,
        bytes,
        checksum,
        emptyColumns,
        base: first,
        index,
        origin,
      };
    }),
  );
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

/** The tables' columns, then their properties, then `table_id` and `table_name`. There must be a table. */
export function unionOf(members: readonly Member[], options: UnionOptions): TableSnapshot {
  const { aliases, isNumbered, directory } = options;
  const entries = entriesOf(members);
  const { variants, positions } = variantsOf(entries);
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
  for (const { name, texts } of propertyTexts(entries, aliases)) {
    const { dataType, unit, values, oddTexts } =
      name === SOURCE_FILE
        ? ({ dataType: "STRING", values: texts } as TypedProperty)
        : typeProperty(name, texts, options);
    const given = add({ name, dataType, properties: { ...GENERATED, ...(unit && { unit }) } }, values);
    if (oddTexts) add(textFieldOf(given), oddTexts);
  }
  for (const field of ["id", "name"] as const) {
    const constants = entries.map(({ member }) => member[field]);
    add({ name: `table_${field}`, dataType: "STRING", properties: { ...GENERATED } }, constants);
  }
  if (isNumbered) {
    columns.unshift({ name: free("row"), dataType: "INT64", columnType: "INDEX", properties: { ...GENERATED } });
    sources.unshift({});
  }
  const union = { variants: variants.map((variant) => variant.columns), sources };
  return { table: tableOf(members, columns, options), directory, segments: segmentsOf(entries, positions), union };
}
