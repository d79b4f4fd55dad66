import { type Properties, uniqueNames } from "../../../table/schema.ts";
import { ByteSource } from "../byte-source.ts";
import type { GridPart, InputFile, OpenFormat, Position } from "../format.ts";
import { ColumnsCursor } from "./columns-cursor.ts";
import { JsonCursor, type Shape } from "./cursor.ts";
import { JsonScanner, OPEN_ARRAY } from "./scanner.ts";
import { type Member, type Survey, surveyOf } from "./survey.ts";

const MOST_TABLES = 100;
/** Each array that is read as a column keeps the file open once. */
const MOST_ARRAY_COLUMNS = 500;
const SMALL_CHUNK_BYTES = 1 << 14;

function partOf(file: InputFile, place: Position, shape: Shape): GridPart {
  return { kind: "grid", open: async () => new JsonCursor(file, place, shape) };
}

function columnsPart(file: InputFile, columns: Member[]): GridPart {
  const names = columns.map(({ name }) => name);
  const cursorOf = ({ place }: Member): JsonCursor =>
    new JsonCursor(file, place, { isGrid: true, isInner: true }, SMALL_CHUNK_BYTES);
  return { kind: "grid", open: async () => new ColumnsCursor(names, columns.map(cursorOf)) };
}

/** An array's JSON text. In a growing file, the array may not be whole yet. */
function arrayText(file: InputFile, place: Position): string | undefined {
  const json = new JsonScanner(new ByteSource(file), place, SMALL_CHUNK_BYTES);
  try {
    return json.unlessCutShort(() => json.value(1));
  } finally {
    json.source.close();
  }
}

function propertiesOf(file: InputFile, members: Member[]): Properties {
  const names = uniqueNames(members.map(({ name }) => name));
  const entries = members.map(({ holds, place, text }, at) => [names[at], holds ? arrayText(file, place) : text]);
  return Object.fromEntries(entries.filter(([, text]) => text !== undefined));
}

/** The names in a `columns` key beside an array of arrays, as pandas and many databases write them. */
function namesIn(text: string | undefined): string[] | undefined {
  if (!text?.startsWith('["')) return undefined;
  try {
    return (JSON.parse(text) as unknown[]).map(String);
  } catch {
    return undefined;
  }
}

/** The tables that a lone object wraps: its arrays of rows, or else its longest arrays of values as columns. */
function wrappedParts(file: InputFile, members: Member[]): GridPart[] | undefined {
  const longest = members.reduce((most, { length }) => Math.max(most, length), 0);
  const tables = members.filter(({ holds }) => holds === "records" || holds === "arrays");
  const columns = members.filter(({ holds, length }) => holds === "values" && length === longest);
  const outweighs = tables.every(({ holds, length }) => holds === "records" && length < longest && columns.length > 1);
  // A short list among many other keys is one field of a record.
  const isBulk = longest > 1 && longest * columns.length > members.length - columns.length;
  const asColumns = isBulk && columns.length <= MOST_ARRAY_COLUMNS && outweighs;
  if (!asColumns && (tables.length === 0 || tables.length > MOST_TABLES)) return undefined;

  const used = new Set(asColumns ? columns : tables);
  const properties = propertiesOf(
    file,
    members.filter((member) => !used.has(member)),
  );
  if (asColumns) return [{ ...columnsPart(file, columns), properties }];
  const partNames = uniqueNames(tables.map(({ name }) => name));
  return tables.map(({ name, holds, place }, at) => {
    const names = namesIn(properties[name.replace(/[^.]*$/, "columns")]);
    const part = partOf(file, place, { isGrid: holds === "arrays", isInner: true, names });
    return { ...part, properties, name: tables.length > 1 ? partNames[at] : undefined };
  });
}

function partsOf(file: InputFile, { start, opener, members, hasMore }: Survey): GridPart[] {
  if (opener === OPEN_ARRAY) {
    const arraysAreRows = hasMore && members[0].length > 0;
    return [partOf(file, start, { isGrid: arraysAreRows || members[0].holds === "arrays", arraysAreRows })];
  }
  const wrapped = hasMore ? undefined : wrappedParts(file, members);
  const openLines: GridPart["openLines"] = async (from, end, names) => {
    const lines = end === undefined ? file : { ...file, size: end, growing: false };
    return new JsonCursor(lines, from.offset < start.offset ? start : from, { isGrid: false, names });
  };
  return wrapped ?? [{ ...partOf(file, start, { isGrid: false }), openLines }];
}

/** Opens JSON or JSON Lines in UTF-8. */
export const openJson: OpenFormat = async (file) => {
  const survey = surveyOf(file);
  const stated: Properties = survey.comments.length > 0 ? { comment: survey.comments.join("\n") } : {};
  const parts = partsOf(file, survey).map((part) => ({
    ...part,
    properties: { ...stated, ...part.properties },
  }));
  return { parts, findings: [], close: async () => {} };
};
