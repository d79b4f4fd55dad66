import { UserError } from "../../../table/errors.ts";
import type { Drawing, Plot } from "../../../table/plot.ts";
import type { HeldRows } from "../../../table/query.ts";
import { uniqueNames } from "../../../table/schema.ts";
import type { Session } from "../database.ts";
import { drawCurves } from "./curves.ts";
import { drawHistogram } from "./histogram.ts";
import { rolesOf, type Source } from "./samples.ts";

export interface Drawn {
  drawing: Drawing;
  /** The drawing's frame. */
  rows: HeldRows;
}

function throwExplained(error: unknown): never {
  if (!(error instanceof Error && /STDDEV\w* is out of range/.test(error.message))) throw error;
  throw new UserError({ problem: "The values are too large to have a σ", fix: "Leave out the largest with a filter." });
}

export async function draw(session: Session, source: Source, plot: Plot): Promise<Drawn> {
  const roles = rolesOf(source, plot);
  const drawer = plot.kind === "histogram" ? drawHistogram : drawCurves;
  const { drawing, rows } = await drawer(session, source, plot, roles).catch(throwExplained);
  // A column may have two roles, and a download must not have two of one name.
  const names = uniqueNames(drawing.columns.map(({ name }) => name));
  const columns = drawing.columns.map((column, at) => ({ ...column, name: names[at] }));
  return { drawing, rows: { columns, rowCount: rows.rowCount, totalRowCount: rows.rowCount, batches: [rows] } };
}
