/** The parts of DuckDB's syntax tree that tell where a column comes from. */
interface SelectNode {
  cte_map?: { map: unknown[] };
  from_table?: { type: string; column_name_alias?: string[] };
  select_list?: {
    class: string;
    alias: string;
    column_names?: string[];
    exclude_list?: string[];
    replace_list?: { key: string }[];
    rename_list?: unknown[];
    columns?: boolean;
  }[];
}

/**
 * For the output columns that are an input column unchanged, that column's name. Only those keep their unit:
 * `volts * 1000 AS volts` must lose it. It knows only a SELECT directly from `input`.
 */
export function passedColumns(statement: unknown, inputNames: string[]): Map<string, string> {
  const { cte_map, from_table, select_list = [] } = (statement as { node: SelectNode }).node;
  const passed = new Map<string, string>();
  if (from_table?.type !== "BASE_TABLE" || from_table.column_name_alias?.length || cte_map?.map.length) return passed;
  const inputs = new Map(inputNames.map((name) => [name.toLowerCase(), name]));
  for (const item of select_list) {
    const written = item.class === "COLUMN_REF" && item.column_names?.at(-1);
    const source = written && (inputs.get(written.toLowerCase()) ?? written);
    if (source) passed.set(item.alias || source, source);
    if (item.class !== "STAR" || item.columns || item.rename_list?.length) continue;
    const changed = [...(item.exclude_list ?? []), ...(item.replace_list ?? []).map(({ key }) => key)];
    const left = new Set(changed.map((name) => name.toLowerCase()));
    for (const name of inputNames) if (!left.has(name.toLowerCase())) passed.set(name, name);
  }
  return passed;
}
