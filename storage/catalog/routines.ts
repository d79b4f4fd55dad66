// What the catalog knows of routines, which are themselves in the config.
import { quote, UserError } from "../../table/errors.ts";
import type { Catalog } from "./catalog.ts";
import { moveKinds } from "./kinds.ts";

/** What each routine watched when the store was last served, by name. */
export function lastWatches(catalog: Catalog): Map<string, string> {
  const rows = catalog.all<{ routine: string; watch: string }>("SELECT * FROM watches");
  return new Map(rows.map(({ routine, watch }) => [routine, watch]));
}

export function setWatches(catalog: Catalog, watches: ReadonlyMap<string, string>): void {
  catalog.write(() => {
    catalog.run("DELETE FROM watches");
    for (const watch of watches) catalog.run("INSERT INTO watches VALUES (?, ?)", ...watch);
  });
}

/** The routines that have files in folders. Each is one search of the index. */
export function routinesWithFiles(catalog: Catalog, after = ""): string[] {
  const sql = "SELECT routine FROM sources WHERE state = 'present' AND routine > ? ORDER BY routine LIMIT 1";
  const next = catalog.get<{ routine: string }>(sql, after)?.routine;
  return next === undefined ? [] : [next, ...routinesWithFiles(catalog, next)];
}

export function hasHistory(catalog: Catalog, routine: string): boolean {
  const sql = `SELECT 1 FROM sources WHERE routine = @routine AND state = 'present'
    UNION ALL SELECT 1 FROM sources WHERE routine = @routine AND state <> 'present'`;
  return catalog.get(sql, { routine }) !== undefined;
}

/**
 * Gives all that a routine has to its new name. No run of it may be under way. With `movesTarget`, the table that was
 * appended to under the old name is appended to under the new one.
 */
export function renameRoutine(catalog: Catalog, from: string, to: string, movesTarget: boolean): void {
  const run = (sql: string): number => catalog.run(sql, { from, to });
  catalog.write(() => {
    const shared = catalog.get<{ name: string }>(
      `SELECT old.name FROM sources old JOIN sources new USING (path)
       WHERE old.routine = ? AND old.state = 'present' AND new.routine = ? AND new.state = 'present'`,
      ...[from, to],
    );
    if (shared) {
      throw new UserError({
        kind: "conflict",
        problem: `${quote(to)} cannot take over from ${quote(from)}, because both have taken ${quote(shared.name)}`,
        fix: "Remove renamedFrom, and delete the tables that you do not want.",
      });
    }
    run(`UPDATE removed SET row = json_replace(row, '$.routine', @to)
      WHERE source_id IN (SELECT id FROM sources WHERE routine = @from)`);
    run("UPDATE sources SET routine = @to WHERE routine = @from");
    run("UPDATE runs SET routine = @to, lane = @to || substr(lane, length(@from) + 1) WHERE routine = @from");
    if (movesTarget) run("UPDATE tables SET target_name = @to WHERE target_name = @from");
    run("UPDATE tables SET routine = @to WHERE routine = @from");
    run("UPDATE lessons SET routine = @to, lesson = json_replace(lesson, '$.routine', @to) WHERE routine = @from");
    run("UPDATE rhythms SET rhythm = json_replace(rhythm, '$.routine', @to) WHERE rhythm ->> 'routine' = @from");
    for (const [old, id] of moveKinds(catalog, from, to)) {
      catalog.run("UPDATE panels SET table_id = 'datasets.' || ? WHERE table_id = 'datasets.' || ?", id, old);
      catalog.run(
        "UPDATE rhythms SET rhythm = json_replace(rhythm, '$.kindId', ?) WHERE rhythm ->> 'kindId' = ?",
        id,
        old,
      );
    }
  });
}
