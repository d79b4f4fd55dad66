import type { Drawing, Plot, PlotSource } from "../../table/plot.ts";
import type { Frame } from "../../table/stored.ts";
import { post } from "./client.ts";

export function readDrawing(source: PlotSource, plot: Plot, signal: AbortSignal): Promise<Drawing & { frame: Frame }> {
  return post("/api/v1/plots", { ...source, plot }, signal);
}
