import type { RowColumn, Rows } from "../../table/query.ts";
import { type Properties, uniqueNames } from "../../table/schema.ts";

/** Readers act on these keys, and may fail on a value that is not theirs. */
const RESERVED = /^(?:ARROW:|PARQUET:|pandas$|PANDAS_ATTRS$|geo$|org\.apache\.|_PL_)/;

/** Properties as the keys and values of an Arrow schema, one of its fields, or a Parquet footer. */
export function metadataOf(properties: Properties = {}): Map<string, string> {
  return new Map(
    Object.entries(properties).map(([key, value]) => [RESERVED.test(key) ? `property:${key}` : key, value]),
  );
}

/** The columns of a SELECT may share a name, and those of a file may not. */
export function withUniqueNames(columns: readonly RowColumn[]): RowColumn[] {
  return uniqueNames(columns.map(({ name }) => name)).map((name, at) => ({ ...columns[at], name }));
}

/** What pandas makes a frame's `attrs`. It drops the metadata of Arrow's schema and fields. */
export function pandasAttributes({ columns, properties = {} }: Rows): object {
  const units = withUniqueNames(columns)
    .map((column) => [column.name, column.properties?.unit])
    .filter(([, unit]) => unit !== undefined);
  return { units: Object.fromEntries(units), properties };
}

/** Unless it is told to use its type Int64, pandas makes floats of integers that have nulls, and loses digits. */
function pandasColumns({ columns }: Rows): object[] {
  return withUniqueNames(columns)
    .filter(({ dataType, columnType = "NULLABLE" }) => dataType === "INT64" && columnType === "NULLABLE")
    .map(({ name }) => ({ name, field_name: name, pandas_type: "int64", numpy_type: "Int64", metadata: null }));
}

/** The metadata of a whole Arrow or Parquet file: the table's properties, and what pandas needs. */
export function fileMetadata(rows: Rows): Map<string, string> {
  const pandas = { index_columns: [], columns: pandasColumns(rows), attributes: pandasAttributes(rows) };
  return metadataOf(rows.properties).set("pandas", JSON.stringify(pandas));
}
