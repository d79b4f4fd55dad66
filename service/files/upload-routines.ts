import type { Routine } from "../../config/config.ts";
import { takesName } from "../../worker/match.ts";
import type { EarlyFile } from "../../worker/runs/head-start.ts";
import type { Service } from "../service.ts";
import { servingOf } from "../serving/state.ts";

/** The routines that an upload of this name starts. */
export function routinesForUpload({ config }: Service, name: string): Routine[] {
  return config.routines.filter((routine) => routine.upload && takesName(routine, name));
}

/** Begins the job of the first routine that takes a large upload, if nothing is in its way. */
export function startJob(service: Service, file: EarlyFile): void {
  const [routine] = routinesForUpload(service, file.name);
  if (routine) servingOf(service)?.scheduler.headStart(routine, file);
}
