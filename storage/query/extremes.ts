/** More would make one statement slow to plan. */
export const EXTREMES_AT_ONCE = 50;

/**
 * The `id`s of the rows that hold the least and the greatest of each of `names`, in each `part` of `divided`. It finds
 * the extremes, then the first row that holds each. `arg_min` would do both at once, but which of two equal rows it
 * gives depends on the timing of threads.
 */
export function extremesSql(divided: string, names: readonly string[], isCostly: boolean): string {
  const extremes = names.flatMap((y) => ["min", "max"].map((end) => ({ end, y, name: `${end}_${y}` })));
  const holds = extremes.map(({ y, name }) => `${y} = ${name}`);
  return `WITH divided AS ${isCostly ? "" : "NOT "}MATERIALIZED (${divided}),
      extremes AS (SELECT part, ${extremes.map(({ end, y, name }) => `${end}(${y}) AS ${name}`).join()}
        FROM divided GROUP BY part)
    SELECT unnest([${holds.map((test) => `min(CASE WHEN ${test} THEN id END)`).join()}])
    FROM divided JOIN extremes USING (part) WHERE ${holds.join(" OR ")} GROUP BY part`;
}
