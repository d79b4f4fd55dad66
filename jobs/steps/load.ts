import type { Recipe } from "../job.ts";
import type { Pipeline } from "./step.ts";

const MOST_KEPT = 100;

/** By the steps as JSON, so that each small file does not import them and check their options again. */
const built = new Map<string, Promise<Pipeline>>();

/** The steps, ready to run, if there are any. Most files have none, and so never load their modules. */
export async function pipelineOf({ steps = [] }: Pick<Recipe, "steps">): Promise<Pipeline | undefined> {
  if (steps.length === 0) return undefined;
  const key = JSON.stringify(steps);
  if (!built.has(key)) {
    if (built.size >= MOST_KEPT) built.clear();
    built.set(
      key,
      import("./pipeline.ts").then(({ buildPipeline }) => buildPipeline(steps)),
    );
  }
  return built.get(key);
}
