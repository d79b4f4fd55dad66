import type { Rows } from "../../table/query.ts";
import { type Properties, uniqueNames } from "../../table/schema.ts";

/** Readers act on these keys, and may fail on a value that is not theirs. */
const RESERVED = /^(?:ARROW:|PARQUET:|pandas$|PANDAS_ATTRS$|geo$|org\.apache\.|_PL_)/;

/** Properties as the keys and values of an Arrow schema, one of its fields, or a Parquet footer. */
export function metadataOf(properties: Properties = {}): Map<string, string> {
  return new Map(
    Object.entries(properties).map(([key, value]) => [RESERVED.test(key) ? `property:${key}` : key, value]),
  );
}

/** What `pandas.read_parquet` makes a frame's `attrs`. pandas drops the metadata of Arrow's schema and fields. */
export function pandasAttributes({ columns, properties = {} }: Rows): string {
  const units = uniqueNames(columns.map(({ name }) => name))
    .map((name, at) => [name, columns[at].properties?.unit])
    .filter(([, unit]) => unit !== undefined);
  return JSON.stringify({ units: Object.fromEntries(units), properties });
}
