import { setImmediate } from "node:timers/promises";
import type { SchemaTree } from "hyparquet";
import { type Batch, batchRowsFor, concatVectors, sliceBatch, type Vector } from "../../../table/batch.ts";
import { quote, UserError } from "../../../table/errors.ts";
import { type Properties, uniqueNames } from "../../../table/schema.ts";
import { ByteSource } from "../byte-source.ts";
import type { OpenFormat, TypedPart } from "../format.ts";
import { type Columns, columnsOf, lookedUp, type Values } from "./columns.ts";
import { blamingFile, ParquetReader } from "./reader.ts";
import { isStruct } from "./types.ts";

/** Libraries' copies of the schema, which say nothing to a person. */
const SCHEMA_COPIES = /^(?:ARROW:|pandas$|org\.apache\.spark\.sql\.parquet\.row|(?:parquet\.)?avro\.schema$)/;

/** A top-level field, whose nested fields are read with it. */
interface TopField {
  top: SchemaTree;
  leaves: (Columns & { path: string[] })[];
}

/** Structs are taken apart. A list or a map stays one field. */
function leavesOf(node: SchemaTree): SchemaTree[] {
  return isStruct(node) && node.element.repetition_type !== "REPEATED" ? node.children.flatMap(leavesOf) : [node];
}

function valuesAt(top: Values, path: readonly string[]): Values {
  let values = top;
  for (const key of path.slice(1))
    values = Array.from(values, (struct) => (struct as Record<string, unknown> | null)?.[key]);
  return values;
}

function* filledGroups({ metadata }: ParquetReader): Generator<number> {
  for (const [at, group] of metadata.row_groups.entries()) if (group.num_rows > 0n) yield at;
}

function inColumn<Result>({ element }: SchemaTree, work: () => Promise<Result>): Promise<Result> {
  return blamingFile(`column ${quote(String(element.name))}`, work);
}

async function topFieldOf(reader: ParquetReader, top: SchemaTree): Promise<TopField> {
  const leaves: TopField["leaves"] = [];
  for (const leaf of leavesOf(top)) {
    const { path } = leaf;
    const somePage = async (test: (values: Values) => boolean): Promise<boolean> => {
      let tested: Values | undefined;
      for (const group of filledGroups(reader)) {
        for await (const { values } of reader.read(group, top)) {
          if (values !== tested && test(valuesAt(values, path))) return true;
          tested = values;
        }
      }
      return false;
    };
    leaves.push({ path, ...(await columnsOf(leaf, path.join("."), somePage)) });
  }
  return { top, leaves };
}

/** A field's columns in one row group. */
async function vectorsOf(reader: ParquetReader, group: number, { top, leaves }: TopField): Promise<Vector[]> {
  const pages: Vector[][] = [];
  let last: { values: Values; vectors: Vector[] } | undefined;
  for await (const { values, codes } of reader.read(group, top)) {
    if (last?.values !== values)
      last = { values, vectors: leaves.flatMap(({ path, vectors }) => vectors(valuesAt(values, path))) };
    pages.push(codes ? lookedUp(last.vectors, codes) : last.vectors);
  }
  return pages[0].map((_, at) => concatVectors(pages.map((vectors) => vectors[at])));
}

async function* batchesOf(reader: ParquetReader, fields: TopField[]): AsyncGenerator<Batch> {
  for (const group of filledGroups(reader)) {
    const whole: Batch = { rowCount: Number(reader.metadata.row_groups[group].num_rows), vectors: [] };
    for (const field of fields)
      whole.vectors.push(...(await inColumn(field.top, () => vectorsOf(reader, group, field))));
    const batchRows = batchRowsFor(whole.vectors.length);
    for (let row = 0; row < whole.rowCount; row += batchRows)
      yield sliceBatch(whole, row, Math.min(whole.rowCount, row + batchRows));
    // The reads are synchronous, so without this pause the thread would not hear that its job was cancelled.
    await setImmediate();
  }
}

/** The units by column, if the footer is that of an export of Tabledrop's, whose `PANDAS_ATTRS` adds nothing else. */
function exportedUnits(footer: Properties): Map<string, unknown> | undefined {
  try {
    const { units, properties, ...others } = JSON.parse(footer.PANDAS_ATTRS);
    const isRepeat = Object.entries(properties).every(
      ([key, value]) => footer[key] === value || footer[`property:${key}`] === value,
    );
    return isRepeat && Object.keys(others).length === 0 ? new Map(Object.entries(units)) : undefined;
  } catch {
    return undefined;
  }
}

function metadataOf({ metadata }: ParquetReader): { properties: Properties; units?: Map<string, unknown> } {
  const kept = (metadata.key_value_metadata ?? []).filter(({ key, value }) => key && value && !SCHEMA_COPIES.test(key));
  const properties = Object.fromEntries(kept.map(({ key, value }) => [key, value as string]));
  const { PANDAS_ATTRS: _, ...others } = properties;
  const units = exportedUnits(properties);
  return units ? { properties: others, units } : { properties };
}

async function partOf(reader: ParquetReader): Promise<TypedPart> {
  const fields = new Map<string, TopField>();
  for (const top of reader.root.children) {
    const { name } = top.element;
    if (fields.has(name)) {
      throw new UserError({
        problem: `Two columns of the Parquet file are named ${quote(String(name))}`,
        fix: "Give each column its own name, and write it again.",
      });
    }
    fields.set(name, await inColumn(top, () => topFieldOf(reader, top)));
  }
  const given = [...fields.values()].flatMap(({ leaves }) => leaves.flatMap((leaf) => leaf.fields));
  const { properties, units } = metadataOf(reader);
  const schema = uniqueNames(given.map(({ name }) => name)).map((name, at) => {
    const unit = units?.get(name);
    return { ...given[at], name, properties: { ...given[at].properties, ...(typeof unit === "string" && { unit }) } };
  });
  return {
    kind: "typed",
    properties,
    findings: [],
    open: () => ({ schema, batches: batchesOf(reader, [...fields.values()]) }),
  };
}

export const openParquet: OpenFormat = async (file) => {
  const source = new ByteSource(file);
  try {
    const reader = await ParquetReader.open(source);
    const parts = reader.root.children.length > 0 ? [await partOf(reader)] : [];
    return { parts, findings: [], close: async () => source.close() };
  } catch (error) {
    source.close();
    throw error;
  }
};
