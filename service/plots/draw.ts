import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Drawn } from "../../storage/query/plot/draw.ts";
import type { Plot, PlotSource } from "../../table/plot.ts";
import { chooseFiles } from "../datasets/files.ts";
import type { Service } from "../service.ts";
import { querySql } from "../sql/query.ts";
import { removeScratch } from "../store/scratch.ts";
import { databaseOf, withTable } from "../tables/query.ts";

async function drawResult(service: Service, sql: string, plot: Plot, signal?: AbortSignal): Promise<Drawn> {
  const { draw } = await import("../../storage/query/plot/draw.ts");
  const { snapshotOfRows } = await import("../../storage/query/scratch-table.ts");
  const rows = await querySql(service, sql, { take: Number.POSITIVE_INFINITY }, signal);
  const session = await (await databaseOf(service)).session(signal);
  let directory: string | undefined;
  try {
    directory = await mkdtemp(join(session.scratchDirectory, "result-"));
    return await draw(session, { snapshot: await snapshotOfRows(rows, directory) }, plot);
  } finally {
    session.close();
    if (directory) await removeScratch(directory);
  }
}

/** What draws a plot of a table, of a dataset's files, or of all the rows of a SELECT. */
export async function drawPlot(service: Service, source: PlotSource, plot: Plot, signal?: AbortSignal): Promise<Drawn> {
  if (source.sql !== undefined) return drawResult(service, source.sql, plot, signal);
  const { draw } = await import("../../storage/query/plot/draw.ts");
  return withTable(service, source.tableId, signal, async (session, snapshot, members) => {
    const files = members && (await chooseFiles(session, snapshot, members, plot));
    const times = files?.chosen.map((file) => files.files[file].rowsModifiedAt) ?? [snapshot.table.rowsModifiedAt];
    const { drawing, rows } = await draw(session, files ?? { snapshot }, plot);
    return { drawing: { ...drawing, arrivedAt: times.sort().at(-1) }, rows };
  });
}
