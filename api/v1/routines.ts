import type { Routine } from "../../config/config.ts";
import { listWaitingFiles } from "../../service/runs/list.ts";
import type { RouteGroup } from "../common/routes.ts";
import { type RoutineList, routineList } from "./schemas.ts";

/** Fields are picked one by one, because a command's arguments and a step's options may hold secrets. */
function described(routine: Routine): RoutineList["routines"][number] {
  const { name, watch, upload, files, pathFields, after, recipe, run, result } = routine;
  return {
    name,
    watch,
    upload,
    files,
    pathFields,
    moveTo: after?.moveTo,
    steps: recipe.steps?.map((step) => Object.keys(step)[0]) ?? [],
    appends: recipe.table?.append === true,
    runsProgram: Boolean(run ?? recipe.command),
    makesResult: result !== undefined,
  };
}

export const routineRoutes: RouteGroup = (app, service) => {
  app.get(
    "/api/v1/routines",
    {
      schema: { summary: "List the routines, and the files held back", tags: ["Runs"], response: { 200: routineList } },
    },
    () => ({
      routines: service.config.routines.map(described),
      waiting: listWaitingFiles(service).map(({ file, reason, since }) => ({ file, reason, since })),
    }),
  );
};
