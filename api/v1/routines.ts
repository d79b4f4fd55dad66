import type { Routine } from "../../config/config.ts";
import { listWaitingFiles } from "../../service/runs/list.ts";
import { listArrivals } from "../../service/serving/silence.ts";
import { servingOf } from "../../service/serving/state.ts";
import type { RouteGroup } from "../common/routes.ts";
import { arrivalList, type RoutineList, routineList } from "./schemas.ts";

/** A mistake in the config may be quoted, and may be in the line of a key or a password. */
const SEE_LOG = "The config file is not wholly in force. The log of serve says why.";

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
      schema: { summary: "List the routines, and the files held back", response: { 200: routineList } },
    },
    ({ access }) => ({
      routines: service.config.routines.map(described),
      configError: servingOf(service)?.configError && (access === "full" ? servingOf(service)?.configError : SEE_LOG),
      waiting: listWaitingFiles(service).map(({ file, reason, since }) => ({ file, reason, since })),
    }),
  );

  const summary = "Say how long ago each growing file and each dataset last got rows";
  app.get("/api/v1/arrivals", { schema: { summary, response: { 200: arrivalList } } }, () => ({
    arrivals: listArrivals(service),
  }));
};
