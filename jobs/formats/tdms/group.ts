import { setImmediate } from "node:timers/promises";
import { type Batch, batchRowsFor, concatVectors, nullVector, type Vector } from "../../../table/batch.ts";
import { type Finding, quote } from "../../../table/errors.ts";
import { type Field, freeName, isGenerated, type Properties, uniqueNames } from "../../../table/schema.ts";
import type { TypedPart } from "../format.ts";
import { type Columns, plainColumns, type RawValues } from "./columns.ts";
import type { FileReader } from "./file-reader.ts";
import { type Channel, type Group, lengthOf, type PropertyMap } from "./objects.ts";
import { readFixed } from "./read-fixed.ts";
import { readStrings, rowsWithin } from "./read-strings.ts";
import { Unscalable } from "./scales.ts";
import { scaled } from "./scaling.ts";
import { Series, SeriesCursor } from "./series.ts";
import { axisColumns, axisOf } from "./waveform.ts";

const BATCH_TEXT_BYTES = 16 << 20;

function textsOf(properties: PropertyMap): Properties {
  return Object.fromEntries(Array.from(properties, ([name, { text }]) => [name, text]));
}

/** The file's properties and the group's. Where they differ under one name, the file's is kept as `file.<name>`. */
function tableProperties(file: PropertyMap, group: PropertyMap): Properties {
  const merged = new Map([...file, ...group]);
  for (const [name, property] of file) {
    if (merged.get(name)?.text !== property.text) merged.set(freeName(`file.${name}`, merged), property);
  }
  return textsOf(merged);
}

function channelColumns(file: FileReader, channel: Channel, inherited: PropertyMap[], findings: Finding[]): Columns[] {
  const { name } = channel;
  const stated = textsOf(channel.properties);
  const unit = stated.unit_string?.trim() || stated.NI_UnitDescription?.trim();
  const field: Field = { name, dataType: "FLOAT64", properties: unit ? { ...stated, unit } : stated };
  if (channel.series.size === 0) return [{ fields: [field], length: 0, inputs: [], vectors: () => [] }];
  try {
    const source = scaled(channel, inherited, field);
    return [source instanceof Series ? plainColumns(file, source, name, field.properties) : source];
  } catch (error) {
    if (!(error instanceof Unscalable)) throw error;
    const message = `The channel ${quote(name)} cannot be scaled, because ${error.message}. Its raw values were kept, with no unit.`;
    const { unit: _, ...withoutUnit } = stated;
    const columns = Array.from(channel.series, ([id, series]) =>
      plainColumns(file, series, channel.series.size > 1 ? `${name} (raw ${id})` : `${name} (raw)`, withoutUnit),
    );
    findings.push({ message, column: columns[0].fields[0].name });
    return columns;
  }
}

/** A generated time column for each distinct timing, keyed by the channel that it is placed before. */
function axesOf(channels: Channel[]): Map<Channel, Columns> {
  const byAxis = new Map<string, Channel[]>();
  for (const channel of channels) {
    const key = JSON.stringify(axisOf(channel));
    if (key !== undefined && !byAxis.get(key)?.push(channel)) byAxis.set(key, [channel]);
  }
  const axes = new Map<Channel, Columns>();
  for (const alike of byAxis.values()) {
    const axis = axisOf(alike[0]);
    if (!axis) continue;
    const length = alike.reduce((most, channel) => Math.max(most, lengthOf(channel)), 0);
    const name = byAxis.size === 1 ? axis.name : `${alike[0].name} ${axis.name}`;
    const columns = axisColumns(axis, name, length);
    if (byAxis.size > 1) columns.fields[0].properties.channels = alike.map((channel) => channel.name).join(", ");
    axes.set(byAxis.size === 1 ? channels[0] : alike[0], columns);
  }
  return axes;
}

/** Where names clash, a channel keeps its own, and the generated column is renamed. */
function withUniqueNames(fields: Field[]): Field[] {
  const byRank = [...fields.filter((field) => !isGenerated(field)), ...fields.filter(isGenerated)];
  const names = uniqueNames(byRank.map(({ name }) => name));
  const named = new Map(byRank.map((field, at) => [field, { ...field, name: names[at] }]));
  return fields.map((field) => named.get(field) ?? field);
}

function padded(columns: Columns, values: RawValues[], row: number, rowCount: number): Vector[] {
  const count = Math.min(rowCount, columns.length - row);
  if (count <= 0) return columns.fields.map(({ dataType }) => nullVector(dataType, rowCount));
  const vectors = columns.vectors(values, row, count);
  if (count === rowCount) return vectors;
  return vectors.map((vector) => concatVectors([vector, nullVector(vector.dataType, rowCount - count)]));
}

async function* batchesOf(file: FileReader, all: Columns[], width: number): AsyncGenerator<Batch> {
  const cursors = all.flatMap(({ inputs }) => inputs.map((series) => new SeriesCursor(series)));
  const strings = cursors.filter(({ series }) => series.type.kind === "string");
  const fixed = cursors.filter(({ series }) => series.type.kind !== "string");
  const length = all.reduce((most, columns) => Math.max(most, columns.length), 0);
  for (let row = 0; row < length; ) {
    let rowCount = Math.min(batchRowsFor(width), length - row);
    for (const cursor of strings) rowCount = rowsWithin(cursor, rowCount, BATCH_TEXT_BYTES / strings.length);
    const read = new Map<Series, RawValues>(readFixed(file, fixed, rowCount).map((raw, at) => [fixed[at].series, raw]));
    for (const cursor of strings) read.set(cursor.series, readStrings(file, cursor, rowCount));
    const valuesOf = ({ inputs }: Columns): RawValues[] => inputs.map((series) => read.get(series) as RawValues);
    yield { rowCount, vectors: all.flatMap((columns) => padded(columns, valuesOf(columns), row, rowCount)) };
    row += rowCount;
    // The reads are synchronous, so without this pause the thread would not hear that its job was cancelled.
    if (row < length) await setImmediate();
  }
}

export function groupPart(file: FileReader, group: Group, fileProperties: PropertyMap): TypedPart {
  const channels = [...group.channels.values()];
  const findings: Finding[] = [];
  const axes = axesOf(channels);
  const all = channels.flatMap((channel) => {
    const axis = axes.get(channel);
    const columns = channelColumns(file, channel, [group.properties, fileProperties], findings);
    return axis ? [axis, ...columns] : columns;
  });
  const schema = withUniqueNames(all.flatMap(({ fields }) => fields));
  return {
    kind: "typed",
    name: group.name,
    properties: tableProperties(fileProperties, group.properties),
    findings,
    open: () => ({ schema, batches: batchesOf(file, all, schema.length) }),
  };
}
