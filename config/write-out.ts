import type { ColumnList } from "../jobs/options.ts";
import { quote } from "../table/errors.ts";
import { suggest } from "./suggest.ts";
import type { Key, YamlFile } from "./yaml-file.ts";

/** What a routine's settings may refer to. */
export interface Surroundings {
  source: YamlFile;
  folder: string;
  schemas: Record<string, ColumnList>;
}

export function namedSchema(name: string, key: Key, { source, schemas }: Surroundings): ColumnList {
  if (Object.hasOwn(schemas, name)) return schemas[name];
  const known = Object.keys(schemas);
  const fix = known.length > 0 ? suggest(name, known) : "Add it under schemas, at the top of the config.";
  throw source.error(key, { problem: `There is no schema ${quote(name)}`, fix });
}
