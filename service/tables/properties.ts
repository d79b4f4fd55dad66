import type { Service } from "../service.ts";
import { scanning } from "../store/scanner.ts";

const MOST_SUGGESTED = 30;

export interface PropertyMatches {
  /** The names that hold what was asked for, in any case. The commonest come first. */
  names: string[];
  /** Those of them that are meant: the ones that are the whole of it, or else all. */
  meant: string[];
  /** The commonest values of those. */
  values: string[];
}

/** Finds the tables' properties by a part of their name and of their value. */
export async function findProperties(
  service: Service,
  { name = "", value = "" }: { name?: string; value?: string },
  signal?: AbortSignal,
): Promise<PropertyMatches> {
  const scan = scanning(service, signal);
  const pairs = "FROM tables, json_each(tables.properties) AS pair";
  const all = await scan<{ key: string }>(`SELECT pair.key ${pairs} GROUP BY 1 ORDER BY count(*) DESC, 1`, {});
  // SQLite knows the case of ASCII letters only.
  const wanted = name.toLowerCase();
  const matches = all.map(({ key }) => key).filter((key) => key.toLowerCase().includes(wanted));
  const whole = matches.filter((key) => key.toLowerCase() === wanted);
  const meant = (whole.length > 0 ? whole : matches).slice(0, MOST_SUGGESTED);
  const sql = `SELECT pair.value ${pairs} WHERE pair.key IN (SELECT value FROM json_each(@meant))
    AND instr(lower(pair.value), lower(@value)) GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ${MOST_SUGGESTED}`;
  const values = name === "" ? [] : await scan<{ value: string }>(sql, { meant: JSON.stringify(meant), value });
  return { names: matches.slice(0, MOST_SUGGESTED), meant, values: values.map((row) => row.value) };
}
