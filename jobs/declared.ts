import type { Field } from "../table/schema.ts";
import type { ColumnList } from "./options.ts";

/** The fields that a column list in the config declares. */
export function declaredFields(columns: ColumnList): Field[] {
  return Object.entries(columns).map(([name, declared]) => {
    const { type, properties = {}, ...limits } = typeof declared === "string" ? { type: declared } : declared;
    return { name, dataType: type, properties, ...limits };
  });
}
